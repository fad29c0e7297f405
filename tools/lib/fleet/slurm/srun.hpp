#pragma once

// The jobs that carry probes to nodes.

#include <chrono>
#include <string>
#include <vector>

#include "fleet/slurm/sinfo.hpp"
#include "system/process.hpp"

namespace fdtdk::fleet {

struct JobRequest {
  const SlurmNode& node;
  std::string partition;
  bool with_gpu = false;
  std::chrono::seconds time_limit;  ///< For waiting and running together.
};

class Srun {
 public:
  /// Throws if one of the user's `options` would send the jobs elsewhere.
  explicit Srun(std::vector<std::string> options);

  /// Whether an option of the user's begins so.
  bool has_option(std::initializer_list<const char*> starts) const;
  bool asks_for_gpu() const { return has_option({"--gres", "--gpus", "-G", "--tres-per-task"}); }

  system::ProcessResult run(const JobRequest& request,
                            const std::vector<std::string>& command) const;

  /// An srun that is killed leaves its job in the queue. This ends every job that `run` began.
  void cancel_jobs() const;

 private:
  std::vector<std::string> options_;
  std::string job_name_;
};

}  // namespace fdtdk::fleet
