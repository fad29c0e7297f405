#pragma once

// Virtual environments and conda environments have their own path written into their files. In a
// plain copy, those files would go on to run the original.

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "binary/write/patch.hpp"

namespace fdtdk::fix {

/// Points the environments in a folder at its copy. Paths are relative to both.
class Relocation {
 public:
  /// Changes nothing.
  Relocation() = default;

  /// Throws, with the commands that work instead, if the copy at `output` would still run the
  /// original's code. `to_fix` are the files that will differ.
  Relocation(const std::string& input, const std::string& output,
             const std::vector<std::string>& to_fix);

  /// The new contents of a script or another text file. Absent if it stays as it is.
  std::optional<std::string> text_of(const std::filesystem::path& path) const;

  /// For the prefixes that conda wrote into a binary file, of which `copy` has the bytes.
  binary::Patches binary_patches(const std::filesystem::path& path,
                                 const std::filesystem::path& copy) const;

 private:
  enum class Kind { venv, conda };

  void add_environment(const std::filesystem::path& root, Kind kind);
  void add_spellings_in(std::string_view line, const std::filesystem::path& root);
  void add_activated_path(const std::filesystem::path& root);
  void require_usable_output() const;
  void require_short_shebangs(const std::filesystem::path& root) const;
  [[noreturn]] void refuse(const std::string& why) const;

  bool may_name_prefix(const std::filesystem::path& path) const;
  bool is_in_conda(const std::filesystem::path& path) const;
  std::string relocated(std::string_view text) const;

  std::string given_input_, given_output_;
  std::filesystem::path input_, output_;
  std::map<std::filesystem::path, Kind> environments_;  ///< By their roots.
  std::map<std::string, std::string> prefixes_;         ///< Each old spelling, with the new path.
};

}  // namespace fdtdk::fix
