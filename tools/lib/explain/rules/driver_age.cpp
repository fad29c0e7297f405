// A driver that is too old or too new.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "advice/environment.hpp"
#include "base/causes.hpp"
#include "base/cuda_error.hpp"
#include "base/text.hpp"
#include "explain/rules/package_fixes.hpp"
#include "explain/rules/rules.hpp"

namespace fdtdk::explain {
namespace {

/// What a program wants of the driver.
struct Demand {
  std::optional<Version> cuda;
  /// Minor version compatibility lets a newer runtime start. It adds no function to the driver, and
  /// satisfies no test of the driver's version.
  bool any_minor = false;
};

bool is_of_newest_major(const Inquiry& inquiry, Version cuda) {
  return cuda.major >= inquiry.tables.releases.back().cuda.major;
}

/// Absent if the tables do not have it.
std::optional<DriverVersion> driver_for(const Inquiry& inquiry, const Demand& demand) {
  if (!demand.cuda) return std::nullopt;
  const auto& driver = inquiry.setting.driver;
  const bool is_past_floor = driver && compat::accepts_toolkit(inquiry.tables, *driver,
                                                               *demand.cuda) != compat::Answer::no;
  if (demand.any_minor && !is_past_floor)
    return compat::oldest_driver_for_toolkit(inquiry.tables, *demand.cuda, inquiry.setting.os);
  const compat::Release* release = inquiry.tables.release(*demand.cuda);
  return release != nullptr ? std::optional(release->driver.on(inquiry.setting.os)) : std::nullopt;
}

std::string newer_driver(const Inquiry& inquiry, const Demand& demand) {
  if (!demand.cuda) return "use a newer driver";
  const auto oldest = driver_for(inquiry, demand);
  const std::string own = use_driver_for(inquiry, *demand.cuda);
  return oldest && !own.empty() ? advice::use_driver(*oldest) : own;
}

std::string too_old_message(const Inquiry& inquiry, const Sighting& symptom, const Demand& demand) {
  const Setting& setting = inquiry.setting;
  const std::string driver = setting.driver ? describe_driver(*setting.driver) : "the driver";
  if (!demand.cuda) {
    return driver + " is older than the program needs" +
           (demand.any_minor && !symptom.have ? ", unless the job sees no driver at all" : "");
  }
  const auto oldest = driver_for(inquiry, demand);
  return fmt::format("{} is too old for CUDA {}{}", driver, demand.cuda->str(),
                     oldest ? ", which needs driver " + oldest->text + " or later" : "");
}

Needs below(const Inquiry& inquiry, const Demand& demand) {
  Needs older = needs_of_gpu(inquiry);
  const auto& driver = inquiry.setting.driver;
  if (!demand.cuda || (driver && driver->cuda.major < demand.cuda->major)) return older;
  const auto [major, minor] = *demand.cuda;
  older.at_most = (demand.any_minor && !driver) || minor == 0 ? Version{major - 1, 99}
                                                              : Version{major, minor - 1};
  return older;
}

std::vector<std::string> too_old_fixes(const Inquiry& inquiry, const Sighting& symptom,
                                       const Demand& demand) {
  const Needs older = below(inquiry, demand);
  std::string package;
  if (symptom.name != subject::container_image && (inquiry.setting.driver || demand.cuda)) {
    if (symptom.severity == Severity::warning && !inquiry.facts.mentions(software::triton))
      package = replace_compiler(inquiry, CompilerKind::ptxas, older);
    if (package.empty()) package = install_package(inquiry, older);
  }
  const std::string other_build = package.empty() ? use_older_build(inquiry, older) : package;
  const std::string compat = demand.cuda ? use_compat_package(inquiry, *demand.cuda) : "";
  const std::string driver = newer_driver(inquiry, demand);
  // A program for the newest major version nearly always has a build for the one before.
  const bool has_other_build = !package.empty() || (demand.any_minor && demand.cuda &&
                                                    is_of_newest_major(inquiry, *demand.cuda));
  if (has_other_build) return {other_build, compat, driver};
  return with_newer_driver(inquiry, driver, {other_build, compat});
}

void driver_too_old(Inquiry& inquiry, const Sighting& symptom, bool any_minor,
                    const std::string& detail = "") {
  const Setting& setting = inquiry.setting;
  Demand demand{symptom.need ? symptom.need : version_of(setting.build), any_minor};
  if (setting.driver && demand.cuda <= setting.driver->cuda) demand.cuda.reset();
  std::vector<std::string> fixes = too_old_fixes(inquiry, symptom, demand);
  if (any_minor && !symptom.have)
    fixes.emplace_back("check that the job sees a driver at all: ptxcheck doctor");
  inquiry
      .conclude(cause::driver_too_old, symptom, too_old_message(inquiry, symptom, demand) + detail,
                std::move(fixes))
      .citing(setting.driver_source)
      .citing(demand.cuda && !symptom.need ? setting.build : nullptr)
      .ranked(symptom.severity == Severity::warning && symptom.have ? Rank::vague : Rank::plain);
}

/// The machine's driver would do, so the program has not loaded it.
Conclusion& other_libcuda(Inquiry& inquiry, const Sighting& symptom, const std::string& evidence) {
  std::vector<std::string> fixes = {
      "take stubs, compat folders and copies of libcuda out of LD_LIBRARY_PATH",
      advice::give_container_gpus, ask_doctor_for_driver};
  if (inquiry.facts.mentions(software::container) &&
      !inquiry.facts.mentions(software::container_gpus))
    std::swap(fixes[0], fixes[1]);
  return inquiry
      .conclude(cause::driver_mismatch, symptom,
                evidence + ", so the program loads another, older libcuda, or none",
                std::move(fixes))
      .citing(inquiry.setting.driver_source);
}

bool driver_has(const Inquiry& inquiry, std::optional<Version> cuda) {
  return cuda && inquiry.setting.driver && inquiry.setting.driver->cuda >= *cuda;
}

Conclusion& driver_would_do(Inquiry& inquiry, const Sighting& symptom, Version cuda) {
  return other_libcuda(inquiry, symptom,
                       describe_driver(*inquiry.setting.driver) + " runs CUDA " + cuda.str());
}

// The runtime says the same where there is no libcuda, or a stale one hides the driver.
void insufficient_driver(Inquiry& inquiry, const Sighting& symptom) {
  const Facts& facts = inquiry.facts;
  const auto& driver = inquiry.setting.driver;
  // A Python package brings its own runtime, whatever toolkit the machine has.
  const Sighting* build =
      facts.mentions(software::python) ? facts.first(Sign::build_version) : inquiry.setting.build;
  if (const Sighting* absent = facts.first(Sign::driver_absent)) {
    inquiry
        .conclude(cause::driver_mismatch, symptom, "no driver has reached the job",
                  {std::string("run on a GPU node; ") + advice::give_container_gpus,
                   ask_doctor_for_driver})
        .citing(absent);
  } else if (driver_has(inquiry, version_of(build))) {
    driver_would_do(inquiry, symptom, *build->have).citing(build);
  } else if (const Sighting* start = facts.named(Sign::software, software::container_command);
             start != nullptr && build == nullptr && !facts.mentions(software::container_gpus)) {
    other_libcuda(inquiry, symptom, "the container was started without GPUs").citing(start);
  } else if (driver && build == nullptr && is_of_newest_major(inquiry, driver->cuda)) {
    driver_would_do(inquiry, symptom, driver->cuda);
  } else {
    driver_too_old(inquiry, symptom, true);
  }
}

Conclusion& program_too_old(Inquiry& inquiry, const Sighting& symptom, const std::string& message) {
  return inquiry.conclude(cause::driver_too_new, symptom, message,
                          {"update the program, or the package that calls the driver",
                           "go back to a driver of the program's time"});
}

void judge_version_test(Inquiry& inquiry, const Sighting& seen) {
  const Sighting* installed = inquiry.facts.first(Sign::driver_cuda);
  if (seen.need ? seen.have > seen.need : seen.have && is_of_newest_major(inquiry, *seen.have)) {
    program_too_old(inquiry, seen,
                    "the program does not know drivers for CUDA " + seen.have->str() + " yet");
  } else if (seen.have && installed != nullptr && installed->have->major > seen.have->major) {
    other_libcuda(inquiry, seen, "the machine's driver is for CUDA " + installed->have->str())
        .citing(installed);
  } else if (!seen.have && driver_has(inquiry, seen.need)) {
    driver_would_do(inquiry, seen, *seen.need);
  } else {
    driver_too_old(inquiry, seen, seen.have && !seen.need,
                   seen.severity == Severity::warning && seen.have
                       ? "; the program may run all the same"
                       : "");
  }
}

// A driver of a newer major version no longer gives out some old forms of its functions.
void judge_missing_call(Inquiry& inquiry) {
  constexpr Version first_with_lookup = {11, 3};
  const Setting& setting = inquiry.setting;
  const Sighting* lookup = inquiry.facts.first(Sign::entry_point_missing);
  const Sighting* seen =
      lookup != nullptr ? lookup : inquiry.cuda_error(cuda_error::call_requires_newer_driver);
  if (seen == nullptr) return;
  const auto build = version_of(setting.build);
  const bool driver_is_newer = setting.driver && build && setting.driver->cuda.major > build->major;
  if (driver_is_newer || (lookup != nullptr && lookup->need < first_with_lookup)) {
    program_too_old(inquiry, *seen,
                    fmt::format("the program asks for {} in a form that {} no longer has",
                                lookup != nullptr ? lookup->name : "a function",
                                setting.driver ? describe_driver(*setting.driver) : "the driver"))
        .citing(setting.driver_source);
  } else if (const auto wanted = seen->need ? seen->need : build; driver_has(inquiry, wanted)) {
    driver_would_do(inquiry, *seen, *wanted);
  } else {
    driver_too_old(inquiry, *seen, false, "; the program makes a call that it lacks");
  }
}

void unlinked_or_too_old(Inquiry& inquiry, const Sighting& symptom) {
  const bool is_nvml = starts_with(symptom.name, "nvml");
  const char* library = is_nvml ? "nvidia-ml" : "cuda";
  const bool would_do = driver_has(inquiry, symptom.need);
  std::string other_cause = "the driver is too old for it";
  if (symptom.need) other_cause = "the driver is older than CUDA " + symptom.need->str();
  if (would_do)
    other_cause = "an older copy hides that of " + describe_driver(*inquiry.setting.driver);
  std::string otherwise = ask_doctor_for_driver;
  if (!would_do) {
    const std::vector<std::string> fixes = too_old_fixes(inquiry, symptom, {symptom.need});
    otherwise = *std::find_if(fixes.begin(), fixes.end(),
                              [](const std::string& fix) { return !fix.empty(); });
  }
  inquiry
      .conclude(cause::driver_symbol_undefined, symptom,
                fmt::format("{} is a function of the driver: either the file that calls it is not "
                            "linked to lib{}, or {}",
                            symptom.name, library, other_cause),
                {fmt::format("run it with LD_PRELOAD=lib{0}.so.1; if that ends the error, the link "
                             "is missing, so build the file with -l{0}",
                             library),
                 "if the error stays, " + otherwise})
      .ranked(Rank::vague)
      .citing(inquiry.setting.driver_source);
}

// The linker lets a shared object leave the driver's functions undefined, but not a program.
bool is_in_program(const Sighting& symbol) {
  const auto has = [&](Mark mark) {
    return std::any_of(symbol.lines.begin(), symbol.lines.end(),
                       [&](const Line& line) { return line.is(mark); });
  };
  return has(Mark::lazy_binding) && !has(Mark::shared_object);
}

void judge_missing_symbol(Inquiry& inquiry) {
  const Sighting* looked_up = inquiry.facts.first(Sign::driver_lacks_symbol);
  const Sighting* seen =
      looked_up != nullptr ? looked_up : inquiry.facts.first(Sign::driver_symbol_undefined);
  if (seen == nullptr) return;
  const bool would_do = driver_has(inquiry, seen->need);
  const bool predates_it = inquiry.setting.driver && seen->need && !would_do;
  if (looked_up == nullptr && !predates_it && !is_in_program(*seen)) {
    unlinked_or_too_old(inquiry, *seen);
  } else if (would_do) {
    driver_would_do(inquiry, *seen, *seen->need);
  } else {
    driver_too_old(inquiry, *seen, false, "; it lacks " + seen->name);
  }
}

void judge_runtime_age(Inquiry& inquiry) {
  const Facts& facts = inquiry.facts;
  const std::vector<Sighting>& tests = facts.all(Sign::driver_too_old);
  const Sighting* insufficient = inquiry.cuda_error(cuda_error::insufficient_driver);
  for (const Sighting& seen : tests) {
    // Several patterns match one message, and that with the versions knows best.
    const bool is_repeat = !seen.have && !seen.need &&
                           (insufficient != nullptr ||
                            std::any_of(tests.begin(), tests.end(), [&](const Sighting& other) {
                              return (other.have || other.need) && other.severity >= seen.severity;
                            }));
    if (!is_repeat) judge_version_test(inquiry, seen);
  }
  if (insufficient != nullptr) insufficient_driver(inquiry, *insufficient);
  judge_missing_call(inquiry);
  judge_missing_symbol(inquiry);
  if (const Sighting* seen = facts.first(Sign::driver_too_new)) {
    inquiry.conclude(cause::driver_too_new, *seen, "the driver has dropped " + seen->name, {})
        .ranked(Rank::root);
  }
}

// A driver that has dropped a GPU, or predates it, reports no device.
void judge_missing_device(Inquiry& inquiry) {
  const Sighting* seen = inquiry.cuda_error(cuda_error::no_device);
  const Setting& setting = inquiry.setting;
  const auto arch = needs_of_gpu(inquiry).arch;
  if (seen == nullptr || !setting.driver || !arch || setting.gpus.size() > 1) return;
  const compat::Architecture& row = *inquiry.tables.architecture(arch->sm);
  const std::string driver = describe_driver(*setting.driver);
  const std::string gpu = describe_gpu(inquiry, *setting.gpu());
  if (compat::has_dropped_gpu(inquiry.tables, *setting.driver, arch->sm)) {
    inquiry
        .conclude(cause::driver_too_new, *seen, driver + " no longer drives " + gpu,
                  {fmt::format("use a driver of branch {}", *row.last_driver)})
        .citing(setting.gpu())
        .citing(setting.driver_source);
  } else if (compat::predates_gpu(inquiry.tables, *setting.driver, arch->sm)) {
    inquiry
        .conclude(cause::driver_too_old, *seen, driver + " is older than " + gpu,
                  {use_driver_for(inquiry, row.first_toolkit)})
        .citing(setting.gpu())
        .citing(setting.driver_source);
  } else if (inquiry.facts.mentions(software::wsl)) {
    inquiry
        .conclude(cause::driver_mismatch, *seen,
                  "nvidia-smi sees " + gpu +
                      ", so most likely the program loads a libcuda for Linux, and not WSL's",
                  {advice::use_wsl_driver, ask_doctor_for_driver})
        .citing(setting.gpu());
  }
}

}  // namespace

void judge_driver_age(Inquiry& inquiry) {
  judge_runtime_age(inquiry);
  judge_missing_device(inquiry);
}

}  // namespace fdtdk::explain
