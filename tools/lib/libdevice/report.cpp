#include "libdevice/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "advice/installers.hpp"
#include "base/causes.hpp"
#include "base/text.hpp"
#include "libdevice/consumer.hpp"
#include "libdevice/installed.hpp"
#include "system/files.hpp"

namespace fdtdk::libdevice {
namespace {

using system::real_path;

std::unique_ptr<Consumer> make_consumer(const compat::Tables& tables, const Request& request,
                                        int sm) {
  if (request.consumer == "nvcc") return make_nvcc(tables, sm);
  if (request.consumer == "clang") return make_clang(tables, sm, request.llvm);
  if (request.consumer == "xla") return make_xla();
  if (request.consumer == "numba") return make_numba(tables);
  if (request.consumer == "triton") return make_triton(tables);
  if (request.consumer == "terra") return make_terra(tables, sm);
  return nullptr;
}

class Examiner {
 public:
  Examiner(const compat::Tables& tables, const Request& request)
      : tables_(tables),
        request_(request),
        sm_(request.gpu ? request.gpu->sm : 0),
        consumer_(make_consumer(tables, request, sm_)),
        clang_(consumer_ ? consumer_->clang_version() : std::nullopt) {}

  Report run() && {
    judge_llvm();
    consumer_ ? search_as_consumer() : search_for_anyone();
    if (!report_.path.empty()) report_.release = release_of(report_.path);
    if (clang_ && report_.release) {
      add(judge_toolkit(tables_, *clang_, *report_.release, request_.gpu));
    }
    std::stable_sort(report_.findings.begin(), report_.findings.end(),
                     [](const Finding& a, const Finding& b) { return a.severity > b.severity; });
    return std::move(report_);
  }

 private:
  void add(std::optional<Finding> finding) {
    if (finding) report_.findings.push_back(std::move(*finding));
  }

  void judge_llvm() {
    const bool is_clang = request_.consumer == "clang";
    if (const auto version = clang_ ? clang_ : request_.llvm) report_.llvm = {*version, is_clang};
    if (!request_.gpu) return;
    report_.llvm_needed = first_for(tables_, is_clang, *request_.gpu);
    if (report_.llvm) add(judge_gpu(tables_, *report_.llvm, *request_.gpu));
  }

  std::optional<Version> release_of(const std::string& file) const {
    if (const auto release = release_of_root(root_of(file))) return release;
    const std::vector<Version> by_size = releases_by_size(tables_, file);
    return by_size.size() == 1 ? std::optional(by_size[0]) : std::nullopt;
  }

  std::vector<Attempt> installed() const {
    return find_installed(tables_, machine::find_toolkits(), sm_);
  }

  std::vector<Attempt> in_scope() const {
    return request_.toolkit.empty() ? installed() : find_below(tables_, request_.toolkit, sm_);
  }

  void search_for_anyone() {
    for (Attempt& attempt : in_scope()) {
      report_.tried.push_back(std::move(attempt));
      if (report_.tried.back().succeeded()) break;
    }
    if (const Attempt* found = first_success(report_.tried)) report_.path = found->file;
    if (report_.tried.empty()) {
      add(Finding{
          cause::libdevice_missing,
          Severity::error,
          "no libdevice is installed: none is in a toolkit on PATH, in CUDA_HOME, in a conda "
          "or Python environment, or in the usual prefixes",
          {install_fix(), "name a toolkit that was not found, with --toolkit DIR"}});
    } else if (const Attempt& first = report_.tried.front(); !first.succeeded()) {
      Finding finding{cause::libdevice_missing,
                      report_.path.empty() ? Severity::error : Severity::warning,
                      first.place + " " + first.problem,
                      {install_fix()}};
      const std::vector<Attempt> others = report_.path.empty() ? installed() : report_.tried;
      if (const Attempt* other = first_success(others)) {
        finding.fixes.insert(finding.fixes.begin(), "use " + other->file);
      }
      add(finding);
    }
  }

  void search_as_consumer() {
    report_.consumer = consumer_->name();
    const Trail trail = consumer_->search(request_.toolkit);
    report_.tried = trail.attempts();
    const Attempt& last = report_.tried.back();
    if (!last.succeeded()) return report_failure(last, !trail.has_ended());
    report_.path = last.file;
    report_.setting = consumer_->setting_for(last.file).value_or("");
    if (request_.toolkit.empty()) return;
    const std::vector<Attempt> wanted = in_scope();
    const auto is_taken = [&](const Attempt& a) {
      return real_path(a.file) == real_path(last.file);
    };
    if (request_.consumer == "nvcc" || std::any_of(wanted.begin(), wanted.end(), is_taken)) return;
    add(Finding{cause::wrong_toolkit,
                Severity::warning,
                fmt::format("{} takes the libdevice of {} before that of {}", report_.consumer,
                            last.origin, request_.toolkit),
                {"remove that package, or install the release that you want in its place"}});
  }

  void report_failure(const Attempt& last, bool gave_up) {
    Finding finding{cause::libdevice_missing, Severity::error, report_.consumer, {}};
    finding.message += gave_up ? fmt::format(" finds no libdevice in the {} that it tries",
                                             counted(report_.tried.size(), "place"))
                               : fmt::format(" has no libdevice: {} {}", last.place, last.problem);
    report_.setting = best_setting(in_scope());
    if (report_.setting.empty() && !request_.toolkit.empty()) {
      report_.setting = best_setting(installed());
    }
    if (!report_.setting.empty()) {
      finding.fixes.push_back((request_.consumer == "clang" ? "pass " : "") + report_.setting);
    }
    finding.fixes.push_back(install_fix());
    add(finding);
  }

  // A clang is better served by a toolkit that it knows than by one that comes first.
  std::string best_setting(const std::vector<Attempt>& attempts) const {
    std::string best;
    std::optional<Severity> least_trouble;
    for (const Attempt& attempt : attempts) {
      const auto setting =
          attempt.succeeded() ? consumer_->setting_for(attempt.file) : std::nullopt;
      if (!setting) continue;
      const auto trouble = trouble_with(attempt.file);
      if (!best.empty() && trouble >= least_trouble) continue;
      best = *setting;
      least_trouble = trouble;
    }
    return best;
  }

  std::optional<Severity> trouble_with(const std::string& file) const {
    if (root_of(file).empty()) return Severity::info;  // it takes a link to give it the right shape
    const auto release = clang_ ? release_of(file) : std::nullopt;
    const auto finding =
        release ? judge_toolkit(tables_, *clang_, *release, request_.gpu) : std::nullopt;
    return finding ? std::optional(finding->severity) : std::nullopt;
  }

  std::string install_fix() const {
    // A toolkit that has lost its file is best fixed with its own release.
    const auto own = report_.tried.empty() || clang_
                         ? std::nullopt
                         : release_of_root(root_of(report_.tried.front().place));
    const Version release = own.value_or(toolkit_for(tables_, clang_, request_.gpu));
    return "install one: " + (consumer_ ? consumer_->how_to_install(release)
                                        : advice::install_toolkit_command(tables_, release));
  }

  const compat::Tables& tables_;
  const Request& request_;
  int sm_;
  std::unique_ptr<Consumer> consumer_;
  std::optional<Version> clang_;
  Report report_;
};

}  // namespace

std::vector<std::string> consumer_names() {
  return {"nvcc", "clang", "xla", "numba", "triton", "terra"};
}

Report examine(const compat::Tables& tables, const Request& request) {
  return Examiner(tables, request).run();
}

}  // namespace fdtdk::libdevice
