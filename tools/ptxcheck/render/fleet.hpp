#pragma once

#include <chrono>
#include <string>

#include "fleet/slurm/survey.hpp"

namespace fdtdk::cli {

struct FleetReport {
  fleet::Survey survey;
  std::string path;    ///< Empty if the fleet goes to standard output.
  std::string backup;  ///< Where the earlier file went, if it had to be kept.
};

/// A summary if the fleet was saved; else the fleet itself, with the findings on standard error.
void print_fleet_text(const FleetReport& report);

/// The fleet with its findings, which is still a fleet file.
void print_fleet_json(const FleetReport& report);

/// Follows the probes on standard error: in one line on a terminal, and a line at times elsewhere.
class ProbeProgress {
 public:
  void operator()(std::size_t done, std::size_t total);

 private:
  std::chrono::steady_clock::time_point next_line_ = {};
};

}  // namespace fdtdk::cli
