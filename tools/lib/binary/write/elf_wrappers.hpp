#pragma once

// The CUDA runtime finds each container through a wrapper in .nvFatBinSegment.

#include <cstdint>
#include <map>
#include <vector>

#include "binary/elf.hpp"

namespace fdtdk::binary {

/// For each container's file offset, the offsets of all the 8-byte fields that hold its address:
/// in its wrappers, and in the relocations that fill them.
using ContainerReferences = std::map<std::uint64_t, std::vector<std::uint64_t>>;

/// `elf` is a 64-bit program or library. A container that is reached in a way that cannot be
/// changed, such as through a symbol, is left out.
ContainerReferences find_container_references(const ElfFile& elf);

}  // namespace fdtdk::binary
