#include "fleet/slurm/sinfo.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/causes.hpp"
#include "base/text.hpp"
#include "fleet/slurm/gres.hpp"
#include "system/process.hpp"

namespace fdtdk::fleet {
namespace {

// Not --json, whose keys change between releases and which many builds lack.
constexpr const char* row_format = "--format=%N|%P|%a|%T|%m|%G";

// One node in one partition.
struct Row {
  SlurmNode node;
  std::string partition;
  bool is_default = false;
  bool is_up = false;
};

std::vector<Row> rows_of(std::string_view output) {
  std::vector<Row> rows;
  for (const std::string_view line : split(output, '\n')) {
    const auto fields = split(trim(line), '|');
    if (fields.size() != 6 || fields[0].empty()) continue;
    Row& row = rows.emplace_back();
    row.is_default = ends_with(fields[1], "*");
    row.partition = fields[1].substr(0, fields[1].size() - (row.is_default ? 1 : 0));
    row.is_up = fields[2] == "up";
    row.node = {std::string(fields[0]),
                std::string(fields[3]),
                {},
                gpu_types_in(fields[5]),
                parse_count(fields[4]).value_or(0)};
  }
  return rows;
}

void keep_gpu_nodes(std::vector<Row>& rows) {
  const auto lacks_gpus = [](const Row& row) { return row.node.gpu_types.empty(); };
  if (std::all_of(rows.begin(), rows.end(), lacks_gpus)) return;
  rows.erase(std::remove_if(rows.begin(), rows.end(), lacks_gpus), rows.end());
}

std::vector<Row> rows_in(const std::vector<Row>& all, std::string_view partition) {
  std::vector<Row> rows;
  std::set<std::string> others;
  for (const Row& row : all) {
    if (row.partition == partition) rows.push_back(row);
    others.insert(row.partition);
  }
  if (rows.empty()) {
    fail(cause::invalid_argument, fmt::format("Slurm has no nodes in a partition '{}'", partition),
         {"give one of: " + join({others.begin(), others.end()}, ", ")});
  }
  keep_gpu_nodes(rows);
  return rows;
}

std::vector<SlurmNode> nodes_of(const std::vector<Row>& rows) {
  std::vector<SlurmNode> nodes;
  std::map<std::string, std::size_t> index;
  for (const Row& row : rows) {
    const auto [place, is_new] = index.try_emplace(row.node.name, nodes.size());
    if (is_new) nodes.push_back(row.node);
    auto& partitions = nodes[place->second].partitions;
    if (!row.is_up) continue;
    partitions.insert(row.is_default ? partitions.begin() : partitions.end(), row.partition);
  }
  return nodes;
}

}  // namespace

std::vector<SlurmNode> parse_sinfo(std::string_view output, std::string_view partitions) {
  std::vector<Row> all = rows_of(output);
  if (all.empty()) fail(cause::probe_failed, "sinfo lists no nodes");
  if (partitions.empty()) {
    keep_gpu_nodes(all);
    return nodes_of(all);
  }
  std::vector<Row> chosen;
  for (const std::string_view partition : split(partitions, ',')) {
    for (Row& row : rows_in(all, trim(partition))) chosen.push_back(std::move(row));
  }
  return nodes_of(chosen);
}

std::vector<SlurmNode> list_gpu_nodes(const std::string& partitions,
                                      std::chrono::seconds time_limit) {
  if (!system::find_program("sinfo")) {
    fail(cause::probe_failed, "sinfo is not on PATH",
         {"run this on the cluster's login node, after module load slurm if it has one",
          "without Slurm, convert the output of nvidia-smi: ptxcheck fleet --from FILE"});
  }
  std::vector<std::string> command = {"sinfo", "--noheader", "--Node", row_format};
  if (!partitions.empty()) command.emplace_back("--all");  // the one named may be hidden
  system::ProcessOptions options;
  options.time_limit = time_limit;
  options.environment = {{"SINFO_PARTITION", std::nullopt}, {"SINFO_FORMAT", std::nullopt}};
  const system::ProcessResult result = system::run_process(command, options);
  if (!result.succeeded()) {
    const std::string complaint = complaint_in(result.err);
    fail(cause::probe_failed,
         "sinfo " + result.describe_end() + (complaint.empty() ? "" : ": " + complaint));
  }
  return parse_sinfo(result.out, partitions);
}

std::string complaint_in(std::string_view errors) {
  std::vector<std::string> complaints;
  for (std::string_view line : split(errors, '\n')) {
    const bool is_routine = contains(line, "queued and waiting") ||
                            contains(line, "has been allocated") || contains(line, "--help");
    if (starts_with(line, "/") && contains(line, ": ")) line.remove_prefix(line.find(": ") + 2);
    for (const std::string_view lead : {"srun: ", "sinfo: ", "slurmstepd: ", "error: ", "fatal: ",
                                        "Unable to allocate resources: "}) {
      if (starts_with(line, lead)) line.remove_prefix(lead.size());
    }
    if (!is_routine && !trim(line).empty()) complaints.emplace_back(trim(line));
  }
  // A site's own explanation comes just before Slurm's general one.
  if (complaints.size() > 2) complaints.erase(complaints.begin(), complaints.end() - 2);
  return join(complaints, "; ").substr(0, 300);
}

}  // namespace fdtdk::fleet
