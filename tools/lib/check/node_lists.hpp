#pragma once

#include "check/report.hpp"
#include "fleet/hostlist.hpp"

namespace fdtdk::check {

/// A fleet's nodes by their worst result, over all files and all of a node's GPUs. A file that is
/// unreadable or has no device code says nothing of any node.
struct NodeLists {
  fleet::Hosts runs, unknown, fails;
  fleet::Hosts assumed;       ///< Those of `runs` whose GPUs were taken from GRES.
  bool misses_nodes = false;  ///< It does not run on some that have no name.

  /// For sbatch --exclude: wherever it is not known to run.
  std::string exclude() const;
  std::size_t size() const { return runs.size() + unknown.size() + fails.size(); }
};

NodeLists list_nodes(const CheckReport& report);

}  // namespace fdtdk::check
