#pragma once

#include <string>
#include <string_view>

#include "base/device_code.hpp"

namespace fdtdk::binary {

struct Packing {
  Compression codec = Compression::none;
  bool tightest = false;  ///< Spend any time on it, because room is short.
};

/// An image as a fatbin stores it: as it is, as a raw LZ4 block, or as a zstd frame.
std::string compress(std::string_view bytes, Packing packing);

}  // namespace fdtdk::binary
