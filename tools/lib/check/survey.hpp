#pragma once

// Reads a job's files, and gathers what is known of each.

#include <optional>
#include <vector>

#include "check/rules/dependencies.hpp"
#include "check/scanner.hpp"

namespace fdtdk::check {

/// What a file would do on each target after `fix`. Empty if that would change nothing.
using PredictFix =
    std::function<std::vector<compat::Assessment>(const DeviceCode&, const compat::KernelLookup&)>;

struct SurveyOptions {
  ScanOptions scan;
  Policy policy;
  LinkOptions linking;
  /// The variables that are known to be the job's.
  compat::Environment job = [](const std::string& /*name*/) { return std::nullopt; };
  bool looks_above = false;  ///< For the package that an input is part of.
  bool names_all_kernels = false;
  std::optional<FileReport> compat_libraries;  ///< See use_compat_libraries.
  PredictFix predict_fix;                      ///< Optional.
};

/// Files of which there is nothing to say are left out.
Survey survey(const compat::Tables& tables, const std::vector<compat::Target>& targets,
              const SurveyOptions& options);

}  // namespace fdtdk::check
