#pragma once

// Device functions and PTX instructions that need an architecture, from cmake/data/intrinsics.json.

#include <optional>
#include <string_view>

#include "compat/tables/tables.hpp"

namespace fdtdk::compat {

/// The first architecture that has a name such as __shfl_sync or cp.async. Absent if it is unknown.
std::optional<Arch> first_arch_with_intrinsic(const Tables& tables, std::string_view name);

/// sm_90a for wgmma.fence: the target of an instruction that no plain architecture has.
std::optional<Arch> specific_target_of(std::string_view instruction);

}  // namespace fdtdk::compat
