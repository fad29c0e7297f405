#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

namespace fdtdk::system {

/// A file that appears whole or not at all. It is written beside `path` and renamed over it by
/// commit(); without that call, `path` stays as it was and the temporary is removed.
///
/// A killed process leaves nothing, as the temporary has no name until it is whole. Where the file
/// system needs one, the next write into that folder removes what was left.
///
/// A file that is replaced keeps its permissions and, where allowed, its owner. A symbolic link is
/// written through, a read-only file is refused, and a device or pipe is written directly.
/// Every failure throws an Error that names `path` and the reason.
class AtomicFile {
 public:
  /// `mode` is for a file that does not exist yet, before the umask.
  explicit AtomicFile(std::string path, mode_t mode = 0666);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  void commit();

  /// For libraries that write by themselves. Do not close it.
  int descriptor() const { return descriptor_; }

 private:
  bool create_unnamed(mode_t mode);
  void create_named(mode_t mode);
  [[noreturn]] void refuse(int error) const;

  std::string path_;
  std::string destination_;  ///< `path_` with its links followed. Empty for a device or pipe.
  std::string temporary_;    ///< Empty while the file has no name.
  int descriptor_ = -1;
};

void write_file_atomically(const std::string& path, std::string_view bytes, mode_t mode = 0666);

}  // namespace fdtdk::system
