#pragma once

#include <string_view>
#include <vector>

#include "base/device_code.hpp"
#include "binary/elf.hpp"
#include "binary/host/pe.hpp"

namespace fdtdk::binary {

/// The name that a section of containers gets once a fixed copy has taken its place.
inline constexpr std::string_view superseded_section = ".fdtdk.superseded";

/// The modules and the CUDA runtime of a program, library or object, from headers alone.
DeviceCode read_host_file(const ElfFile& elf, const std::vector<RuntimeMarker>& runtime_markers);
DeviceCode read_host_file(const PeFile& pe, const std::vector<RuntimeMarker>& runtime_markers);

}  // namespace fdtdk::binary
