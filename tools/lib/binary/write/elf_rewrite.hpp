#pragma once

// cuobjdump reads only one section of each name. So if a container outgrows its place, all those of
// its section are copied into a new one, which takes over the name, and the wrappers follow them.
// The old section stays where it is, for any code that holds an address within it.

#include "binary/elf.hpp"
#include "binary/write/rewrite.hpp"

namespace fdtdk::binary {

void move_outgrown_sections(const ElfFile& elf, const DeviceCode& code,
                            const Replacements& replacements, Patches& patches);

/// In a file that was fixed before, a container without a wrapper is still used from its first
/// place. This repeats there each replacement of the same size.
void patch_superseded_copies(const ElfFile& elf, const DeviceCode& code,
                             const Replacements& replacements, Patches& patches);

}  // namespace fdtdk::binary
