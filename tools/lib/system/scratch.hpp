#pragma once

#include <sys/types.h>

#include <string>

#include "base/file_descriptor.hpp"

namespace fdtdk::system {

/// A hidden folder for work in progress, which goes away even if this process is killed: a second
/// process waits for our end, and then removes it. Make one before any thread is started.
class Scratch {
 public:
  explicit Scratch(const std::string& parent);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::string& path() const { return path_; }

 private:
  void start_sweeper();

  std::string path_;
  pid_t sweeper_ = -1;
  FileDescriptor lifeline_;
};

/// TMPDIR, or else /tmp.
std::string temporary_folder();

/// Returns its absolute path.
std::string make_unique_folder(const std::string& parent, const std::string& prefix);

/// With all that it holds, read-only folders too, as far as it can.
void remove_folder(const std::string& path);

}  // namespace fdtdk::system
