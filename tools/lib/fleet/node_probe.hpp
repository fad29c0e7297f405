#pragma once

// Asks a node for its GPUs and driver.

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "fleet/fleet.hpp"

namespace fdtdk::fleet {

struct Probe {
  bool ran = false;
  bool saw_all_gpus = false;  ///< Also those that the job was not given.
  FleetEntry node;            ///< Its GPUs and driver, as far as they showed.
  std::string problem;        ///< Free of node names and job ids, so that equal nodes group.

  bool is_complete() const { return !node.has_unknown_gpu() && !node.driver.empty(); }
};

/// The command to run on a node. It needs only /bin/sh there, and reads the kernel module's files
/// and nvidia-smi. Where that gives no compute capability, it runs `ptxcheck` if the node has it.
std::vector<std::string> probe_command(const std::string& ptxcheck);

Probe parse_probe(const compat::Tables& tables, std::string_view output);

/// With its host name. Throws an Error that says why if it has no GPU.
Probe probe_this_node(const compat::Tables& tables, std::chrono::seconds time_limit);

}  // namespace fdtdk::fleet
