#pragma once

// The codec of zip members.

#include <cstdint>
#include <functional>
#include <string_view>

#include "binary/region.hpp"

namespace fdtdk::fix {

using Sink = std::function<void(std::string_view)>;

struct Deflated {
  binary::Region stored;
  std::uint32_t crc;  ///< Of the bytes before.
};

void inflate_raw(const binary::Region& stored, const Sink& sink);
Deflated deflate_raw(const binary::Region& bytes);

}  // namespace fdtdk::fix
