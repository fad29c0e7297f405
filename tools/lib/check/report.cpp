#include "check/report.hpp"

#include <algorithm>

#include "base/exit_status.hpp"

namespace fdtdk::check {

using compat::Assessment;
using compat::Verdict;

const char* to_string(Part part) {
  constexpr const char* names[] = {"main", "extra", "data"};
  return names[static_cast<int>(part)];
}

int FileReport::status(std::size_t target) const {
  if (part == Part::data || waivers.count(target) > 0) return exit_status::success;
  const int own = status_of(on_target[target], strict);
  return part == Part::extra && !strict ? exit_status::success : own;
}

bool FileReport::is_judged(std::size_t target) const {
  const Verdict verdict = on_target[target].verdict;
  return part == Part::main && verdict != Verdict::no_device_code && verdict != Verdict::unreadable;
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

int worse_status(int a, int b) {
  return weight_of_status(a) > weight_of_status(b) ? a : b;
}

int status_of(const CheckReport& report, std::size_t target) {
  int status = exit_status::success;
  bool judged_any = false;
  for (const FileReport& file : report.files) {
    judged_any = judged_any || file.is_judged(target);
    status = worse_status(status, file.status(target));
  }
  return judged_any ? status : worse_status(status, exit_status::unknown);
}

int status_of(const CheckReport& report) {
  int status = exit_status::success;
  for (std::size_t target = 0; target < report.targets.size(); ++target) {
    status = worse_status(status, status_of(report, target));
  }
  return status;
}

void combine(Assessment& result, const Assessment& other) {
  const int own = weight_of_status(status_of(result, false));
  const int others = weight_of_status(status_of(other, false));
  // Among failures, the loader's and the compiler's come before the driver sees any kernel.
  const bool decides = others > own || (others == own && other.verdict == Verdict::fails) ||
                       result.verdict == Verdict::no_device_code;
  result.findings.insert(decides ? result.findings.begin() : result.findings.end(),
                         other.findings.begin(), other.findings.end());
  if (!decides) return;
  const bool another_driver_cures_both = other.oldest_driver && (own == 0 || result.oldest_driver);
  result.oldest_driver = another_driver_cures_both
                             ? std::max(result.oldest_driver, other.oldest_driver)
                             : std::nullopt;
  result.verdict = other.verdict;
  result.cuda_error = other.cuda_error;
  result.deliberate = false;
}

}  // namespace fdtdk::check
