#pragma once

// The machine and the toolkits, as far as a log shows them.

#include <optional>
#include <vector>

#include "compat/driver.hpp"
#include "explain/match/facts.hpp"

namespace fdtdk::explain {

/// It points into the facts. A null pointer means that the log does not say.
struct Setting {
  Setting(const compat::Tables& tables, const Facts& facts);

  std::vector<const Sighting*> gpus;  ///< One for each compute capability.
  compat::Os os = compat::Os::linux_os;
  std::optional<compat::Driver> driver;
  const Sighting* driver_source = nullptr;
  /// The toolkit that compiles here, and the one that the running code came from. Each stands in
  /// for the other. nvidia-smi's "CUDA Version" is the driver's, and is neither.
  const Sighting* compiler = nullptr;
  const Sighting* build = nullptr;

  const Sighting* gpu() const { return gpus.empty() ? nullptr : gpus.front(); }
};

inline std::optional<Version> version_of(const Sighting* toolkit) {
  return toolkit != nullptr ? toolkit->have : std::nullopt;
}

inline std::optional<int> sm_of(const Sighting* device) {
  return device != nullptr && device->gpu ? std::optional(device->gpu->sm) : std::nullopt;
}

}  // namespace fdtdk::explain
