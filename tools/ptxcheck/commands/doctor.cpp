#include <memory>

#include "base/causes.hpp"
#include "commands/commands.hpp"
#include "doctor/rules.hpp"
#include "render/diagnosis.hpp"

namespace fdtdk::cli {
namespace {

struct DoctorOptions {
  unsigned timeout = 30;
  bool markdown = false;
  bool json = false;
};

int run_doctor(const DoctorOptions& options) {
  if (options.markdown && options.json) {
    fail(cause::invalid_argument, "--markdown and --json exclude each other");
  }
  const compat::Tables& tables = compat::Tables::builtin();
  const doctor::Facts facts = doctor::gather_facts(tables, std::chrono::seconds(options.timeout));
  const std::vector<Finding> findings = doctor::diagnose(tables, facts);
  const auto print = options.json       ? print_doctor_json
                     : options.markdown ? print_doctor_markdown
                                        : print_doctor_text;
  print(tables, facts, findings);
  return status_of_findings(findings);
}

}  // namespace

Command doctor_command() {
  const auto options = std::make_shared<DoctorOptions>();
  return {"doctor",
          "Show this machine's GPUs, driver and toolkits, and what is wrong with them",
          "Exit status: 0 no error, also without a GPU, 1 an error was found, 2 wrong usage.",
          {{"--markdown", &options->markdown, "",
            "Print a bug report, with user and host names redacted"},
           {"--timeout",
            &options->timeout,
            "SECONDS",
            "Time limit for the driver. Default: 30 s",
            false,
            {},
            3600},
           json_option(options->json)},
          [options] { return run_doctor(*options); }};
}

}  // namespace fdtdk::cli
