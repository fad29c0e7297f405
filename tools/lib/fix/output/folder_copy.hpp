#pragma once

#include <sys/stat.h>

#include <functional>
#include <map>
#include <string>
#include <utility>

#include "fix/output/output_file.hpp"
#include "fix/output/relocation.hpp"

namespace fdtdk::fix {

/// The same for all the names of one file.
using FileId = std::pair<dev_t, ino_t>;

/// Follows links. Throws if there is no such file.
struct stat status_of(const std::string& path);

inline FileId id_of(const struct stat& status) {
  return {status.st_dev, status.st_ino};
}

/// What writes the new contents of each file that changes.
using Rewriters = std::map<FileId, std::function<void(OutputFile&)>>;

/// Copies a file or a folder to `copy`, which errors call `name`, with the permissions, the links
/// and the times of what is unchanged. The RECORDs of Python packages follow the changes.
void copy_with_changes(const std::string& original, const std::string& copy,
                       const std::string& name, const Rewriters& rewriters,
                       const Relocation& relocation);

/// Whether `path` is `folder` or lies in it, once links are followed.
bool lies_within(const std::string& path, const std::string& folder);

}  // namespace fdtdk::fix
