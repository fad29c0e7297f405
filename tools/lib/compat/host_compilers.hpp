#pragma once

// Which host compilers a toolkit accepts. An installed host_config.h knows better than these
// tables.

#include <optional>
#include <string_view>

#include "compat/tables/tables.hpp"

namespace fdtdk::compat {

/// A version is the major one of GCC and Clang, and the _MSC_VER of MSVC.
enum class HostFamily { gcc, clang, msvc };

/// "GCC", "Clang" or "MSVC"
const char* to_string(HostFamily family);

/// Absent where the tables cannot tell.
std::optional<int> newest_host_compiler(const Tables& tables, Version toolkit, HostFamily family);
std::optional<Version> first_toolkit_for_host(const Tables& tables, HostFamily family, int version);

/// The clash with glibc that a compiler's error names, unless this toolkit has fixed it.
const GlibcClash* find_glibc_clash(const Tables& tables, std::string_view error,
                                   std::optional<Version> toolkit);

}  // namespace fdtdk::compat
