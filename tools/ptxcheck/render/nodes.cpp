#include "render/nodes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace fdtdk::cli {
namespace {

// Brackets stay bare, as in Slurm's own output: a script can take the line as it is.
std::string as_shell_word(const std::string& hostlist) {
  std::string plain = hostlist;
  std::replace_if(plain.begin(), plain.end(), [](char c) { return c == '[' || c == ']'; }, '_');
  return shell_quote(plain) == plain ? hostlist : shell_quote(hostlist);
}

}  // namespace

void print_node_lists(Terminal& out, const check::NodeLists& nodes) {
  if (nodes.size() == 0) return;
  const auto print = [&](const char* lead, const fleet::Hosts& hosts, Colour colour) {
    if (hosts.empty()) return;
    out.put(fmt::format("{} {} of {}", lead, hosts.size(), counted(nodes.size(), "node")), colour);
    out.line(": " + fleet::brief_hostlist(hosts));
  };
  out.line();
  print("Runs on", nodes.runs, Colour::green);
  if (!nodes.assumed.empty()) {
    out.line("  by GRES, without a probe: " + fleet::brief_hostlist(nodes.assumed));
  }
  print("Fails on", nodes.fails, Colour::red);
  print("Unknown on", nodes.unknown, Colour::yellow);
  if (nodes.misses_nodes) out.line("The fleet has no names for some nodes where it may not run.");
  if (nodes.runs.size() == nodes.size()) return;
  out.line(nodes.runs.empty() ? "No node is left for sbatch:" : "To keep off these, give sbatch:");
  out.line("--exclude=" + as_shell_word(nodes.exclude()));
}

}  // namespace fdtdk::cli
