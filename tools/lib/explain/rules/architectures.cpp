// A compiler that refuses an architecture. Its words are the same whether it is too old or too new.

#include <fmt/format.h>

#include "advice/environment.hpp"
#include "base/causes.hpp"
#include "base/text.hpp"
#include "explain/rules/fixes.hpp"
#include "explain/rules/rules.hpp"

namespace fdtdk::explain {
namespace {

/// An architecture that a tool refused, and the toolkit that the tool is from.
struct Refusal {
  const Sighting& symptom;
  Arch arch;
  const Sighting* gpu;      ///< If the architecture comes from there.
  const Sighting* toolkit;  ///< Null if the log does not say.
};

/// Triton and XLA bring their own ptxas, so the toolkits in the log say nothing of it.
bool is_bundled(const Inquiry& inquiry, const Sighting& symptom) {
  const Facts& facts = inquiry.facts;
  return symptom.name == refuser::ptxas &&
         (facts.mentions(software::triton) || facts.mentions(software::jax) ||
          facts.mentions(software::tensorflow) || facts.mentions(software::julia));
}

/// The first toolkit in the log that does, or does not, know the architecture.
const Sighting* find_toolkit(const Inquiry& inquiry, std::initializer_list<Sign> signs, Arch arch,
                             bool knows) {
  for (const Sign sign : signs) {
    for (const Sighting& seen : inquiry.facts.all(sign)) {
      if (toolkit_knows(inquiry.tables, *seen.have, arch) == knows) return &seen;
    }
  }
  return nullptr;
}

const Sighting* refusing_toolkit(const Inquiry& inquiry, const Sighting& symptom, Arch arch) {
  if (is_bundled(inquiry, symptom) || symptom.name == refuser::arch_list) return nullptr;
  return symptom.name == refuser::nvrtc
             ? find_toolkit(inquiry,
                            {Sign::build_version, Sign::compiler_version, Sign::toolkit_folder},
                            arch, false)
             : find_toolkit(inquiry, {Sign::compiler_version, Sign::toolkit_folder}, arch, false);
}

// nvcc stops at the first target that it refuses. If it took an older one before, it has not
// dropped this one.
bool took_older_target(const Inquiry& inquiry, Arch arch) {
  const Sighting* target = inquiry.facts.first(Sign::sass);
  return target != nullptr && target->arch()->sm < arch.sm;
}

bool is_dropped(const Inquiry& inquiry, const Refusal& refusal) {
  const auto last = last_toolkit_for(inquiry.tables, refusal.arch);
  if (!last || refusal.symptom.name == refuser::arch_list) return false;
  if (refusal.toolkit != nullptr) return *refusal.toolkit->have > *last;
  const auto& driver = inquiry.setting.driver;
  if (driver && driver->cuda.major < last->major) return false;  // it would run no later toolkit
  return !took_older_target(inquiry, refusal.arch);
}

std::string describe_subject(const Inquiry& inquiry, const Refusal& refusal) {
  return refusal.gpu != nullptr ? describe_gpu(inquiry, *refusal.gpu) : "sm_" + refusal.arch.str();
}

std::string describe_tool(const Refusal& refusal) {
  const std::string& tool = refusal.symptom.name;
  if (refusal.toolkit != nullptr) return describe_toolkit(refusal.toolkit);
  return starts_with(tool, "the ") ? tool : "this " + tool;
}

std::string replace_tool(const Inquiry& inquiry, const Refusal& refusal, const Needs& needs) {
  const auto toolkit = choose_toolkit(inquiry, needs);
  if (!toolkit) return "";
  if (refusal.symptom.name == refuser::ptxas && inquiry.facts.mentions(software::triton)) {
    return "set TRITON_PTXAS_PATH to the ptxas of CUDA " + toolkit->str();
  }
  if (is_bundled(inquiry, refusal.symptom)) {
    return "put the ptxas of CUDA " + toolkit->str() + " first in PATH";
  }
  const bool compiles_at_run_time =
      refusal.symptom.name == refuser::nvrtc || refusal.symptom.name == refuser::nvvm;
  if (!compiles_at_run_time && refusal.symptom.name != refuser::arch_list) return "";
  std::string package = install_package(inquiry, needs);
  if (!package.empty() || !compiles_at_run_time) return package;
  return fmt::format("have the program load the {} of CUDA {}, or use its build for that version",
                     refusal.symptom.name, toolkit->str());
}

/// PTX for the newest architecture that the old toolkit has still runs on the new GPU.
std::string fall_back_to_ptx(const Inquiry& inquiry, const Refusal& refusal) {
  if (refusal.symptom.name != refuser::nvcc) return "";
  const std::string drop =
      fmt::format("take {} out of the list of architectures", refusal.arch.str());
  std::optional<int> newest;
  for (const compat::Architecture& row : inquiry.tables.architectures) {
    if (refusal.toolkit != nullptr && !row.tegra && row.sm <= refusal.arch.sm &&
        toolkit_knows(inquiry.tables, *refusal.toolkit->have, Arch{row.sm})) {
      newest = row.compute;
    }
  }
  if (!newest) return drop + ", if no GPU needs it";
  return drop +
         fmt::format(", and serve that GPU with PTX: -gencode arch=compute_{0},code=compute_{0}",
                     *newest);
}

Conclusion& unknown_arch(Inquiry& inquiry, const Refusal& refusal) {
  const auto first = first_toolkit_for(inquiry.tables, refusal.arch);
  const std::string what = describe_subject(inquiry, refusal);
  if (!first) {
    return inquiry.conclude(
        cause::arch_unknown_to_toolkit, refusal.symptom,
        fmt::format("{} does not know {}, and neither do the tables", describe_tool(refusal), what),
        {"check the name: nvidia-smi --query-gpu=name,compute_cap --format=csv",
         "if the GPU is new, use the newest toolkit"});
  }
  return inquiry.conclude(cause::arch_unknown_to_toolkit, refusal.symptom,
                          fmt::format("{} is older than {}, which came with CUDA {}",
                                      describe_tool(refusal), what, first->str()),
                          {replace_tool(inquiry, refusal, {refusal.arch, first}),
                           refusal.symptom.name == refuser::arch_list
                               ? "update the package whose script lists the architectures"
                               : build_with(inquiry, {refusal.arch, first}),
                           fall_back_to_ptx(inquiry, refusal)});
}

Conclusion& dropped_arch(Inquiry& inquiry, const Refusal& refusal) {
  const compat::Architecture& row = *inquiry.tables.architecture(refusal.arch.sm);
  std::string change;
  if (row.renamed_to) {
    change = fmt::format("write sm_{}, which is this chip's name now", *row.renamed_to);
  } else if (refusal.gpu == nullptr) {
    change = fmt::format(
        "if no GPU needs it, take {} out of the list of architectures; ptxcheck plan "
        "prints a list for yours",
        refusal.arch.str());
  }
  const bool may_predate = refusal.toolkit == nullptr && row.first_toolkit.major >= 8;
  const std::string doubt =
      !may_predate
          ? ""
          : fmt::format(" (unless it is older than CUDA {}, the first)", row.first_toolkit.str());
  return inquiry.conclude(
      cause::arch_dropped_by_toolkit, refusal.symptom,
      fmt::format("{} no longer compiles for {}: CUDA {} was the last for {} GPUs like it{}",
                  describe_tool(refusal), describe_subject(inquiry, refusal),
                  row.last_toolkit->str(), row.family, doubt),
      {change, replace_tool(inquiry, refusal, {refusal.arch}),
       build_with(inquiry, {refusal.arch})});
}

bool another_toolkit_ran(Inquiry& inquiry, const Sighting& symptom, Arch arch) {
  if (is_bundled(inquiry, symptom) ||
      (symptom.name != refuser::nvcc && symptom.name != refuser::ptxas))
    return false;
  const Sighting* fitting = find_toolkit(inquiry, {Sign::compiler_version}, arch, true);
  // nvcc checks the architecture itself before it calls ptxas.
  const bool passed_nvcc = symptom.name == refuser::ptxas &&
                           inquiry.facts.mentions(software::nvcc) &&
                           !inquiry.facts.mentions(software::clang);
  if (fitting == nullptr && !passed_nvcc) return false;
  inquiry
      .conclude(cause::wrong_toolkit, symptom,
                fmt::format("{} knows sm_{}, so the {} that refused it is from another toolkit",
                            fitting != nullptr ? describe_toolkit(fitting) : "this nvcc",
                            arch.str(), symptom.name),
                {advice::select_one_toolkit, ask_doctor_for_toolkits})
      .ranked(Rank::root)
      .citing(fitting);
  return true;
}

void judge_refusal(Inquiry& inquiry, const Sighting& symptom, Arch arch, const Sighting* gpu) {
  const Refusal refusal{symptom, arch, gpu, refusing_toolkit(inquiry, symptom, arch)};
  (is_dropped(inquiry, refusal) ? dropped_arch(inquiry, refusal) : unknown_arch(inquiry, refusal))
      .citing(gpu)
      .citing(refusal.toolkit);
}

// Toolkits that have dropped an architecture know nearly every GPU that is newer.
void judge_without_gpu(Inquiry& inquiry, const Sighting& symptom) {
  const auto toolkit = version_of(inquiry.setting.build);
  const bool likely_dropped = toolkit && !toolkit_knows(inquiry.tables, *toolkit, Arch{70}) &&
                              toolkit_knows(inquiry.tables, *toolkit, Arch{75});
  inquiry
      .conclude(
          likely_dropped ? cause::arch_dropped_by_toolkit : cause::arch_unknown_to_toolkit, symptom,
          fmt::format(
              "{} refuses a GPU that the log does not name: most likely it {}, though it may {}",
              symptom.name, likely_dropped ? "has dropped it" : "is too old for it",
              likely_dropped ? "be too old for it" : "have dropped it"),
          {"use a build for the CUDA version that this recommends on that node: ptxcheck plan",
           add_facts()})
      .citing(inquiry.setting.build);
}

const Sighting* refused_gpu(const Inquiry& inquiry, const Sighting& symptom) {
  for (const Sighting* gpu : inquiry.setting.gpus) {
    if (refusing_toolkit(inquiry, symptom, Arch{gpu->gpu->sm}) != nullptr) return gpu;
  }
  return inquiry.setting.gpu();
}

}  // namespace

void judge_architectures(Inquiry& inquiry) {
  if (const Sighting* seen = inquiry.facts.first(Sign::arch_refused)) {
    if (!another_toolkit_ran(inquiry, *seen, *seen->arch()))
      judge_refusal(inquiry, *seen, *seen->arch(), nullptr);
  } else if (const Sighting* unnamed = inquiry.facts.first(Sign::gpu_refused)) {
    if (const Sighting* gpu = refused_gpu(inquiry, *unnamed)) {
      judge_refusal(inquiry, *unnamed, Arch{gpu->gpu->sm}, gpu);
    } else {
      judge_without_gpu(inquiry, *unnamed);
    }
  }
}

}  // namespace fdtdk::explain
