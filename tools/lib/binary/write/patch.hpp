#pragma once

// What the writers share.

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "binary/region.hpp"

namespace fdtdk::binary {

/// Bytes for a place in a file, which may lie beyond its end. A later patch covers an earlier one.
struct Patch {
  Patch(std::uint64_t at, Region content) : offset(at), bytes(std::move(content)) {}
  Patch(std::uint64_t at, std::string content) : Patch(at, Region(own_bytes(std::move(content)))) {}

  std::uint64_t offset;
  Region bytes;
};

using Patches = std::vector<Patch>;

inline std::string little_endian(std::uint64_t value, unsigned width) {
  std::string bytes;
  for (unsigned i = 0; i < width; ++i) bytes += static_cast<char>((value >> (8 * i)) & 0xFF);
  return bytes;
}

/// Sets a field that lies within `bytes`.
inline void put(std::string& bytes, std::uint64_t at, unsigned width, std::uint64_t value) {
  bytes.replace(at, width, little_endian(value, width));
}

inline std::uint64_t round_up(std::uint64_t value, std::uint64_t step) {
  return (value + step - 1) / step * step;
}

}  // namespace fdtdk::binary
