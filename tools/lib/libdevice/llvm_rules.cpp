#include "libdevice/llvm_rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "advice/installers.hpp"
#include "base/causes.hpp"
#include "compat/llvm.hpp"

namespace fdtdk::libdevice {
namespace {

using compat::llvm_name;

std::string title_of(Llvm llvm) {
  return (llvm.is_clang ? "clang " : "LLVM ") + llvm_name(llvm.version);
}

std::string use_newer(Llvm llvm) {
  return fmt::format("use {} or later: {}", title_of(llvm),
                     advice::install_llvm_command(llvm.version, llvm.is_clang));
}

// The driver compiles plain PTX for any later GPU.
std::optional<std::string> use_older_target(const compat::Tables& tables, Llvm llvm, Arch gpu) {
  std::optional<int> best;
  for (const compat::Architecture& row : tables.architectures) {
    const auto first = first_for(tables, llvm.is_clang, {row.sm});
    if (row.sm <= gpu.sm && !row.tegra && first && first <= llvm.version) best = row.sm;
  }
  if (!best) return std::nullopt;
  return fmt::format(
      "keep {0}, and compile to PTX for sm_{1}, which the driver compiles for this "
      "GPU: {2}=sm_{1}",
      title_of(llvm), *best, llvm.is_clang ? "--cuda-gpu-arch" : "-mcpu");
}

}  // namespace

std::optional<Version> first_for(const compat::Tables& tables, bool is_clang, Arch gpu) {
  return is_clang ? compat::first_clang_for(tables, gpu) : compat::first_llvm_for(tables, gpu);
}

std::optional<Finding> judge_gpu(const compat::Tables& tables, Llvm llvm, Arch gpu) {
  const auto first = first_for(tables, llvm.is_clang, gpu);
  if (first && first <= llvm.version) return std::nullopt;
  if (gpu.sm < tables.llvm_releases.front().adds.front().sm) {
    return Finding{cause::arch_dropped_by_toolkit,
                   Severity::error,
                   fmt::format("no LLVM compiles for sm_{}", gpu.str()),
                   {"use nvcc: " + advice::install_toolkit_command(
                                       tables, toolkit_for(tables, std::nullopt, gpu))}};
  }

  Finding finding{cause::llvm_too_old,
                  Severity::error,
                  fmt::format("{} does not know sm_{}", title_of(llvm), gpu.str()),
                  {}};
  const compat::LlvmRelease* release = compat::llvm_release(tables, llvm.version);
  const auto isa = tables.min_isa(gpu);
  if (release != nullptr && isa > release->ptx_isa) {
    finding.message +=
        fmt::format(" or its PTX ISA {} (it stops at {})", isa->str(), release->ptx_isa.str());
  }
  // clang refuses at once. The back end only warns.
  if (!llvm.is_clang) finding.message += ", and writes PTX that the driver refuses with error 218";
  const Version newest = tables.llvm_releases.back().version;
  if (first) {
    finding.fixes.push_back(use_newer({*first, llvm.is_clang}));
  } else if (llvm.version.major > newest.major || !isa) {
    finding = {
        cause::beyond_tables,
        Severity::warning,
        fmt::format("the tables cannot tell whether {} knows sm_{}", title_of(llvm), gpu.str()),
        {"ask it: llc -march=nvptx64 -mcpu=help"}};
  } else {
    finding.message += fmt::format("; no release up to {} does", llvm_name(newest));
  }
  if (auto older = use_older_target(tables, llvm, gpu)) finding.fixes.push_back(std::move(*older));
  return finding;
}

std::optional<Finding> judge_toolkit(const compat::Tables& tables, Version clang, Version toolkit,
                                     std::optional<Arch> gpu) {
  const compat::LlvmRelease* release = compat::llvm_release(tables, clang);
  if (release == nullptr || !release->clang_cuda || toolkit <= release->clang_cuda) {
    return std::nullopt;
  }
  Finding finding{cause::llvm_too_old,
                  Severity::info,
                  fmt::format("clang {} knows CUDA up to {}, and this is {}", llvm_name(clang),
                              release->clang_cuda->str(), toolkit.str()),
                  {}};
  std::optional<Version> newer = compat::first_clang_for_toolkit(tables, toolkit);
  for (const compat::ClangBreak& row : tables.clang_breaks) {
    if (toolkit < row.toolkit || clang.major >= row.fixed_in) continue;
    newer = std::max(newer, std::optional(Version{row.fixed_in, 0}));
    if (clang.major > row.last_broken || finding.severity == Severity::warning) continue;
    finding.severity = Severity::warning;
    finding.message += ", whose headers stop it with: " + row.symptom;
  }
  if (newer) finding.fixes.push_back(use_newer({*newer, true}));
  if (const Version older = toolkit_for(tables, clang, gpu); older <= release->clang_cuda) {
    finding.fixes.push_back(fmt::format("use CUDA {}: {}", older.str(),
                                        advice::install_toolkit_command(tables, older)));
  }
  return finding;
}

Version toolkit_for(const compat::Tables& tables, std::optional<Version> clang,
                    std::optional<Arch> gpu) {
  // With nothing else known, the last release of the major version before the newest, which runs
  // on more drivers and GPUs.
  Version release;
  for (const compat::Release& row : tables.releases) {
    if (row.cuda.major < tables.releases.back().cuda.major) release = row.cuda;
  }
  const compat::LlvmRelease* known = clang ? compat::llvm_release(tables, *clang) : nullptr;
  if (known != nullptr && known->clang_cuda) release = *known->clang_cuda;
  if (const compat::Architecture* row = gpu ? tables.architecture(gpu->sm) : nullptr) {
    release = std::max(release, row->first_toolkit);
    release = std::min(release, row->last_toolkit.value_or(release));
  }
  return release;
}

}  // namespace fdtdk::libdevice
