#include <memory>

#include "base/exit_status.hpp"
#include "check/survey.hpp"
#include "commands/commands.hpp"
#include "commands/scan_options.hpp"
#include "commands/target_options.hpp"
#include "fix/suggestion.hpp"
#include "render/check_json.hpp"
#include "render/check_text.hpp"
#include "render/progress.hpp"

namespace fdtdk::cli {
namespace {

struct CheckOptions {
  check::SurveyOptions survey;
  TargetOptions targets;
  bool json = false;
};

int run_check(const CheckOptions& options) {
  const compat::Tables& tables = compat::Tables::builtin();
  check::SurveyOptions wanted = options.survey;
  wanted.library_path = make_environment(options.targets, true)("LD_LIBRARY_PATH").value_or("");
  wanted.scan.start_progress = start_progress_line;
  const std::vector<compat::Target> targets = resolve_targets(tables, options.targets);
  wanted.predict_fix = fix::fix_predictor(tables, targets);
  const check::CheckReport report = fix::judge_and_suggest_fix(
      check::survey(tables, targets, wanted),
      {wanted.scan.paths, as_typed(options.targets), options.targets.environment});
  if (options.json) {
    print_check_json(report);
  } else {
    print_check_text(report, wanted.verbose);
  }
  return check::status_of(report);
}

}  // namespace

Command check_command() {
  const auto options = std::make_shared<CheckOptions>();
  Command command{"check", "Say whether CUDA binaries will run, and why not", exit_status::summary,
                  target_options(options->targets), [options] { return run_check(*options); }};
  command.add({{"--env", &options->targets.environment, "NAME=VALUE",
                "A variable that the job sets; repeats"},
               {"--strict", &options->survey.strict, "", "Fail on deliberate gaps too"},
               {"--deps", &options->survey.dependencies, "",
                "Also follow and check the libraries that a file needs"}});
  command.add(scan_options(options->survey.scan));
  command.add({{"-v,--verbose", &options->survey.verbose, "",
                "Show every file, finding and affected kernel"},
               json_option(options->json)});
  return command;
}

}  // namespace fdtdk::cli
