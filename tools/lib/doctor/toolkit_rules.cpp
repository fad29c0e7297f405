// Whether the toolkit that wins is whole, and is the one that the environment means.

#include <fmt/format.h>

#include <algorithm>

#include "advice/environment.hpp"
#include "base/causes.hpp"
#include "doctor/examination.hpp"
#include "machine/toolkit_places.hpp"
#include "system/files.hpp"

namespace fdtdk::doctor {
namespace {

using system::folder_of;

bool has(const std::vector<Version>& releases, Version release) {
  return std::find(releases.begin(), releases.end(), release) != releases.end();
}

bool has_foreign_libdevice(const compat::Tables& tables, const InstalledToolkit& toolkit) {
  const auto is_measured = [&](const compat::LibdeviceSize& row) {
    return has(row.toolkits, *toolkit.release);
  };
  return !toolkit.libdevice_releases.empty() &&
         !has(toolkit.libdevice_releases, *toolkit.release) &&
         std::any_of(tables.libdevice_sizes.begin(), tables.libdevice_sizes.end(), is_measured);
}

void report_none(Examination& exam) {
  std::string message = "no nvcc is installed, which only building needs";
  if (exam.driver) {
    message +=
        fmt::format(". nvidia-smi's \"CUDA Version: {}\" is the driver's limit, not a toolkit",
                    exam.driver->cuda.str());
  }
  Fixes fixes = exam.other_toolkit();
  if (fixes.empty())
    fixes = {"ptxcheck plan --gpu GPU --driver DRIVER gives the version to install"};
  exam.report(cause::toolkit_not_found, Severity::info, message, fixes);
}

void check_parts(Examination& exam, const InstalledToolkit& toolkit) {
  const std::string name = fmt::format("CUDA {} ({})", toolkit.release->str(), toolkit.root);
  Fixes fixes = {exam.install(*toolkit.release)};
  std::string problem = broken_parts(exam.tables, toolkit);
  const auto front_end = exam.facts.trial ? exam.facts.trial->front_end : std::nullopt;
  if (problem.empty() && front_end && front_end != toolkit.release) {
    problem = "is mixed with the cicc of " + front_end->str();
  }
  if (!problem.empty())
    exam.report(cause::wrong_toolkit, Severity::error, name + " " + problem, fixes);
  if (!toolkit.libdevice.succeeded()) {
    exam.report(cause::libdevice_missing, Severity::error,
                fmt::format("{} has no libdevice: {} {}", name, toolkit.libdevice.place,
                            toolkit.libdevice.problem),
                fixes);
  }
}

const InstalledToolkit* toolkit_of(const Facts& facts, std::optional<Version> release) {
  for (const InstalledToolkit& toolkit : facts.toolkits) {
    if (toolkit.release == release && !toolkit.nvcc.empty()) return &toolkit;
  }
  return nullptr;
}

void check_variable(Examination& exam, const InstalledToolkit* winner, const Pointer& pointer) {
  Fixes fixes = {"unset " + pointer.name};
  if (winner != nullptr) {
    const std::string& value = pointer.name == "CUDACXX" ? winner->nvcc : winner->root;
    fixes = {advice::export_command(pointer.name, value)};
  }
  if (!pointer.exists) {
    exam.report(cause::wrong_toolkit, Severity::warning,
                fmt::format("{} is {}, which does not exist", pointer.name, pointer.path), fixes);
  } else if (winner != nullptr && pointer.release && pointer.release != winner->release) {
    if (const InstalledToolkit* named = toolkit_of(exam.facts, pointer.release)) {
      const bool fits = toolkit_remark(exam.tables, exam.facts, *named).empty();
      if (fits) fixes.insert(fixes.begin(), exam.switch_to(*named));
    }
    exam.report(cause::wrong_toolkit, Severity::warning,
                fmt::format("{} names CUDA {} ({}), but {} is {} ({}), so build tools disagree",
                            pointer.name, pointer.release->str(), pointer.path,
                            exam.facts.nvcc_on_path.empty() ? winner->origin : "nvcc on PATH",
                            winner->release->str(), winner->nvcc),
                fixes);
  }
}

// Loading a module puts its nvcc before the machine's own, and is meant to.
void check_shadowed(Examination& exam, const InstalledToolkit& winner, const Pointer& later) {
  const InstalledToolkit* hidden = toolkit_of(exam.facts, later.release);
  const bool first_is_chosen = !machine::is_default_place(folder_of(exam.facts.nvcc_on_path));
  if (hidden == nullptr || (first_is_chosen && machine::is_default_place(folder_of(later.path)))) {
    return;
  }
  const bool suspect = !first_is_chosen || winner.release < later.release;
  const bool fits = toolkit_remark(exam.tables, exam.facts, *hidden).empty();
  exam.report(
      cause::wrong_toolkit, suspect && fits ? Severity::warning : Severity::info,
      fmt::format("{} (CUDA {}) shadows {} (CUDA {}), which is later on PATH",
                  exam.facts.nvcc_on_path, winner.release->str(), later.path, later.release->str()),
      {fits ? exam.switch_to(*hidden) : "take " + folder_of(later.path) + " out of PATH"});
}

void check_pointer(Examination& exam, const InstalledToolkit& winner, const Pointer& pointer) {
  const auto report = [&](const char* what, const char* effect, std::string fix) {
    exam.report(cause::wrong_toolkit, Severity::warning,
                fmt::format("nvcc is CUDA {}, but {} is {} ({}), and {}", winner.release->str(),
                            what, pointer.release->str(), pointer.path, effect),
                {std::move(fix)});
  };
  if (!pointer.release || pointer.release == winner.release) return;
  if (pointer.kind == Pointer::Kind::later_nvcc) {
    check_shadowed(exam, winner, pointer);
  } else if (pointer.kind == Pointer::Kind::ptxas && winner.ptxas_release == winner.release) {
    report("the first ptxas on PATH", "clang and XLA take that one",
           advice::prepend_to_path(folder_of(winner.ptxas)));
  } else if (pointer.kind == Pointer::Kind::runtime && pointer.release < winner.release) {
    report("the libcudart on LD_LIBRARY_PATH", "may lack functions that a new build calls",
           exam.drop_from_library_path(folder_of(pointer.path)));
  }
}

}  // namespace

std::string broken_parts(const compat::Tables& tables, const InstalledToolkit& toolkit) {
  const auto mixed = [](const char* part, Version release, const std::string& path) {
    return fmt::format("is mixed with the {} of {} ({})", part, release.str(), path);
  };
  if (toolkit.ptxas.empty() || toolkit.fatbinary.empty()) return "lacks ptxas or fatbinary";
  if (!toolkit.ptxas_release) return "has a ptxas that does not work (" + toolkit.ptxas + ")";
  if (toolkit.ptxas_release != toolkit.release) {
    return mixed("ptxas", *toolkit.ptxas_release, toolkit.ptxas);
  }
  if (toolkit.include.empty()) return "lacks its headers";
  if (toolkit.header_release && toolkit.header_release != toolkit.release) {
    return mixed("headers", *toolkit.header_release, toolkit.include);
  }
  if (!has_foreign_libdevice(tables, toolkit)) return "";
  return mixed("libdevice", toolkit.libdevice_releases.front(), toolkit.libdevice.file);
}

void check_toolkit(Examination& exam) {
  const InstalledToolkit* winner = exam.facts.winner();
  if (winner == nullptr) {
    report_none(exam);
  } else if (!winner->release) {
    Fixes fixes = exam.other_toolkit();
    fixes.push_back("take " + folder_of(winner->nvcc) + " out of PATH");
    exam.report(cause::wrong_toolkit, Severity::error, "nvcc does not work: " + winner->problem,
                fixes);
    winner = nullptr;
  } else {
    check_fit(exam, *winner);
    check_parts(exam, *winner);
    check_host(exam, *winner);
    if (exam.facts.nvcc_on_path.empty()) {
      exam.report(cause::toolkit_not_found, Severity::info, "no nvcc is on PATH",
                  {exam.switch_to(*winner)});
    }
  }
  for (const Pointer& pointer : exam.facts.pointers) {
    if (pointer.kind == Pointer::Kind::variable) {
      check_variable(exam, winner, pointer);
    } else if (winner != nullptr) {
      check_pointer(exam, *winner, pointer);
    }
  }
}

}  // namespace fdtdk::doctor
