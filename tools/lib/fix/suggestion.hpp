#pragma once

// The `ptxcheck fix` commands that `check` prints.

#include "check/survey.hpp"

namespace fdtdk::fix {

/// The command line of `check`, which a suggested command repeats.
struct CommandLine {
  std::vector<std::string> paths;
  std::vector<std::pair<std::string, std::string>> targets;  ///< Options, with their values.
  std::vector<std::string> environment;                      ///< NAME=VALUE
};

/// Runs no ptxas. The arguments must outlive the result, which any thread may call.
check::PredictFix fix_predictor(const compat::Tables& tables,
                                const std::vector<compat::Target>& targets);

/// Judges the files together, and puts a `ptxcheck fix` command among the fixes of each
/// failure that it would end.
check::CheckReport judge_and_suggest_fix(const compat::Tables& tables, check::Survey survey,
                                         const CommandLine& given);

}  // namespace fdtdk::fix
