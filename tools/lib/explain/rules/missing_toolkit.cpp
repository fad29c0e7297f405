// No toolkit where a build or a JIT compiler looks for it, or none with libdevice.

#include <fmt/format.h>

#include "advice/installers.hpp"
#include "base/causes.hpp"
#include "base/text.hpp"
#include "explain/rules/fixes.hpp"
#include "explain/rules/rules.hpp"

namespace fdtdk::explain {
namespace {

std::string point_at_toolkit(const Inquiry& inquiry, const Sighting& symptom) {
  if (symptom.name == subject::visual_studio_integration) {
    return "run CUDA's installer again with Visual Studio Integration ticked, or configure with -G "
           "Ninja";
  }
  if (inquiry.facts.mentions(software::clang))
    return "if one is installed, name it: --cuda-path=ROOT";
  return inquiry.facts.mentions(software::cmake)
             ? "if one is installed, load its module or set CUDACXX=ROOT/bin/nvcc, and configure "
               "in an empty folder"
             : "if one is installed, load its module, or set CUDA_HOME=ROOT and put ROOT/bin in "
               "PATH";
}

void toolkit_missing(Inquiry& inquiry, const Sighting& symptom) {
  Needs needs = needs_of_gpu(inquiry);
  // An extension must be built with the toolkit of the package that it extends.
  if (const Sighting* build = inquiry.facts.first(Sign::build_version))
    needs = {{}, build->have, build->have};
  const std::string install = build_with(inquiry, needs);
  inquiry
      .conclude(cause::toolkit_not_found, symptom,
                fmt::format("{} cannot be found; the CUDA version that nvidia-smi shows is the "
                            "driver's, and no toolkit comes with it",
                            symptom.name.find('/') == std::string::npos ? symptom.name : "nvcc"),
                {point_at_toolkit(inquiry, symptom), install,
                 std::string("list the toolkits here") +
                     (install.empty() ? ", and the version to install" : "") + ": ptxcheck doctor"})
      .ranked(Rank::vague);
}

struct Consumer {
  const char* software;
  const char* name;  ///< For ptxcheck libdevice --for.
  const char* setting;
};

constexpr const char* xla_setting =
    "set XLA_FLAGS=--xla_gpu_cuda_data_dir=ROOT, where ROOT holds nvvm/libdevice/libdevice.10.bc";
constexpr Consumer consumers[] = {
    {software::clang, "clang",
     "pass --cuda-path=ROOT, where ROOT holds bin, include and nvvm/libdevice"},
    {software::numba, "numba",
     "set CUDA_HOME=ROOT, where ROOT holds nvvm/libdevice/libdevice.10.bc"},
    {software::jax, "xla", xla_setting},
    {software::tensorflow, "xla", xla_setting},
    {software::triton, "triton", "set TRITON_LIBDEVICE_PATH to a libdevice.10.bc"},
    {software::terra, "terra", "set CUDA_HOME=ROOT, where ROOT holds nvvm/libdevice"},
    {software::nvcc, "nvcc", "correct NVVMIR_LIBRARY_DIR in the nvcc.profile beside nvcc"},
};

void libdevice_missing(Inquiry& inquiry, const Sighting& symptom) {
  std::vector<std::string> fixes = {"find the file: ptxcheck libdevice"};
  for (const Consumer& consumer : consumers) {
    if (!inquiry.facts.mentions(consumer.software)) continue;
    fixes = {std::string("find the file, and get the exact setting: ptxcheck libdevice --for ") +
                 consumer.name,
             consumer.setting};
    break;
  }
  fixes.push_back("if there is none, install it: " +
                  advice::conda_install_libdevice(version_of(inquiry.setting.build)));
  const bool wants_old_name = symptom.lines.back().is(Mark::per_architecture_libdevice);
  if (wants_old_name) {
    fixes.insert(fixes.begin(),
                 "update the program, or link the name that it wants to libdevice.10.bc");
  }
  inquiry.conclude(
      cause::libdevice_missing, symptom,
      wants_old_name
          ? "the program wants a libdevice for one architecture, but since CUDA 9.0 there is only "
            "libdevice.10.bc"
          : "the compiler cannot find libdevice, the toolkit's library of device math functions",
      fixes);
}

}  // namespace

void judge_missing_toolkit(Inquiry& inquiry) {
  const Facts& facts = inquiry.facts;
  if (const Sighting* seen = facts.first(Sign::toolkit_missing)) toolkit_missing(inquiry, *seen);
  // Clang misses libdevice too where it finds no toolkit, or one without this architecture.
  const Sighting* refusal = facts.first(Sign::arch_refused);
  const bool follows = facts.named(Sign::toolkit_missing, subject::toolkit_for_clang) != nullptr ||
                       (refusal != nullptr && contains(refusal->name, software::clang));
  const Sighting* libdevice = facts.first(Sign::libdevice_missing);
  if (libdevice != nullptr && !follows) libdevice_missing(inquiry, *libdevice);
}

}  // namespace fdtdk::explain
