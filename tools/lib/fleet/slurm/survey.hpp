#pragma once

// Makes a fleet of probes, an earlier fleet and Slurm's configuration. It runs nothing.

#include <fdtdk/error.hpp>
#include <string>
#include <vector>

#include "fleet/fleet.hpp"
#include "fleet/slurm/slurm_probe.hpp"

namespace fdtdk::fleet {

struct Survey {
  Fleet fleet;
  std::vector<Finding> findings;
};

struct Fallbacks {
  Fleet earlier;
  std::string driver;  ///< For nodes whose driver is not known otherwise. May be empty.
};

/// Each node gets the first of: its probe, its earlier entry, its GRES, and unknown. Nodes that
/// only the earlier fleet has are kept.
Survey make_survey(const compat::Tables& tables, const std::vector<ProbedNode>& nodes,
                   const Fallbacks& fallbacks, const std::string& today);

/// Warnings of nodes whose GPUs or driver are unknown.
std::vector<Finding> find_gaps(const Fleet& fleet);

}  // namespace fdtdk::fleet
