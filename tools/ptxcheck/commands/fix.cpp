#include <csignal>
#include <memory>

#include "base/causes.hpp"
#include "check/rules/drivers.hpp"
#include "commands/commands.hpp"
#include "commands/target_options.hpp"
#include "render/fix.hpp"
#include "render/progress.hpp"
#include "system/files.hpp"

namespace fdtdk::cli {
namespace {

struct FixArguments : fix::FixOptions {
  TargetOptions targets;
  bool verbose = false;
  bool json = false;
};

std::vector<compat::Target> targets_with_drivers(const compat::Tables& tables,
                                                 const TargetOptions& options) {
  std::vector<compat::Target> targets = resolve_targets(tables, options);
  check::use_compat_libraries(tables, targets,
                              make_environment(options, false)("LD_LIBRARY_PATH").value_or(""));
  for (const compat::Target& target : targets) {
    if (target.driver || target.sm == 0) continue;
    fail(cause::driver_not_given, "the fix depends on the driver, and " + target.gpu + " has none",
         {"give --driver, as printed on that node by: nvidia-smi --query-gpu=driver_version "
          "--format=csv"});
  }
  return targets;
}

std::string fleet_file_of(const TargetOptions& options) {
  const std::string file = options.fleet.empty() ? system::variable("FDTDK_FLEET") : options.fleet;
  return file == "-" ? "/dev/stdin" : file;
}

int run_fix(FixArguments options) {
  if (options.input == "-") fail(cause::invalid_argument, "fix cannot read standard input");
  if (options.output.empty() && !options.dry_run) {
    fail(cause::invalid_argument, "fix never changes its input, so it needs -o OUT");
  }
  options.fleet_file = fleet_file_of(options.targets);
  std::signal(SIGXFSZ, SIG_IGN);  // so that `ulimit -f` gives an error, as a full disk does
  const compat::Tables& tables = compat::Tables::builtin();
  const fix::FixReport report =
      fix::run_transaction(tables, targets_with_drivers(tables, options.targets), options);
  if (options.json) {
    print_fix_json(report);
  } else {
    print_fix_text(report, options.verbose);
  }
  return fix::status_of_fix(report.results);
}

}  // namespace

Command fix_command() {
  const auto options = std::make_shared<FixArguments>();
  options->start_progress = start_progress_line;
  Command command{"fix",
                  "Make a binary run on the targets, without its source",
                  "Exit status: 0 the output runs, 1 something still fails, 2 unreadable input, "
                  "unwritable output or wrong usage, 3 unknown or no device code.",
                  {{"PATH", &options->input, "",
                    "PTX, a fatbin, a library, a program, a wheel or a folder", true},
                   {"-o,--output", &options->output, "FILE", "Where the fixed copy goes"}},
                  [options] { return run_fix(*options); }};
  command.add(target_options(options->targets));
  command.add(
      {{"--env", &options->targets.environment, "NAME=VALUE",
        "A variable that the job sets; repeats"},
       {"--toolkit", &options->toolkits, "DIR", "Use only the ptxas in this folder; repeats"},
       {"--precompile", &options->wishes.precompile, "",
        "Also assemble PTX that runs, to end the wait for the JIT"},
       {"--unverified", &options->wishes.unverified, "",
        "Lower PTX even where no ptxas can verify it"},
       {"--no-relocate", &options->no_relocate, "",
        "Keep the paths in a folder, for a copy that will take its place"},
       {"--dry-run", &options->dry_run, "", "Show the plan, and write nothing"},
       {"-j,--jobs", &options->jobs, "N", "How many ptxas to run at once"},
       {"-v,--verbose", &options->verbose, "", "Show every file and finding"},
       json_option(options->json)});
  return command;
}

}  // namespace fdtdk::cli
