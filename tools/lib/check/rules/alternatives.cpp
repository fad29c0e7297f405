#include "check/rules/alternatives.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "base/causes.hpp"
#include "base/text.hpp"
#include "check/rules/parts.hpp"

namespace fdtdk::check {
namespace {

using Group = std::vector<std::size_t>;
using Hashes = std::vector<std::size_t>;

// Such as sm_80, compute90a, cuda12.4 or 75.
bool names_a_build(std::string_view folder) {
  const std::size_t digits = folder.find_first_of("0123456789");
  if (digits == std::string_view::npos || folder.size() - digits > 5) return false;
  std::string stem = to_lower(folder.substr(0, digits));
  if (ends_with(stem, "_") || ends_with(stem, "-")) stem.pop_back();
  return stem == "sm" || stem == "compute" || stem == "arch" || stem == "cc" || stem == "cu" ||
         stem == "cuda" || (stem.empty() && folder.size() <= 3);
}

/// A file's folder, less the parts that only tell its builds apart.
std::string folder_of_choices(const scan::Location& where) {
  std::string folder = where.archive() + "\n";
  const auto parts = split(where.path(), '/');
  for (std::size_t i = 0; i + 1 < parts.size(); ++i) {
    if (!names_a_build(parts[i])) folder.append(parts[i]).push_back('/');
  }
  return folder;
}

bool overlap(const Hashes& a, const Hashes& b, std::size_t percent) {
  Hashes shared;
  std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(shared));
  return 100 * shared.size() >= percent * std::max(a.size(), b.size());
}

bool are_builds_of_one_library(const Survey& survey, std::size_t a, std::size_t b) {
  const FileFacts& first = survey.facts[a];
  const FileFacts& second = survey.facts[b];
  // The loader has no choice about a library that is linked.
  if (first.is_linked != second.is_linked || first.is_linked_by_smaller ||
      second.is_linked_by_smaller || first.format != second.format)
    return false;
  const scan::Location& here = survey.apart.files[a].where;
  const scan::Location& there = survey.apart.files[b].where;
  if (here.name() == there.name() && folder_of_choices(here) == folder_of_choices(there))
    return true;
  constexpr std::size_t exports_of_an_interface = 16;
  const bool share_interface = first.object && second.object &&
                               first.object->exports.size() >= exports_of_an_interface &&
                               overlap(first.object->exports, second.object->exports, 90);
  if (first.kernels.empty() || second.kernels.empty()) return share_interface;
  // Some names hold the version of CUB, or a hash of the build.
  return overlap(first.kernels, second.kernels, share_interface ? 50 : 90);
}

void add_library(const Survey& survey, std::size_t file, std::vector<Group>& groups) {
  // Builds of one library lie side by side, and a package may have thousands of others.
  constexpr std::size_t most_compared = 64;
  for (std::size_t i = groups.size() - std::min(groups.size(), most_compared); i < groups.size();
       ++i) {
    if (are_builds_of_one_library(survey, groups[i].front(), file))
      return groups[i].push_back(file);
  }
  groups.push_back({file});
}

void use_best(std::vector<FileReport>& files, const Group& group, std::size_t target) {
  const auto rank = [&](std::size_t file) {
    const compat::Assessment& result = files[file].on_target[target];
    return std::make_pair(weight_of_status(status_of(result, false)), result.verdict);
  };
  const std::size_t best = *std::min_element(
      group.begin(), group.end(), [&](std::size_t a, std::size_t b) { return rank(a) < rank(b); });
  for (const std::size_t file : group) {
    if (rank(file).first == rank(best).first) continue;
    compat::Assessment& result = files[file].on_target[target];
    const std::string reason =
        result.findings.empty() ? "" : " (" + result.findings[0].message + ")";
    result = files[best].on_target[target];
    result.findings.insert(
        result.findings.begin(),
        {cause::alternative_used,
         Severity::info,
         "the verdict is that of " + files[best].where.str() +
             ", which has the same kernels; this file is not for this target" + reason,
         {}});
  }
}

// A folder that has the same kernels for several GPUs is one whose files are picked by GPU.
void excuse_loose_files_for_newer_gpus(Survey& survey, const std::map<Hashes, Group>& folder,
                                       std::size_t target) {
  constexpr std::size_t builds_of_a_design = 3;  // two may be an old one and a new one
  std::set<std::set<int>> designed;
  for (const auto& [kernels, group] : folder) {
    std::set<std::set<int>> builds;
    for (const std::size_t file : group) builds.insert(survey.facts[file].coverage.architectures);
    if (builds.size() >= builds_of_a_design &&
        survey.apart.files[group[0]].on_target[target].runs())
      designed.merge(builds);
  }
  for (const auto& [kernels, group] : folder) {
    for (const std::size_t file : group) {
      compat::Assessment& result = survey.apart.files[file].on_target[target];
      const std::set<int>& build = survey.facts[file].coverage.architectures;
      if (result.verdict == compat::Verdict::fails && designed.count(build) > 0 &&
          survey.apart.targets[target].sm < *build.begin()) {
        result = as_deliberate_gap(
            result,
            "is for newer GPUs, among files that are picked by GPU, of which others run here");
      }
    }
  }
}

}  // namespace

void apply_alternatives(Survey& survey) {
  std::map<std::string, std::map<Hashes, Group>> loose;
  std::map<std::size_t, std::vector<Group>> libraries;
  for (std::size_t i = 0; i < survey.facts.size(); ++i) {
    const FileReport& file = survey.apart.files[i];
    const FileFacts& facts = survey.facts[i];
    if (file.part != Part::main || facts.coverage.modules == 0) continue;
    if (is_loose(facts.format) && !facts.kernels.empty()) {
      loose[folder_of_choices(file.where)][facts.kernels].push_back(i);
    } else if (file.package && facts.is_host_file() &&
               !(facts.object && facts.object->is_program)) {
      add_library(survey, i, libraries[*file.package]);
    }
  }
  for (std::size_t target = 0; target < survey.apart.targets.size(); ++target) {
    for (const auto& [package, groups] : libraries) {
      for (const Group& group : groups) use_best(survey.apart.files, group, target);
    }
    for (const auto& [name, folder] : loose) {
      for (const auto& [kernels, group] : folder) use_best(survey.apart.files, group, target);
      excuse_loose_files_for_newer_gpus(survey, folder, target);
    }
  }
}

}  // namespace fdtdk::check
