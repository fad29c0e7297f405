#pragma once

#include <string_view>

namespace fdtdk::explain {

/// A line without what launchers and loggers put before it: ranks, hosts, times and levels.
std::string_view without_prefixes(std::string_view line);

}  // namespace fdtdk::explain
