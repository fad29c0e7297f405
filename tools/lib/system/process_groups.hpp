#pragma once

// The process groups of run_process, which a terminal's Ctrl-C does not reach by itself.

#include <sys/types.h>

#include <atomic>
#include <chrono>

namespace fdtdk::system {

/// A place in the list of groups that end when this process is told to.
class WatchedGroup {
 public:
  /// Waits for a free place, and never returns while a signal is ending this process.
  WatchedGroup();
  ~WatchedGroup();
  WatchedGroup(const WatchedGroup&) = delete;
  WatchedGroup& operator=(const WatchedGroup&) = delete;

  void watch(pid_t leader) { slot_->store(leader); }

 private:
  std::atomic<pid_t>* slot_ = nullptr;
};

/// Does not reap the child, so that its id cannot pass to another process.
bool has_ended(pid_t child);

/// Whether the child ended in that time.
bool wait_for_end(pid_t child, std::chrono::milliseconds patience);

}  // namespace fdtdk::system
