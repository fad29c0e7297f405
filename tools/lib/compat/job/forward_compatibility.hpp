#pragma once

// NVIDIA's forward-compatibility libraries: a newer libcuda over an older kernel module.

#include <optional>
#include <set>
#include <string_view>

#include "compat/target.hpp"
#include "compat/verdict.hpp"

namespace fdtdk::compat {

/// The product lines, as far as a target's name tells them.
enum class Brand { unknown, data_centre, workstation, geforce, titan, tegra };

Brand brand_of(const Tables& tables, const Target& target);

/// Whether NVIDIA supports the libraries on this GPU.
Answer takes_compat_libraries(const Tables& tables, const Target& target);

struct CompatLibraries {
  DriverVersion version;
  std::set<int> base_branches;  ///< The kernel modules that they work with. Empty if not known.
};

/// `note` is the text of their libcuda's note. Without one, the tables give the base branches.
std::optional<CompatLibraries> describe_compat_libraries(const Tables& tables,
                                                         std::optional<DriverVersion> version,
                                                         std::string_view note);

struct CompatOutcome {
  Target target;  ///< With the libraries' driver, under the node's name for it, unless they fail.
  Assessment loads;  ///< `no-device-code` where they load.
};

CompatOutcome put_compat_libraries_first(const Tables& tables, const Target& target,
                                         const CompatLibraries& libraries);

}  // namespace fdtdk::compat
