#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/file_descriptor.hpp"

namespace fdtdk::binary {

/// Bytes that any thread can read at any offset. Files are read and not mapped, so that
/// memory stays small and a file that shrinks meanwhile gives an error instead of SIGBUS.
class Source {
 public:
  virtual ~Source() = default;
  virtual std::uint64_t size() const = 0;
  /// The range must lie within size().
  virtual void read(std::uint64_t offset, std::size_t length, char* into) const = 0;
};

std::shared_ptr<const Source> borrow_bytes(std::string_view bytes);
std::shared_ptr<const Source> own_bytes(std::string bytes);

/// A regular file. Throws an Error that gives the system's reason.
std::shared_ptr<const Source> open_file(const std::string& path);

std::shared_ptr<const Source> adopt_file(FileDescriptor file, std::uint64_t size);

/// Throws "<action>: <what errno says>".
[[noreturn]] void fail_with_errno(const std::string& action);

}  // namespace fdtdk::binary
