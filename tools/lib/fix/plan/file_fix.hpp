#pragma once

#include <vector>

#include "binary/write/rewrite.hpp"
#include "compat/units.hpp"
#include "compat/verdict.hpp"
#include "fix/plan/module_fixer.hpp"

namespace fdtdk::fix {

/// The work that one file needs, and what became of it.
class FileFix {
 public:
  /// `fixer` and `code` must outlive it.
  FileFix(const ModuleFixer& fixer, const DeviceCode& code, const compat::KernelLookup& kernels_of,
          const binary::PinnedModules& pinned);

  /// For ModuleFixer::fix. They are independent of each other.
  std::vector<Task>& tasks() { return tasks_; }
  const std::vector<Task>& tasks() const { return tasks_; }

  /// In the order of the file.
  std::vector<const Piece*> changed_pieces() const;

  /// For each target, why it was not served. Equal reasons are given once.
  std::vector<std::vector<Finding>> setbacks() const;

  /// For each target, what `check` will say of the fixed file.
  std::vector<compat::Assessment> predict(const compat::KernelLookup& kernels_of) const;

 private:
  const ModuleFixer& fixer_;
  const DeviceCode& code_;
  std::optional<Version> runtime_;
  std::vector<Task> tasks_;
};

}  // namespace fdtdk::fix
