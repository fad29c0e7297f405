// Whether what the toolkit builds runs on this driver and these GPUs.

#include <fmt/format.h>

#include <algorithm>

#include "advice/environment.hpp"
#include "advice/forward_compatibility.hpp"
#include "base/causes.hpp"
#include "base/cuda_error.hpp"
#include "compat/load.hpp"
#include "doctor/examination.hpp"

namespace fdtdk::doctor {
namespace {

using compat::Answer;

std::optional<int> newest_target_below(const compat::Tables& tables,
                                       const InstalledToolkit& toolkit, int sm) {
  std::optional<int> newest;
  for (const compat::Architecture& row : tables.architectures) {
    if (row.sm < sm && !row.tegra && compiles_for(tables, toolkit, row.sm)) newest = row.sm;
  }
  return newest;
}

void check_gpu(Examination& exam, const InstalledToolkit& toolkit, const ProbedGpu& gpu) {
  if (compiles_for(exam.tables, toolkit, gpu.sm)) return;
  const compat::Architecture* row = exam.tables.architecture(gpu.sm);
  const auto older = newest_target_below(exam.tables, toolkit, gpu.sm);
  const std::string release = toolkit.release->str();
  Fixes fixes = exam.other_toolkit();
  if (!older || (row != nullptr && row->last_toolkit && row->last_toolkit < toolkit.release)) {
    const bool knows_last = row != nullptr && row->last_toolkit;
    exam.report(
        cause::arch_dropped_by_toolkit, Severity::error,
        fmt::format(
            "CUDA {} has dropped {}{}", release, describe(gpu),
            knows_last ? ": the last that compiles for it is " + row->last_toolkit->str() : ""),
        fixes);
    return;
  }
  if (row == nullptr) fixes.clear();  // the tables' newest toolkit would not know it either
  const bool is_native = sass_runs_on(exam.tables, {*older}, gpu.sm);
  fixes.push_back(fmt::format(
      "keep it, and build with -arch=sm_{}, {}", *older,
      is_native ? "which runs on this GPU too" : "whose PTX the driver compiles for this GPU"));
  exam.report(cause::arch_unknown_to_toolkit,
              is_native || row == nullptr ? Severity::warning : Severity::error,
              fmt::format("CUDA {} does not know {}{}", release, describe(gpu),
                          row != nullptr ? ", which needs " + row->first_toolkit.str() : ""),
              fixes);
}

// Neither a newer driver nor its forward-compatibility package helps a GPU that it has dropped.
void add_newer_driver(const Examination& exam, const DriverVersion& number, Version release,
                      Fixes& fixes) {
  const compat::Driver newer = parse_driver(exam.tables, number.text, compat::Os::linux_os, 0);
  std::optional<std::string> forward = advice::forward_compatibility_hint(release);
  for (const ProbedGpu& gpu : exam.gpus()) {
    if (has_dropped_gpu(exam.tables, newer, gpu.sm)) return;
    const compat::Target target{gpu.name, gpu.sm, exam.driver, compat::Os::linux_os, {}, {}};
    if (forward) forward = advice::forward_compatibility_advice(exam.tables, target, number);
  }
  if (forward) fixes.push_back(*forward);
  fixes.push_back(advice::use_driver(number));
}

void check_against_driver(Examination& exam, const compat::Driver& driver, Version release) {
  const compat::Tables& tables = exam.tables;
  const Version isa = tables.isa_of(release);
  const Answer runs = accepts_toolkit(tables, driver, release);
  Fixes fixes = exam.other_toolkit();
  if (runs == Answer::no) {
    if (const auto oldest = oldest_driver_for_toolkit(tables, release, compat::Os::linux_os)) {
      const compat::Release* row = tables.release_of_branch(oldest->branch());
      add_newer_driver(exam, std::max(*oldest, row->driver.on_linux), release, fixes);
    }
    // Without a GPU, what is built here runs elsewhere, perhaps under another driver.
    exam.report(cause::driver_too_old, exam.gpus().empty() ? Severity::warning : Severity::error,
                fmt::format("driver {} (CUDA {}) cannot run what CUDA {} builds: {}", driver.name,
                            driver.cuda.str(), release.str(),
                            describe_cuda_error(cuda_error::insufficient_driver)),
                fixes);
  } else if (accepts_isa(tables, driver, isa) == Answer::no) {
    std::string flags;
    for (const ProbedGpu& gpu : exam.gpus()) {
      flags += fmt::format(" -gencode arch=compute_{0},code=sm_{0}", gpu.sm);
    }
    if (!flags.empty())
      fixes.insert(fixes.begin(), "build SASS, which runs by minor version compatibility:" + flags);
    const compat::Release* first = tables.first_release_with_isa(isa);
    add_newer_driver(exam, first->driver.on_linux, release, fixes);
    exam.report(cause::ptx_too_new, Severity::warning,
                fmt::format("CUDA {} writes PTX ISA {}, and driver {} stops at {}, so code without "
                            "SASS for the GPU fails with {}",
                            release.str(), isa.str(), driver.name, tables.isa_of(driver.cuda).str(),
                            describe_cuda_error(cuda_error::unsupported_ptx_version)),
                fixes);
  } else if (release > driver.cuda && release > tables.releases.back().cuda) {
    exam.report(
        cause::beyond_tables, Severity::warning,
        fmt::format("CUDA {} is newer than the driver's {}, and than the tables, so its PTX "
                    "may not run",
                    release.str(), driver.cuda.str()),
        fixes);
  }
}

}  // namespace

bool compiles_for(const compat::Tables& tables, const InstalledToolkit& toolkit, int sm) {
  const compat::Architecture* row = tables.architecture(sm);
  const auto is_listed = [&](int target) {
    return std::find(toolkit.targets.begin(), toolkit.targets.end(), target) !=
           toolkit.targets.end();
  };
  if (!toolkit.targets.empty()) {
    return is_listed(sm) || (row != nullptr && is_listed(row->renamed_to.value_or(sm)));
  }
  return row != nullptr && row->first_toolkit <= toolkit.release &&
         toolkit.release <= row->last_toolkit.value_or(*toolkit.release);
}

void check_fit(Examination& exam, const InstalledToolkit& toolkit) {
  for (const ProbedGpu& gpu : exam.gpus()) check_gpu(exam, toolkit, gpu);
  if (exam.driver) check_against_driver(exam, *exam.driver, *toolkit.release);
}

}  // namespace fdtdk::doctor
