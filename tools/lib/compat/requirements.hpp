#pragma once

#include <optional>

#include "base/device_code.hpp"
#include "compat/tables/tables.hpp"

namespace fdtdk::compat {

/// What a file asks of a machine, whichever of its GPUs that has.
struct Requirements {
  std::optional<Version> toolkit;  ///< The newest that its images show.
  bool toolkit_exact = false;      ///< Otherwise a lower bound.
  std::optional<Version> runtime;  ///< A lower bound.
  /// The oldest Linux drivers that take its SASS, and its PTX, for at least one architecture.
  /// Absent where there is no such code, or the tables have no such driver.
  std::optional<DriverVersion> driver_for_sass, driver_for_ptx;
};

Requirements find_requirements(const Tables& tables, const DeviceCode& code);

/// The CUDA version of the runtime that a file uses, as a lower bound.
std::optional<Version> runtime_version(const Tables& tables, const DeviceCode& code);

}  // namespace fdtdk::compat
