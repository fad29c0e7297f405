#include "machine/cufft/choice.hpp"

#include <fmt/format.h>

#include "advice/installers.hpp"
#include "base/causes.hpp"
#include "base/text.hpp"
#include "binary/elf.hpp"
#include "binary/payload.hpp"
#include "binary/read.hpp"
#include "compat/check.hpp"
#include "plan/plan.hpp"
#include "system/files.hpp"

namespace fdtdk::cufft {
namespace {

constexpr std::string_view soname_prefix = "libcufft.so.";
// libcufft.so.10 came with CUDA 11, and each later major release has counted one up.
constexpr int soname_to_cuda = 1;

struct Fit {
  std::string problem;
  bool has_sass = false;
};

bool is_for_this_processor(const binary::ElfFile& library) {
  if (!system::is_file("/proc/self/exe")) return true;
  const binary::ElfFile self{binary::Region(binary::open_file("/proc/self/exe"))};
  return library.machine() == self.machine();
}

// From CUDA 12 on cuFFT shows no runtime, so its verdict misses a driver that is too old.
std::string misfit_of_release(const compat::Tables& tables, int cuda_major,
                              const compat::Target& target) {
  const Version cuda{cuda_major, 0};
  const compat::Architecture* gpu = tables.architecture(target.sm);
  if (gpu != nullptr && gpu->last_toolkit && *gpu->last_toolkit < cuda) {
    return fmt::format("is of CUDA {}, which has dropped this GPU", cuda_major);
  }
  if (accepts_toolkit(tables, *target.driver, cuda) != compat::Answer::no) return "";
  const auto needed = oldest_driver_for_toolkit(tables, cuda, target.os);
  return fmt::format("is of CUDA {}, which needs {}", cuda_major,
                     needed ? "driver " + needed->text : "a newer driver");
}

bool has_sass_for(const compat::Tables& tables, const DeviceCode& code, int sm) {
  for (const CodeModule& module : code.modules) {
    for (const Image& image : module.images) {
      if (image.kind == ImageKind::sass && fits(tables, image, sm) == compat::Answer::yes)
        return true;
    }
  }
  return false;
}

Fit fit_of_code(const compat::Tables& tables, const binary::Region& file,
                const compat::Target& target) {
  binary::ReadOptions options;
  options.runtime_markers = tables.runtime_markers;
  const DeviceCode code = binary::read_device_code(file, options);
  const auto kernels_of = [&](const CodeModule& module) {
    return binary::kernel_names(file, module);
  };
  const compat::Assessment result = compat::FileCheck(tables, code, kernels_of).on(target, 0);
  if (result.verdict == compat::Verdict::no_device_code) return {"is a stub, with no kernels"};
  if (result.runs() || result.verdict == compat::Verdict::unknown) {
    return {"", has_sass_for(tables, code, target.sm)};
  }
  return {"would fail: " + result.findings.at(0).message};
}

Fit fit_of(const compat::Tables& tables, const Copy& copy, const compat::Target& target) {
  try {
    const binary::Region file(binary::open_file(copy.path));
    if (file.peek(0, 4) != binary::elf_magic) return {"is no shared library"};
    const binary::ElfFile library(file);
    const std::string soname = library.linkage().soname;
    const auto number = starts_with(soname, soname_prefix)
                            ? parse_count(soname.substr(soname_prefix.size()))
                            : std::nullopt;
    if (!number) return {"is not the cuFFT of CUDA 10.1 or later"};
    if (!is_for_this_processor(library)) return {"is for another processor"};
    std::string misfit = misfit_of_release(tables, *number + soname_to_cuda, target);
    return misfit.empty() ? fit_of_code(tables, file, target) : Fit{std::move(misfit)};
  } catch (const Error& error) {
    return {"cannot be read: " + error.finding().message};
  }
}

}  // namespace

Choice choose(const compat::Tables& tables, const std::vector<Copy>& copies,
              const compat::Target& target, const Trial& trial) {
  Choice choice;
  const auto take = [&](const Copy& copy) {
    std::string problem = trial ? trial(copy) : "";
    if (problem.empty()) {
      choice.taken = copy;
    } else {
      choice.rejected.push_back({copy, std::move(problem)});
    }
    return choice.taken.has_value();
  };
  std::vector<Copy> without_sass;
  for (const Copy& copy : copies) {
    Fit fit = fit_of(tables, copy, target);
    if (!fit.problem.empty()) {
      choice.rejected.push_back({copy, std::move(fit.problem)});
    } else if (!fit.has_sass) {
      without_sass.push_back(copy);
    } else if (take(copy)) {
      return choice;
    }
  }
  for (const Copy& copy : without_sass) {
    if (take(copy)) break;
  }
  return choice;
}

Finding explain_absence(const compat::Tables& tables, const Choice& choice,
                        const compat::Target& target) {
  const std::string place = system::variable(path_variable);
  std::vector<std::string> reasons;
  reasons.reserve(choice.rejected.size());
  for (const Rejection& rejection : choice.rejected) {
    reasons.push_back(rejection.copy.path + " " + rejection.reason);
  }
  if (reasons.empty()) {
    reasons = {place.empty() ? "there is none in LD_LIBRARY_PATH, ld.so.cache, the toolkits, or "
                               "the active conda and pip environments"
                             : fmt::format("{} is {}, which holds none", path_variable, place)};
  }
  Finding finding{cause::runtime_library_missing,
                  Severity::error,
                  fmt::format("the fluid operator needs a cuFFT that runs on {}: {}",
                              describe(target), join(reasons, "; ")),
                  {}};
  if (!place.empty()) finding.fixes.push_back(fmt::format("unset {}", path_variable));
  const auto release = plan::plan_build(tables, {target}).recommended;
  if (release && release->major >= 11) {
    finding.fixes.push_back(advice::install_cufft_advice(release->major, path_variable));
    finding.fixes.push_back(fmt::format("load the module of a CUDA {} toolkit", release->major));
  }
  return finding;
}

}  // namespace fdtdk::cufft
