#include "check/node_lists.hpp"

#include <algorithm>
#include <map>

#include "base/exit_status.hpp"

namespace fdtdk::check {
namespace {

// For each target. Empty if no file was judged.
std::vector<int> worst_statuses(const CheckReport& report) {
  std::vector<int> statuses(report.targets.size(), exit_status::unknown);
  bool judged_any = false;
  for (std::size_t i = 0; i < statuses.size(); ++i) {
    int worst = exit_status::success;
    for (const FileReport& file : report.files) {
      if (file.status(i) != exit_status::bad_input) worst = worse_status(worst, file.status(i));
    }
    if (std::none_of(report.files.begin(), report.files.end(),
                     [&](const FileReport& file) { return file.is_judged(i); }))
      continue;
    statuses[i] = worst;
    judged_any = true;
  }
  if (!judged_any) statuses.clear();
  return statuses;
}

}  // namespace

std::string NodeLists::exclude() const {
  fleet::Hosts hosts = fails;
  hosts.insert(hosts.end(), unknown.begin(), unknown.end());
  return fleet::to_hostlist(std::move(hosts));
}

NodeLists list_nodes(const CheckReport& report) {
  struct Node {
    int status = exit_status::success;
    bool assumed = false;
  };
  NodeLists lists;
  std::map<std::string_view, Node> nodes;
  const std::vector<int> statuses = worst_statuses(report);
  for (std::size_t i = 0; i < statuses.size(); ++i) {
    const compat::Target& target = report.targets[i];
    const int status = statuses[i];
    if (target.hosts.empty() && status != exit_status::success) lists.misses_nodes = true;
    for (const std::string& host : target.hosts) {
      Node& node = nodes[host];
      node = {worse_status(node.status, status), node.assumed || target.assumed};
    }
  }
  for (const auto& [host, node] : nodes) {
    const bool runs = node.status == exit_status::success;
    fleet::Hosts& others = node.status == exit_status::fails ? lists.fails : lists.unknown;
    (runs ? lists.runs : others).emplace_back(host);
    if (runs && node.assumed) lists.assumed.emplace_back(host);
  }
  return lists;
}

}  // namespace fdtdk::check
