#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>

namespace fdtdk::fix {

/// Chooses the -o of the commands that `check` prints, so that none replaces a file or another's
/// output, and each output runs where it is put.
class OutputNames {
 public:
  /// A new name on each call. `prefers_here` puts it into the current folder if it can run there.
  /// Absent if there is no such place that can be written.
  std::optional<std::string> choose(const std::string& input, bool prefers_here);

 private:
  std::string take_free_name(const std::filesystem::path& folder,
                             const std::filesystem::path& input, bool can_move);

  std::set<std::string> taken_;
};

}  // namespace fdtdk::fix
