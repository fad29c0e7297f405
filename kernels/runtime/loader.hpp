#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/device_state.hpp"

namespace fdtdk::detail {

/// The driver's modules for some device code: one for each group of alternatives.
struct ModuleState {
  explicit ModuleState(const DeviceState& its_gpu) : gpu(its_gpu) {}
  ModuleState(const ModuleState&) = delete;
  ModuleState& operator=(const ModuleState&) = delete;
  ~ModuleState();

  const DeviceState& gpu;
  std::vector<void*> handles;
  /// Each kernel's module. compute-sanitizer reports asking one for a kernel that it lacks.
  std::map<std::string, void*> homes;
  bool homes_are_complete = true;
  std::string description;
  /// The dynamic shared memory that each kernel may take. It only grows, since another thread may
  /// be about to launch with more.
  mutable std::map<void*, unsigned> allowances;
  mutable std::mutex allowances_lock;
};

/// Loads the best alternative of each group that the driver accepts.
void load_modules(std::string_view code, ModuleState& into);

}  // namespace fdtdk::detail
