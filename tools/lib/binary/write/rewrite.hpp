#pragma once

// Puts changed modules back into the file that they came from.

#include <cstdint>
#include <map>
#include <string>

#include "base/device_code.hpp"
#include "binary/write/patch.hpp"

namespace fdtdk::binary {

/// The new bytes of modules, by the modules' offsets.
using Replacements = std::map<std::uint64_t, Region>;

/// The modules that cannot grow, by their offsets, each with the reason: "it is in an object file".
using PinnedModules = std::map<std::uint64_t, std::string>;

PinnedModules find_pinned_modules(const Region& file, const DeviceCode& code);

/// The same as far as `code` tells, for a file that is not at hand.
PinnedModules guess_pinned_modules(const DeviceCode& code);

/// The new file, as patches to an empty one. No pinned module may have grown.
Patches replace_modules(const Region& file, const DeviceCode& code,
                        const Replacements& replacements);

}  // namespace fdtdk::binary
