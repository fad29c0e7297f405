#pragma once

// Which SASS and PTX to build.

#include <vector>

#include "compat/target.hpp"

namespace fdtdk::plan {

struct Images {
  std::vector<Arch> sass;
  Arch ptx;
};

/// The target's architecture, with the suffix if it was named as "sm_90a". Throws if there is none.
Arch requested_arch(const compat::Tables& tables, const compat::Target& target);

/// Whether any of the SASS is certain to run on the GPU `sm`, whatever the toolkit.
bool runs_natively(const compat::Tables& tables, const std::vector<Arch>& sass, int sm);

/// The virtual architecture that builds `arch`.
Arch virtual_arch(const compat::Tables& tables, Arch arch);

/// `gpus` is not empty.
Images least_images(const compat::Tables& tables, const std::vector<Arch>& gpus);
Images single_arch_images(const compat::Tables& tables, const std::vector<Arch>& gpus);

}  // namespace fdtdk::plan
