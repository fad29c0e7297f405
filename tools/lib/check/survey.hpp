#pragma once

// Reads inputs and judges them: all of `check` but the printing, which `fix` uses too.

#include <set>
#include <string>
#include <vector>

#include "check/report.hpp"
#include "check/scanner.hpp"

namespace fdtdk::check {

/// What a file would do on each target after `fix`. Empty if that would change nothing.
using PredictFix =
    std::function<std::vector<compat::Assessment>(const DeviceCode&, const compat::KernelLookup&)>;

struct SurveyOptions {
  ScanOptions scan;
  bool strict = false;
  bool verbose = false;
  bool dependencies = false;
  std::string library_path;  ///< The job's LD_LIBRARY_PATH, for `dependencies`.
  PredictFix predict_fix;    ///< Optional.
};

struct FileFacts {
  std::set<int> architectures;  ///< Of a loose file in a package.
  /// On each target, once `fix` has been at it. Empty if that would change nothing.
  std::vector<compat::Assessment> if_fixed;
};

struct Survey {
  CheckReport apart;             ///< Each file by itself.
  std::vector<FileFacts> facts;  ///< In the order of the files.
};

Survey survey(const compat::Tables& tables, const std::vector<compat::Target>& targets,
              const SurveyOptions& options);

/// Applies the rules by which one file stands in for another, or excuses it.
CheckReport judge_together(CheckReport report, const std::vector<FileFacts>& facts);
CheckReport judge_as_if_fixed(const Survey& survey);

}  // namespace fdtdk::check
