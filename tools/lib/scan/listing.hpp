#pragma once

#include <fdtdk/error.hpp>
#include <optional>
#include <string>
#include <vector>

namespace fdtdk::scan {

/// One piece of work: a file on disk, with whatever it holds.
struct Job {
  enum class Kind { file, pipe, image_folder };

  std::string path;
  Kind kind = Kind::file;
  /// The folder on the command line that it was found in. Empty if it was named itself.
  std::string folder;
  std::optional<Finding> error;
  bool in_container = false;  ///< In a root folder, whose paths are not this machine's.
};

/// A path's own job, or those of the files in a folder, sorted. Links are followed, and each file
/// and folder is taken once, under its real name where that lies in the folder. In a
/// container's root folder they are not, since they lead to files that are listed anyway.
std::vector<Job> list_jobs(const std::string& path);

}  // namespace fdtdk::scan
