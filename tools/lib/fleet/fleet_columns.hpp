#pragma once

// Which column of a fleet's CSV holds what.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compat/gpu_name.hpp"

namespace fdtdk::fleet {

using Cells = std::vector<std::string>;

struct FleetColumns {
  std::optional<std::size_t> host, name, capability, driver, os;
};

/// Absent if the row is no header. Throws if two titles mean the same.
std::optional<FleetColumns> columns_of_header(const Cells& cells);

/// By what the cells look like. Absent where that leaves a doubt.
std::optional<FleetColumns> columns_of_values(const Cells& cells, compat::GpuNames& names);

bool is_column_title(std::string_view cell);
bool looks_like_driver(std::string_view cell);

/// Empty, or a word for "no value" such as [N/A].
bool is_blank(std::string_view cell);

}  // namespace fdtdk::fleet
