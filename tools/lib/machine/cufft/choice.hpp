#pragma once

// Which copy of cuFFT serves a GPU. The fluid operator and doctor choose by this one rule.

#include <fdtdk/error.hpp>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "compat/target.hpp"
#include "machine/cufft/copies.hpp"

namespace fdtdk::cufft {

struct Rejection {
  Copy copy;
  std::string reason;  ///< To follow the path: "is of CUDA 13, which has dropped this GPU".
};

struct Choice {
  std::optional<Copy> taken;
  std::vector<Rejection> rejected;
};

/// Returns why a copy does not work, or "" if it does.
using Trial = std::function<std::string(const Copy&)>;

/// The first copy with SASS for the GPU, or else the first that may run there, which also passes
/// the trial. It reads no more files than it must. The target must have a driver.
Choice choose(const compat::Tables& tables, const std::vector<Copy>& copies,
              const compat::Target& target, const Trial& trial = nullptr);

/// Why no copy was taken, and how to get one.
Finding explain_absence(const compat::Tables& tables, const Choice& choice,
                        const compat::Target& target);

}  // namespace fdtdk::cufft
