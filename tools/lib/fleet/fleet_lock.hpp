#pragma once

#include <csignal>
#include <string>

namespace fdtdk::fleet {

/// Makes the nodes that update one fleet file take turns. The lock is the file FILE.lock, since
/// cluster file systems may keep flock to one node. Signals that would leave it behind wait for
/// its end, so hold it only to read and write the file.
class FleetLock {
 public:
  /// Waits while the lock changes hands, and throws if one holder keeps it. A device or a pipe
  /// needs none.
  explicit FleetLock(const std::string& path);
  FleetLock(const FleetLock&) = delete;
  FleetLock& operator=(const FleetLock&) = delete;
  ~FleetLock();

 private:
  bool try_lock(const std::string& path);

  std::string lock_;
  sigset_t earlier_mask_ = {};
};

}  // namespace fdtdk::fleet
