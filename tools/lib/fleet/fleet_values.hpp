#pragma once

// Versions that went through a spreadsheet, which takes them for numbers: 8.0 comes back as 8 or
// 8,00, and 560.70 as 560.7. Each function throws rather than guess.

#include <string>

#include "compat/gpu_name.hpp"
#include "fleet/fleet.hpp"

namespace fdtdk::fleet {

/// One of the two cells may be empty.
FleetGpu gpu_in_cells(const compat::Tables& tables, compat::GpuNames& names,
                      const std::string& name, const std::string& capability);

/// Empty for an empty cell.
std::string driver_in_cell(const compat::Tables& tables, const std::string& cell, compat::Os os);

}  // namespace fdtdk::fleet
