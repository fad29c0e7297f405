#pragma once

// The commands that give a Python package a CUDA release. Absent where it has no such build.

#include <optional>
#include <string>
#include <string_view>

#include "base/version.hpp"

namespace fdtdk::advice {

std::optional<std::string> install_numba_toolkit(Version cuda);
std::optional<std::string> install_cupy(Version cuda);
std::optional<std::string> install_jax(Version cuda);

/// Restores Triton's own files. `installed` is its version, or empty if there is none.
std::string reinstall_triton(std::string_view installed);

}  // namespace fdtdk::advice
