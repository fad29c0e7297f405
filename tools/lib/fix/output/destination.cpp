#include "fix/output/destination.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <set>

#include "base/causes.hpp"
#include "base/text.hpp"
#include "fix/output/folder_copy.hpp"
#include "system/files.hpp"

namespace fdtdk::fix {
namespace {

namespace fs = std::filesystem;

std::set<fs::path> names_in(const fs::path& folder) {
  std::set<fs::path> names;
  for (const auto& entry : fs::directory_iterator(folder)) names.insert(entry.path().filename());
  return names;
}

bool have_same_bytes(const fs::path& first, const fs::path& second) {
  const binary::Region a(binary::open_file(first.string()));
  const binary::Region b(binary::open_file(second.string()));
  constexpr std::size_t step = 1 << 20;
  bool same = a.size() == b.size();
  for (std::uint64_t at = 0; same && at < a.size(); at += step) {
    same = a.peek(at, step) == b.peek(at, step);
  }
  return same;
}

bool are_the_same(const fs::path& first, const fs::path& second) {
  const fs::file_type type = fs::symlink_status(first).type();
  if (type != fs::symlink_status(second).type()) return false;
  if (type == fs::file_type::symlink) return fs::read_symlink(first) == fs::read_symlink(second);
  if (type == fs::file_type::regular) return have_same_bytes(first, second);
  if (type != fs::file_type::directory) return true;
  const std::set<fs::path> names = names_in(first);
  bool same = names == names_in(second);
  for (const fs::path& name : names) same = same && are_the_same(first / name, second / name);
  return same;
}

/// The nearest folder above `path` that exists. A new folder under it is on the same file system.
fs::path existing_parent(const fs::path& path) {
  fs::path parent = fs::absolute(path).parent_path();
  std::error_code ignored;
  while (!fs::exists(parent, ignored) && parent.has_relative_path()) parent = parent.parent_path();
  return parent;
}

// "new/../k" names no file until the folder is made, and so would pass every test of what it is.
std::string without_detours(const std::string& output) {
  fs::path path;
  std::error_code ignored;
  for (const fs::path& part : fs::path(output)) {
    const bool is_missing = !path.empty() && !fs::exists(fs::symlink_status(path, ignored));
    if (is_missing && part == "..") {
      path = path.has_parent_path() ? path.parent_path() : ".";
    } else if (!is_missing || part != ".") {
      path /= part;
    }
  }
  const bool is_folder = ends_with(output, "/.") && !ends_with(path.string(), "/.");
  return (is_folder ? path / "" : path).string();
}

std::string choose_path(const std::string& input, std::string output, bool is_folder) {
  if (output.empty()) fail(cause::invalid_argument, "the output's name is empty");
  output = without_detours(output);
  std::error_code ignored;
  if (!is_folder && (ends_with(output, "/") || fs::is_directory(output, ignored))) {
    return (output / fs::path(input).filename()).string();
  }
  while (output.size() > 1 && output.back() == '/') output.pop_back();
  const bool is_alias = fs::is_symlink(output, ignored) || fs::path(output).filename() == ".";
  return is_folder && is_alias ? fs::weakly_canonical(output, ignored).string() : output;
}

}  // namespace

Destination::Destination(const std::string& input, const std::string& output) : input_(input) {
  const struct stat status = status_of(input);
  is_folder_ = S_ISDIR(status.st_mode);
  if (!is_folder_ && !S_ISREG(status.st_mode)) {
    fail(cause::invalid_argument, input + " is neither a file nor a folder");
  }
  path_ = choose_path(input, output, is_folder_);
  std::error_code ignored;
  if (fs::equivalent(input, path_, ignored) || (is_folder_ && lies_within(path_, input))) {
    fail(cause::invalid_argument,
         "the output " + path_ + " is the input or lies in it, and the input is never changed",
         {"give another name with -o"});
  }
  const fs::file_status existing = fs::status(path_, ignored);
  if (!fs::exists(existing)) return;
  if (is_folder_ ? !fs::is_directory(existing) : !fs::is_regular_file(existing)) {
    fail(cause::invalid_argument,
         "the output " + path_ + " exists, and is not a " + (is_folder_ ? "folder" : "file"));
  }
  if (!is_folder_) return;
  // It may be the result of the same command, which only the end can tell.
  for (fs::directory_iterator entry(path_, ignored), end; entry != end; entry.increment(ignored)) {
    if (!fs::exists(fs::symlink_status(input / entry->path().filename(), ignored)))
      refuse_full_folder();
  }
}

void Destination::protect(const std::string& file, const std::string& role) const {
  std::error_code ignored;
  if (!fs::equivalent(file, path_, ignored)) return;
  fail(cause::invalid_argument, "the output " + path_ + " is " + role + ", which is never changed",
       {"give another name with -o"});
}

void Destination::refuse_full_folder() const {
  fail(cause::invalid_argument, "the folder " + path_ + " exists, and holds something else",
       {"give another name with -o, or remove it"});
}

std::string Destination::stage() {
  scratch_.emplace(existing_parent(path_).string());
  staged_ = (scratch_->path() / fs::path(path_).filename()).string();
  return staged_;
}

void Destination::publish() {
  const fs::path parent = fs::absolute(path_).parent_path();
  std::error_code ignored;  // the rename reports it
  fs::create_directories(parent, ignored);
  if (::rename(staged_.c_str(), path_.c_str()) != 0) {
    if (errno != ENOTEMPTY && errno != EEXIST) system::fail_to_write(path_);
    try {
      if (are_the_same(staged_, path_)) return;
    } catch (const fs::filesystem_error&) {
      refuse_full_folder();
    }
    refuse_full_folder();
  }
  if (is_folder_) ::chmod(path_.c_str(), status_of(input_).st_mode & 07777);
  const FileDescriptor folder(::open(parent.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder) ::fsync(folder.get());
}

}  // namespace fdtdk::fix
