// A driver that is too old or too new.

#include <fmt/format.h>

#include <algorithm>

#include "advice/environment.hpp"
#include "base/causes.hpp"
#include "base/cuda_error.hpp"
#include "explain/rules/fixes.hpp"
#include "explain/rules/rules.hpp"

namespace fdtdk::explain {
namespace {

/// The oldest driver that runs this toolkit's programs, unless the log's is that new already.
std::optional<DriverVersion> floor_to_reach(const Inquiry& inquiry, Version toolkit) {
  const auto& driver = inquiry.setting.driver;
  if (driver && compat::accepts_toolkit(inquiry.tables, *driver, toolkit) != compat::Answer::no) {
    return std::nullopt;
  }
  return compat::oldest_driver_for_toolkit(inquiry.tables, toolkit, inquiry.setting.os);
}

std::string newer_driver(const Inquiry& inquiry, std::optional<Version> needed) {
  if (!needed) return "use a newer driver";
  const auto floor = floor_to_reach(inquiry, *needed);
  const std::string own = use_driver_for(inquiry, *needed);
  return floor && !own.empty() ? advice::use_driver(*floor) : own;
}

std::string too_old_message(const Inquiry& inquiry, std::optional<Version> needed) {
  const Setting& setting = inquiry.setting;
  const std::string driver = setting.driver ? describe_driver(*setting.driver) : "the driver";
  if (!needed) {
    return driver + " is older than the program's CUDA runtime" +
           (setting.driver ? "" : ", or there is no driver here");
  }
  const auto oldest = floor_to_reach(inquiry, *needed);

  return fmt::format("{} is too old for CUDA {}{}", driver, needed->str(),
                     oldest ? ", which needs driver " + oldest->text + " or later" : "");
}

void driver_too_old(Inquiry& inquiry, const Sighting& symptom, const std::string& detail) {
  const Setting& setting = inquiry.setting;
  std::optional<Version> needed = std::max(symptom.need, version_of(setting.build));
  if (setting.driver && needed <= setting.driver->cuda) needed.reset();
  Needs older = needs_of_gpu(inquiry);
  if (!setting.driver && needed) older.at_most = Version{needed->major - 1, 99};
  const bool can_choose = setting.driver || needed;

  const std::string package = can_choose ? install_package(inquiry, older) : "";
  inquiry
      .conclude(
          cause::driver_too_old, symptom, too_old_message(inquiry, needed) + detail,
          {package, can_choose && package.empty() ? build_with(inquiry, older) : "",
           can_choose ? ""
                      : "use a build for the CUDA version that nvidia-smi shows, or an older one",
           needed ? use_compat_package(inquiry, *needed) : "", newer_driver(inquiry, needed),
           setting.driver ? "" : "check that the job sees a driver at all: ptxcheck doctor"})
      .citing(setting.driver_source)
      .citing(needed && needed != symptom.need ? setting.build : nullptr)
      .ranked(symptom.severity == Severity::warning && symptom.have ? Rank::vague : Rank::plain);
}

// The runtime says the same of a stub, and of a stale libcuda that hides a driver which would do.
void insufficient_driver(Inquiry& inquiry, const Sighting& symptom) {
  const Setting& setting = inquiry.setting;
  const Sighting* build = inquiry.facts.first(Sign::build_version);
  if (build == nullptr || !setting.driver || setting.driver->cuda < *build->have) {
    driver_too_old(inquiry, symptom, "");
    return;
  }
  inquiry
      .conclude(cause::driver_mismatch, symptom,
                fmt::format("{} runs CUDA {}, so the program loads another, older libcuda, or none",
                            describe_driver(*setting.driver), build->have->str()),
                {std::string("take stubs and compat folders out of LD_LIBRARY_PATH; ") +
                     advice::give_container_gpus,
                 ask_doctor_for_driver})
      .citing(setting.driver_source)
      .citing(build);
}

void judge_runtime_age(Inquiry& inquiry) {
  for (const Sighting& seen : inquiry.facts.all(Sign::driver_too_old)) {
    if (seen.need && seen.have > seen.need) {
      inquiry.conclude(cause::driver_too_new, seen,
                       "the program does not know drivers for CUDA " + seen.have->str() + " yet",
                       {"update the program"});
      continue;
    }
    driver_too_old(inquiry, seen,
                   seen.severity == Severity::warning && seen.have
                       ? "; the program may run all the same"
                       : "");
  }
  if (const Sighting* seen = inquiry.cuda_error(cuda_error::insufficient_driver)) {
    insufficient_driver(inquiry, *seen);
  }
  if (const Sighting* seen = inquiry.cuda_error(cuda_error::call_requires_newer_driver)) {
    driver_too_old(inquiry, *seen, "; the program makes a call that it lacks");
  }
  if (const Sighting* seen = inquiry.facts.first(Sign::driver_lacks_symbol)) {
    driver_too_old(inquiry, *seen, "; it lacks " + seen->name);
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
  }
}

}  // namespace

void judge_driver_age(Inquiry& inquiry) {
  judge_runtime_age(inquiry);
  judge_missing_device(inquiry);
}

}  // namespace fdtdk::explain
