// Device code that the driver does not load: there is none for this GPU, or it is refused.

#include <fmt/format.h>

#include <algorithm>

#include "advice/environment.hpp"
#include "base/causes.hpp"
#include "base/cuda_error.hpp"
#include "compat/diagnosis.hpp"
#include "explain/rules/fixes.hpp"
#include "explain/rules/rules.hpp"

namespace fdtdk::explain {
namespace {

/// The images that the log lists, as if they were one module.
struct Listed {
  Listed(const Facts& facts, const Sighting& symptom) {
    for (const Arch arch : symptom.archs) add(ImageKind::sass, arch);
    if (!module.images.empty()) return;
    for (const Sign sign : {Sign::sass, Sign::ptx}) {
      for (const Sighting& seen : facts.all(sign)) {
        for (const Arch arch : seen.archs)
          add(sign == Sign::ptx ? ImageKind::ptx : ImageKind::sass, arch);
        sources.push_back(&seen);
      }
    }
  }

  void add(ImageKind kind, Arch arch) {
    Image& image = module.images.emplace_back();
    image.kind = kind;
    image.arch = arch;
  }

  bool serves(const compat::Tables& tables, int sm) const {
    return std::any_of(module.images.begin(), module.images.end(), [&](const Image& image) {
      return compat::fits(tables, image, sm) == compat::Answer::yes;
    });
  }

