#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace fdtdk::fleet {

struct SlurmNode {
  std::string name;
  std::string state;                    ///< As "mixed" or "idle~".
  std::vector<std::string> partitions;  ///< Those that are up, the default first.
  std::vector<std::string> gpu_types;
  int memory = 0;  ///< In MiB.
};

/// The GPU nodes in what sinfo printed: those with a gpu resource or, where Slurm manages none,
/// all. `partitions` is a list with commas, or empty for all. Throws if one does not exist.
std::vector<SlurmNode> parse_sinfo(std::string_view output, std::string_view partitions);

std::vector<SlurmNode> list_gpu_nodes(const std::string& partitions,
                                      std::chrono::seconds time_limit);

/// What one of Slurm's programs complained of, without its "srun: error: ".
std::string complaint_in(std::string_view errors);

}  // namespace fdtdk::fleet
