#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "binary/region.hpp"

namespace fdtdk::scan {

/// Turns a stream into a region. Much data goes to a temporary file that has no name, so nothing
/// is left behind, whatever ends the process.
class Spool {
 public:
  static constexpr std::size_t usual_memory = 8 << 20;

  explicit Spool(std::size_t memory_limit = usual_memory) : memory_limit_(memory_limit) {}

  void append(std::string_view bytes);
  std::uint64_t size() const { return size_; }
  binary::Region finish() &&;

 private:
  void write(std::string_view bytes, std::uint64_t offset);

  std::size_t memory_limit_;
  std::string memory_;
  FileDescriptor file_;
  std::uint64_t size_ = 0;
};

/// Reads a pipe to its end. "-" is standard input.
binary::Region spool_pipe(const std::string& path);

}  // namespace fdtdk::scan