  CodeModule module;
  std::vector<const Sighting*> sources;
};

/// Of several GPUs, the one at fault is the one that nothing serves.
const Sighting* unserved_gpu(const Inquiry& inquiry, const Listed& listed) {
  for (const Sighting* gpu : inquiry.setting.gpus) {
    if (!listed.serves(inquiry.tables, gpu->gpu->sm)) return gpu;
  }
  return inquiry.setting.gpu();
}

std::string why_toolkit_lacks(const Inquiry& inquiry, Arch arch) {
  const auto build = version_of(inquiry.setting.build);
  const auto first = first_toolkit_for(inquiry.tables, arch);
  if (!build || !first || toolkit_knows(inquiry.tables, *build, arch)) return "";
  return fmt::format("; it is from CUDA {}, and this GPU needs CUDA {}", build->str(),
                     *build < *first ? first->str() + " or later"
                                     : last_toolkit_for(inquiry.tables, arch)->str() + " or older");
}

Conclusion& no_image_for_unknown_gpu(Inquiry& inquiry, const Sighting& symptom) {
  return inquiry.conclude(
      cause::no_kernel_image, symptom, "the program has no kernel image that this GPU can run",
      {"find the file that lacks it, and the flags to add, by running this on that node: ptxcheck "
       "check PROGRAM_OR_FOLDER",
       "rebuild with the flags that this prints there: ptxcheck plan", add_facts()});
}

Conclusion& no_image(Inquiry& inquiry, const Sighting& symptom) {
  const Listed listed(inquiry.facts, symptom);
  const Sighting* gpu = unserved_gpu(inquiry, listed);
  if (gpu == nullptr) return no_image_for_unknown_gpu(inquiry, symptom);
  const Arch arch{gpu->gpu->sm};
  const bool list_shows_it =
      !listed.module.images.empty() && !listed.serves(inquiry.tables, arch.sm);
  const std::string by_toolkit = why_toolkit_lacks(inquiry, arch);
  const bool runs = symptom.severity == Severity::warning && (symptom.gpu || symptom.arch());
  const auto first = first_toolkit_for(inquiry.tables, arch);
  const bool names_toolkit = first && (!by_toolkit.empty() || first->major >= 12);

  Conclusion& conclusion = inquiry.conclude(
      cause::no_kernel_image, symptom,
      fmt::format("the program has no {} for {}{}{}", runs ? "native SASS" : "kernel image",
                  describe_gpu(inquiry, *gpu),
                  list_shows_it && !runs
                      ? ": the log shows " + compat::describe_images({&listed.module})
                      : "",
                  by_toolkit),
      {by_toolkit.empty() && inquiry.setting.build != nullptr ? ""
                                                              : install_package(inquiry, {arch}),
       "rebuild with " + arch_flags(inquiry, arch) +
           (names_toolkit ? ", using CUDA " + choose_toolkit(inquiry, {arch}).value_or(*first).str()
                          : ""),
       "find the file that lacks it: ptxcheck check PROGRAM_OR_FOLDER" + target_options(inquiry)});
  conclusion.citing(gpu).citing(by_toolkit.empty() ? nullptr : inquiry.setting.build);
  for (const Sighting* source : listed.sources) conclusion.citing(list_shows_it ? source : nullptr);
  return conclusion;
}

void forced_jit(Inquiry& inquiry, const Sighting& symptom, const Sighting& variable) {
  inquiry
      .conclude(cause::no_kernel_image, symptom,
                "CUDA_FORCE_PTX_JIT makes the driver ignore the SASS, and no PTX serves this GPU",
                {advice::stop_forcing_jit})
      .citing(&variable);
}

Conclusion& image_from_newer_major(Inquiry& inquiry, const Sighting& symptom) {
  const Setting& setting = inquiry.setting;
  const bool by_triton = inquiry.facts.mentions(software::triton);
  const Needs needs = needs_of_gpu(inquiry);
  const auto toolkit = setting.driver ? choose_toolkit(inquiry, needs) : std::nullopt;
  const std::string older = toolkit ? "CUDA " + toolkit->str() : "the driver's CUDA version";
  const auto next_major =
      setting.driver ? std::optional(Version{setting.driver->cuda.major + 1, 0}) : std::nullopt;
  return inquiry
      .conclude(cause::driver_too_old, symptom,
                fmt::format("{} refuses the code, most likely since {} is of a newer major version",
                            setting.driver ? describe_driver(*setting.driver) : "the driver",
                            by_triton ? "Triton's own ptxas" : "the toolkit that made it"),
                {by_triton ? "set TRITON_PTXAS_PATH to the ptxas of " + older +
                                 ", and empty ~/.triton/cache"
                           : install_package(inquiry, needs),
                 setting.driver ? build_with(inquiry, needs) : add_facts(),
                 next_major ? use_driver_for(inquiry, *next_major) : "use a newer driver"})
      .citing(setting.driver_source)
      .citing(by_triton ? nullptr : setting.build);
}

void image_compressed(Inquiry& inquiry, const Sighting& symptom, const compat::Codec& codec) {
  inquiry
      .conclude(
          cause::compression_too_new, symptom,
          fmt::format("{} can compress images with {}, which {} cannot read",
                      inquiry.setting.build != nullptr ? describe_toolkit(inquiry.setting.build)
                                                       : "a newer toolkit",
                      codec.name, describe_driver(*inquiry.setting.driver)),
          {"ptxcheck fix PROGRAM_OR_FOLDER -o OUT" + target_options(inquiry),
           "rebuild with --compress-mode=speed", use_driver_for(inquiry, codec.first_driver_cuda)})
      .citing(inquiry.setting.driver_source)
      .citing(inquiry.setting.build);
}

/// Whether nothing in the log speaks against the usual cause, a driver of an older major version.
bool driver_may_be_older(const Inquiry& inquiry, const Sighting& symptom) {
  const Setting& setting = inquiry.setting;
  const Listed listed(inquiry.facts, symptom);
  const auto sm = sm_of(setting.gpu());
  if (sm && !listed.module.images.empty() && !listed.serves(inquiry.tables, *sm)) return false;
  if (!setting.driver) return true;
  return setting.build == nullptr &&
         setting.driver->cuda.major < inquiry.tables.releases.back().cuda.major;
}

// Error 200 has three causes, which only the versions tell apart.
void invalid_image(Inquiry& inquiry, const Sighting& symptom) {
  const compat::Tables& tables = inquiry.tables;
  const auto& driver = inquiry.setting.driver;
  const auto build = version_of(inquiry.setting.build);
  const compat::Codec& zstd = *tables.codec(Compression::zstd);
  const bool too_old =
      driver && build && compat::accepts_toolkit(tables, *driver, *build) == compat::Answer::no;
  const bool triton_is_newer =
      inquiry.facts.mentions(software::triton) && (!driver || driver->cuda.major < 12);
  // A runtime of a newer major version would have stopped earlier, with error 35.
  const bool may_be_compressed = build ? *build >= zstd.first_toolkit
                                       : driver && driver->cuda.major == zstd.first_toolkit.major &&
                                             !inquiry.facts.mentions(software::triton) &&
                                             driver_may_be_older(inquiry, symptom);
  if (too_old || triton_is_newer) {
    image_from_newer_major(inquiry, symptom);
  } else if (driver && may_be_compressed &&
             compat::accepts_compression(tables, *driver, Compression::zstd) ==
                 compat::Answer::no) {
    image_compressed(inquiry, symptom, zstd);
  } else if (driver_may_be_older(inquiry, symptom)) {
    image_from_newer_major(inquiry, symptom).ranked(Rank::vague).finding.message +=
        "; or the code is compressed in a newer way, or is for another GPU";
  } else {
    no_image(inquiry, symptom).ranked(Rank::vague).finding.message +=
        ", or the driver is too old for the code's toolkit or compression";
  }
}

}  // namespace

void judge_images(Inquiry& inquiry) {
  const Facts& facts = inquiry.facts;
  const Sighting* no_binary = inquiry.cuda_error(cuda_error::no_binary_for_gpu);
  if (no_binary != nullptr && facts.first(Sign::jit_forced) != nullptr) {
    forced_jit(inquiry, *no_binary, *facts.first(Sign::jit_forced));
  }
  for (const Sighting* seen :
       {facts.first(Sign::no_image), no_binary, facts.first(Sign::ptx_for_newer_gpu),
        inquiry.cuda_error(cuda_error::invalid_device_function)}) {
    if (seen == nullptr) continue;
    no_image(inquiry, *seen)
        .ranked(seen->severity == Severity::warning ? Rank::vague : Rank::plain);
  }
  for (const int code : {cuda_error::invalid_image, cuda_error::invalid_source}) {
    if (const Sighting* seen = inquiry.cuda_error(code)) invalid_image(inquiry, *seen);
  }
  // The runtime looks up only kernels that exist. The driver's callers can misspell them.
  const Sighting* not_found = inquiry.cuda_error(cuda_error::not_found);
  if (not_found != nullptr && !not_found->lines.front().is(Mark::driver_lookup)) {
    no_image(inquiry, *not_found).ranked(Rank::vague);
  }
}

}  // namespace fdtdk::explain
