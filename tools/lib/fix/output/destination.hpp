#pragma once

#include <optional>
#include <string>

#include "system/scratch.hpp"

namespace fdtdk::fix {

/// Where the fixed file or folder goes. It is made in a hidden folder nearby, and appears at its
/// path in one step or not at all.
class Destination {
 public:
  /// Throws if writing to `output` could lose anything of `input`, or a folder's contents. As with
  /// cp, a file goes into `output` if that is a folder or ends with a slash.
  Destination(const std::string& input, const std::string& output);

  const std::string& path() const { return path_; }

  /// Throws if the output would replace `file`, which the run reads as `role`.
  void protect(const std::string& file, const std::string& role) const;

  /// Makes the hidden folder, and returns the path to write to.
  std::string stage();
  void publish();

 private:
  [[noreturn]] void refuse_full_folder() const;

  std::string input_, path_, staged_;
  bool is_folder_;
  std::optional<system::Scratch> scratch_;
};

}  // namespace fdtdk::fix
