#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "fleet/node_probe.hpp"
#include "fleet/slurm/sinfo.hpp"

namespace fdtdk::fleet {

/// Values of Probe::problem for which there is a remedy.
namespace problem {
inline constexpr const char* allocated = "allocated";
inline constexpr const char* busy = "busy";
inline constexpr const char* no_answer = "no answer in time";
inline constexpr const char* hung = "the probe did not finish in time";
inline constexpr const char* of_srun = "srun: ";  ///< Its complaint follows.
}  // namespace problem

struct SlurmOptions {
  std::string partitions;  ///< With commas between them, or empty for all.
  std::vector<std::string> srun_options;
  std::chrono::seconds time_limit{60};  ///< For each node.
  unsigned jobs = 16;
  bool wait_for_full_nodes = false;
  std::string ptxcheck;  ///< This program's path, which the nodes may not have.
};

struct ProbedNode {
  SlurmNode slurm;
  Probe probe;
};

/// Called several times a second, on the caller's thread, with the nodes done and those to try.
using ProgressReport = std::function<void(std::size_t done, std::size_t total)>;

/// Every GPU node, probed or with the reason why not. A signal that ends the process cancels the
/// jobs first, provided that no program was run before this.
std::vector<ProbedNode> probe_slurm(const compat::Tables& tables, const SlurmOptions& options,
                                    const ProgressReport& report);

/// Why a job could not start on a node in this state, or empty if one may.
std::string obstacle_of_state(std::string_view state);

}  // namespace fdtdk::fleet
