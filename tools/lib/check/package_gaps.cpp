#include "check/package_gaps.hpp"

#include <algorithm>
#include <map>

#include "base/causes.hpp"

namespace fdtdk::check {
namespace {

// Two builds may be an old one and a new one. Three are a design.
constexpr std::size_t builds_of_a_design = 3;

/// Files with the same kernels.
struct Family {
  std::set<std::set<int>> builds;
  const FileReport* example = nullptr;  ///< They all have the verdict of the best.
};

using Families = std::map<std::string, Family>;

bool shows_design(const Family& family, const std::set<int>& build, std::size_t target) {
  return family.builds.size() >= builds_of_a_design && family.builds.count(build) > 0 &&
         family.example->on_target[target].runs();
}

compat::Assessment deliberate_gap(const compat::Assessment& failure, int oldest_sm) {
  const Finding finding{cause::for_newer_gpus,
                        Severity::warning,
                        "its kernels need compute capability " + compute_capability(oldest_sm) +
                            "; they look like an optional part of a package that picks its files "
                            "by GPU, and has others that run here",
                        {}};
  return {compat::Verdict::partial, failure.cuda_error, true, {finding}, {}, std::nullopt};
}

}  // namespace

void excuse_loose_files_for_newer_gpus(CheckReport& report, const std::vector<FileFacts>& facts) {
  std::map<std::string, Families> by_scope;
  for (std::size_t i = 0; i < report.files.size(); ++i) {
    const FileReport& file = report.files[i];
    if (file.kernel_set.empty()) continue;
    Family& family = by_scope[file.where.scope][file.kernel_set];
    family.builds.insert(facts[i].architectures);
    family.example = &file;
  }
  std::vector<std::pair<compat::Assessment*, int>> excused;
  for (std::size_t i = 0; i < report.files.size(); ++i) {
    FileReport& file = report.files[i];
    if (file.kernel_set.empty()) continue;
    const Families& families = by_scope[file.where.scope];
    const int oldest_sm = *facts[i].architectures.begin();
    for (std::size_t target = 0; target < report.targets.size(); ++target) {
      const auto is_design = [&](const auto& family) {
        return shows_design(family.second, facts[i].architectures, target);
      };
      if (file.on_target[target].verdict == compat::Verdict::fails &&
          report.targets[target].sm < oldest_sm &&
          std::any_of(families.begin(), families.end(), is_design)) {
        excused.emplace_back(&file.on_target[target], oldest_sm);
      }
    }
  }
  for (const auto& [result, oldest_sm] : excused) *result = deliberate_gap(*result, oldest_sm);
}

}  // namespace fdtdk::check
