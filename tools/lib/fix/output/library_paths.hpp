#pragma once

#include <string>
#include <vector>

namespace fdtdk::fix {

/// The entries of a file's RUNPATH, or else of its RPATH. Empty if it is not ELF, or is damaged.
std::vector<std::string> library_paths(const std::string& file);

/// Whether it finds libraries through $ORIGIN, and so has to stay in its folder.
bool uses_origin(const std::string& file);

}  // namespace fdtdk::fix
