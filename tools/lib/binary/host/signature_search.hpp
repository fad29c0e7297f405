#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "binary/region.hpp"

namespace fdtdk::binary {

enum class Signature { fatbin, ptx, elf, static_runtime };

struct SignatureHit {
  Signature signature;
  std::uint64_t at;
};

/// Finds what device code begins with, in one pass over a region and at the speed of memory.
class SignatureSearch {
 public:
  explicit SignatureSearch(Region bytes) : bytes_(std::move(bytes)) {}

  /// The first hit at or after `from`, which must not decrease from call to call.
  std::optional<SignatureHit> next(std::uint64_t from);

 private:
  void load_window(std::uint64_t from);

  Region bytes_;
  std::string window_;
  std::uint64_t window_start_ = 0;
  std::uint64_t window_end_ = 0;
};

}  // namespace fdtdk::binary
