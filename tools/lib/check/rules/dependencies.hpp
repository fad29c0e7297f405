#pragma once

#include <functional>
#include <optional>
#include <string>

#include "check/facts.hpp"

namespace fdtdk::check {

enum class Following {
  none,   ///< The inputs are only linked with each other.
  usual,  ///< What this machine lacks is a warning, since the job's node may have it.
  exact,  ///< The job sees this machine's files and variables.
};

struct LinkOptions {
  Following following = Following::none;
  std::string library_path;  ///< LD_LIBRARY_PATH
  /// Whether that is known to be the job's, and not merely this shell's.
  bool library_path_is_the_jobs = false;
};

/// Adds a file on disk to the survey, unless it is there, and gives its index. Absent if there is
/// no such file.
using LoadFile = std::function<std::optional<std::size_t>(const std::string& path)>;

/// Follows DT_NEEDED as the dynamic loader would, and records the links and what would stop them.
/// Nothing is run.
void link_files(Survey& survey, const LinkOptions& options, const LoadFile& load);

}  // namespace fdtdk::check
