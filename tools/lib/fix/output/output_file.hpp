#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "binary/write/patch.hpp"

namespace fdtdk::fix {

/// A new file in a scratch folder. Errors call it `name`, since its path means nothing to anyone.
class OutputFile {
 public:
  OutputFile(const std::string& path, std::string name);

  void append(std::string_view bytes);
  void write(const binary::Patches& patches);

  /// Takes the permissions of `original` and, where allowed, its owner.
  void take_permissions(const struct stat& original);
  void take_times(const struct stat& original);
  /// Waits until the bytes are on the disk.
  void sync();
  /// NFS reports a full disk only here.
  void close();

 private:
  std::string name_;
  FileDescriptor file_;
  std::uint64_t position_ = 0;
};

}  // namespace fdtdk::fix
