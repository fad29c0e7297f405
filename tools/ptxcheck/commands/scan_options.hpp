#pragma once

#include <vector>

#include "check/scanner.hpp"
#include "commands/command.hpp"

namespace fdtdk::cli {

/// The part of a command line that names inputs.
inline std::vector<Option> scan_options(check::ScanOptions& options) {
  return {
      {"PATH", &options.paths, "", "Files, folders, archives or images; - is standard input", true},
      {"--deep", &options.deep, "", "Decompress every image, to find damage"},
      {"-j,--jobs", &options.jobs, "N", "Files to read at once. Default: one for each processor"}};
}

}  // namespace fdtdk::cli
