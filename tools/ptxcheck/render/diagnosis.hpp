#pragma once

// The output of doctor and libdevice.

#include <algorithm>
#include <vector>

#include "base/exit_status.hpp"
#include "doctor/facts.hpp"
#include "libdevice/report.hpp"

namespace fdtdk::cli {

void print_libdevice_text(const compat::Tables& tables, const libdevice::Request& request,
                          const libdevice::Report& report);
/// The findings go to stderr.
void print_libdevice_path(const libdevice::Report& report);
void print_libdevice_json(const libdevice::Report& report);

void print_doctor_text(const compat::Tables& tables, const doctor::Facts& facts,
                       const std::vector<Finding>& findings);
void print_doctor_markdown(const compat::Tables& tables, const doctor::Facts& facts,
                           const std::vector<Finding>& findings);
void print_doctor_json(const compat::Tables& tables, const doctor::Facts& facts,
                       const std::vector<Finding>& findings);

inline int status_of_findings(const std::vector<Finding>& findings) {
  const auto is_error = [](const Finding& finding) { return finding.severity == Severity::error; };
  return std::any_of(findings.begin(), findings.end(), is_error) ? exit_status::fails
                                                                 : exit_status::success;
}

}  // namespace fdtdk::cli
