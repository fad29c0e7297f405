#pragma once

// What NVIDIA's own programs and libraries say of themselves. Nothing is run.

#include <optional>
#include <string_view>

#include "base/runtime_compiler.hpp"
#include "binary/elf.hpp"

namespace fdtdk::binary {

/// Absent unless `name` is that of a compiler's file, and the file or its name has a version.
std::optional<RuntimeCompiler> read_runtime_compiler(std::string_view name, const Region& file);

/// The JSON in a libcuda's .note.cuda.fwd_compatibility, or nothing.
std::string read_forward_compatibility_note(const ElfFile& libcuda);

}  // namespace fdtdk::binary
