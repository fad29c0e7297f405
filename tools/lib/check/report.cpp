#include "check/report.hpp"

#include <algorithm>
#include <map>

#include "base/causes.hpp"
#include "base/cuda_error.hpp"
#include "base/exit_status.hpp"

namespace fdtdk::check {
namespace {

using compat::Assessment;
using compat::Verdict;

void use_best(const std::vector<FileReport*>& group, std::size_t target) {
  const auto rank = [&](const FileReport* file) {
    const Assessment& result = file->on_target[target];
    return std::make_pair(weight_of_status(status_of(result, false)), result.verdict);
  };
  const FileReport* best = *std::min_element(
      group.begin(), group.end(), [&](const auto* a, const auto* b) { return rank(a) < rank(b); });
  for (FileReport* file : group) {
    if (rank(file).first == rank(best).first) continue;
    Assessment& result = file->on_target[target];
    const std::string reason =
        result.findings.empty() ? "" : " (" + result.findings[0].message + ")";
    result = best->on_target[target];
    result.findings.insert(
        result.findings.begin(),
        {cause::alternative_used,
         Severity::info,
         "the verdict is that of " + best->where.str() +
             ", which has the same kernels; this file is not for this target" + reason,
         {}});
  }
}

void excuse(FileReport& library, const FileReport& user, std::size_t target, int sm) {
  Assessment& result = library.on_target[target];
  const bool lacks_only_code = result.cuda_error == cuda_error::no_binary_for_gpu ||
                               result.cuda_error == cuda_error::unsupported_ptx_version;
  if (result.runs() || !lacks_only_code || !user.on_target[target].runs() ||
      !library.coverage.is_kept_for_newer_gpus(sm, user.coverage)) {
    return;
  }
  const Finding finding{
      cause::for_newer_gpus,
      Severity::warning,
      "its kernels need compute capability " + compute_capability(library.coverage.oldest_sm) +
          "; it looks like an optional part of " + user.soname + ", which runs here",
      {}};
  result = {Verdict::partial, cuda_error::no_binary_for_gpu, true, {finding}, {}, std::nullopt};
}

}  // namespace

void apply_alternatives(CheckReport& report) {
  std::map<std::pair<std::string, std::string>, std::vector<FileReport*>> groups;
  for (FileReport& file : report.files) {
    if (!file.kernel_set.empty()) groups[{file.where.scope, file.kernel_set}].push_back(&file);
  }
  for (const auto& group : groups) {
    for (std::size_t target = 0; target < report.targets.size(); ++target)
      use_best(group.second, target);
  }
}

void excuse_libraries_for_newer_gpus(CheckReport& report) {
  std::multimap<std::string, FileReport*> libraries;
  for (FileReport& file : report.files) {
    if (file.soname.empty()) continue;
    libraries.emplace(file.soname, &file);
    // A wheel renames the libraries that it bundles.
    const std::string& path =
        file.where.members.empty() ? file.where.file : file.where.members.back();
    libraries.emplace(path.substr(path.rfind('/') + 1), &file);
  }
  for (const auto& user : libraries) {
    for (const std::string& name : user.second->needed) {
      for (auto [library, end] = libraries.equal_range(name); library != end; ++library) {
        for (std::size_t target = 0; target < report.targets.size(); ++target) {
          excuse(*library->second, *user.second, target, report.targets[target].sm);
        }
      }
    }
  }
}

int status_of(const Assessment& result, bool strict) {
  switch (result.verdict) {
    case Verdict::unreadable:
      return exit_status::bad_input;
    case Verdict::fails:
      return exit_status::fails;
    case Verdict::partial:
      return result.deliberate && !strict ? exit_status::success : exit_status::fails;
    case Verdict::unknown:
      return exit_status::unknown;
    default:
      return exit_status::success;
  }
}

int weight_of_status(int status) {
  constexpr int weights[] = {0, 2, 3, 1};
  return weights[status];
}

int status_of(const CheckReport& report) {
  int status = exit_status::success;
  bool judged_any = false;
  for (const FileReport& file : report.files) {
    for (const Assessment& result : file.on_target) {
      judged_any = judged_any || result.verdict != Verdict::no_device_code;
      const int own = status_of(result, report.strict);
      if (weight_of_status(own) > weight_of_status(status)) status = own;
    }
  }
  return judged_any ? status : exit_status::unknown;
}

}  // namespace fdtdk::check
