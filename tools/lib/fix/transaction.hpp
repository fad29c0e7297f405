#pragma once

// All of `ptxcheck fix` but the printing: check, fix into a staged copy, check that, and publish
// it.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "check/report.hpp"
#include "fix/plan/planner.hpp"
#include "system/progress.hpp"

namespace fdtdk::fix {

struct FixOptions {
  std::string input;
  std::string output;                 ///< A dry run needs none.
  std::vector<std::string> toolkits;  ///< Where to find ptxas. Empty for all of this machine's.
  std::string fleet_file;             ///< Where the targets came from, if from a file.
  Wishes wishes;
  unsigned jobs = 0;
  bool dry_run = false;
  bool no_relocate = false;  ///< The copy of a folder will take the place of the original.
  system::StartProgress start_progress = system::no_progress;
};

struct ModuleChange {
  std::string section;
  std::uint64_t offset;
  std::vector<Step> steps;
};

/// By its place in the input.
struct FileChange {
  scan::Location where;
  std::vector<ModuleChange> modules;
};

struct FixReport {
  bool dry_run = false;
  std::vector<FileChange> changes;
  bool has_output = false;            ///< One is written, or would be.
  std::optional<std::string> output;  ///< Its path, which a dry run need not have.
  /// Of the output, or else of the input, with the reasons for what is not fixed.
  check::CheckReport results;
};

/// Every target with a known GPU must have a driver. Call it before any thread is started.
FixReport run_transaction(const compat::Tables& tables, const std::vector<compat::Target>& targets,
                          const FixOptions& options);

int status_of_fix(const check::CheckReport& results);

}  // namespace fdtdk::fix
