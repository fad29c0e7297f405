#pragma once

#include <set>
#include <vector>

#include "compat/units.hpp"

namespace fdtdk::compat {

/// Tells a module that was left without code for a GPU on purpose, because the program chooses
/// its kernels by GPU, from one that was built with other flags by accident.
/// docs/verdicts.md gives the signs.
class GapJudge {
 public:
  /// `loads` has one entry for each unit of a file.
  GapJudge(const Tables& tables, int sm, const std::vector<Load>& loads,
           const KernelLookup& kernels_of);

  /// For a load that is a gap or is refused.
  bool is_deliberate(const Load& load);

 private:
  bool general_code_serves_its_gpus(const CodeModule& module) const;
  bool kernel_names_tell_architecture(const CodeModule& module);

  const Tables& tables_;
  int sm_;
  const KernelLookup& kernels_of_;
  bool is_vendor_sized_;
  const CodeModule* general_ = nullptr;  ///< Of the modules that load, the one for most GPUs.
  bool dispatches_ = false;
  bool picks_embedded_code_ = false;
  int lookups_left_ = 16;
};

/// The GPUs that a whole file was compiled for.
struct Coverage {
  Coverage() = default;
  explicit Coverage(const DeviceCode& code);

  std::set<int> architectures, generations;
  bool only_suffixed = true;
  std::size_t modules = 0;
};

}  // namespace fdtdk::compat
