#pragma once

// Runs other programs, without a shell. Any number of threads may do so at once.
//
// Each program gets a process group of its own, which ends with it. The first run also handles
// SIGINT, SIGTERM, SIGHUP and SIGQUIT: the groups are ended, and then the signal does what it did
// before. So install a handler of your own before the first run, or call the one that it replaces.

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace fdtdk::system {

struct ProcessOptions {
  /// Then the group gets SIGTERM, so that srun can cancel its job, and SIGKILL a second later.
  std::chrono::milliseconds time_limit = std::chrono::seconds(60);
  /// Changes to this process's environment. An absent value unsets the variable.
  std::map<std::string, std::optional<std::string>> environment;
  std::string folder;                   ///< Where it runs, if not here.
  std::size_t output_limit = 64 << 20;  ///< Of each stream. The rest is read and dropped.
};

struct ProcessResult {
  enum class End { exited, signalled, timed_out, not_started };

  End end = End::not_started;
  int code = 0;  ///< The exit status, the signal, or the errno that kept it from starting.
  std::string out, err;

  bool succeeded() const { return end == End::exited && code == 0; }
  /// Completes "PROGRAM ...": "exited with status 2", "did not finish in time".
  std::string describe_end() const;
};

/// `command` is the program, as find_program takes it, and its arguments. Its input is empty.
/// Returns soon after the time limit even if the program is stuck in the kernel and cannot die.
ProcessResult run_process(const std::vector<std::string>& command,
                          const ProcessOptions& options = {});

/// The same for a function that may hang or crash, in a copy of this process. Call it only while
/// there is no other thread. What the function writes to the descriptors 1 and 2 is captured.
ProcessResult run_in_child(const std::function<void()>& work, std::chrono::milliseconds time_limit);

/// The absolute path of a program: `name` itself if it has a slash, else the first on PATH.
std::optional<std::string> find_program(const std::string& name);

}  // namespace fdtdk::system
