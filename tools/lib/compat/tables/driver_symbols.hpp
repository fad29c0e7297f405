#pragma once

// The exports of libcuda.so.1, from cmake/data/driver_symbols.json.

#include <optional>
#include <string_view>

#include "base/version.hpp"

namespace fdtdk::compat {

/// The first CUDA version whose driver exports exactly this name, such as cuMemAllocAsync_ptsz.
/// Absent for a name that the table does not have.
std::optional<Version> first_cuda_with_symbol(std::string_view symbol);

}  // namespace fdtdk::compat
