#include "fix/output_names.hpp"

#include <unistd.h>

#include <filesystem>
#include <vector>

#include "base/text.hpp"
#include "fix/output/folder_copy.hpp"
#include "fix/output/library_paths.hpp"
#include "system/files.hpp"

namespace fdtdk::fix {
namespace {

namespace fs = std::filesystem;

bool takes_new_files(const fs::path& folder) {
  const std::string name = folder.empty() ? "." : folder.string();
  return system::is_folder(name) && ::access(name.c_str(), W_OK | X_OK) == 0;
}

bool is_in_use(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

// pip and the loader go by the names of wheels and libraries, so those keep theirs if they can
// move.
fs::path marked_name(const fs::path& input, const std::string& mark, bool can_move) {
  const std::string name = input.filename().string();
  const std::string extension = input.extension().string();
  if (system::is_folder(input.string())) return name + "-" + mark;
  const bool is_library = extension == ".so" || contains(name, ".so.");
  if (can_move && (is_library || extension == ".whl")) return fs::path(mark) / name;
  const std::size_t end = is_library ? name.rfind(".so") : input.stem().string().size();
  const bool has_type = end + 1 < name.size() && !is_digit(name[end + 1]);
  return has_type ? std::string(name).insert(end, "-" + mark) : name + "-" + mark;
}

}  // namespace

std::optional<std::string> OutputNames::choose(const std::string& input, bool prefers_here) {
  const bool is_folder = system::is_folder(input);
  const bool can_move = is_folder || !uses_origin(input);
  fs::path path = input;
  if (is_folder) path = (path / "").parent_path();
  // $ORIGIN is the folder of the file itself, and not of a link to it.
  std::error_code ignored;
  const bool is_link = (is_folder || !can_move) && fs::is_symlink(path, ignored);
  if (is_link || path.filename() == "." || path.filename() == "..") path = system::real_path(input);

  std::vector<fs::path> folders = {path.parent_path()};
  if (can_move) folders.insert(prefers_here ? folders.begin() : folders.end(), fs::path());
  for (const fs::path& folder : folders) {
    if (!takes_new_files(folder) || lies_within((folder / ".").string(), input)) continue;
    return take_free_name(folder, path, can_move);
  }
  return std::nullopt;
}

std::string OutputNames::take_free_name(const fs::path& folder, const fs::path& input,
                                        bool can_move) {
  std::error_code ignored;
  for (int number = 1;; ++number) {
    const std::string mark = number == 1 ? "fixed" : "fixed-" + std::to_string(number);
    const fs::path output = folder / marked_name(input, mark, can_move);
    if (is_in_use(output)) continue;
    if (is_in_use(output.parent_path()) && !takes_new_files(output.parent_path())) continue;
    if (taken_.insert(fs::weakly_canonical(fs::absolute(output), ignored).string()).second)
      return output.string();
  }
}

}  // namespace fdtdk::fix
