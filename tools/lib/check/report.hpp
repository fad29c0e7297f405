#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compat/gaps.hpp"
#include "compat/target.hpp"
#include "compat/verdict.hpp"
#include "scan/walk.hpp"

namespace fdtdk::check {

struct FileReport {
  scan::Location where;
  std::vector<compat::Assessment> on_target;  ///< In the order of the targets.
  std::string kernel_set;                     ///< Set for loose files, to find alternatives.
  compat::Coverage coverage;
  std::string soname;
  std::vector<std::string> needed;
};

struct CheckReport {
  std::vector<compat::Target> targets;
  std::vector<FileReport> files;
  bool strict = false;
};

/// Gives a loose file that does not load the verdict of one with the same kernels that does.
void apply_alternatives(CheckReport& report);

/// Makes a deliberate gap of a library for newer GPUs that a more general one links to, as
/// PyTorch's does to cuSPARSELt.
void excuse_libraries_for_newer_gpus(CheckReport& report);

/// The exit status that one result calls for.
int status_of(const compat::Assessment& result, bool strict);
int status_of(const CheckReport& report);

/// The order in which statuses win: 2, then 1, then 3, then 0.
int weight_of_status(int status);

}  // namespace fdtdk::check
