#include "system/files.hpp"

#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

#include <sys/utsname.h>
#include <cerrno>
#include <system_error>
#include "base/causes.hpp"
#include "base/text.hpp"

namespace fdtdk::system {

namespace fs = std::filesystem;

bool is_file(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool is_program(const std::string& path) {
  return is_file(path) && ::access(path.c_str(), X_OK) == 0;
}

std::string real_path(const std::string& path) {
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  return error ? path : real.string();
}

std::string absolute_path(const std::string& path) {
  std::error_code error;
  const fs::path whole = fs::absolute(path, error);
  if (error) return path;
  // ".." stays, since it does not undo a link.
  fs::path plain;
  for (const fs::path& part : whole) {
    if (!part.empty() && part != ".") plain /= part;
  }
  return plain.string();
}

std::string folder_of(const std::string& path) {
  const fs::path folder = fs::path(path).parent_path();
  return folder.empty() ? "." : folder.string();
}

std::string name_of(const std::string& path) {
  return fs::path(path).filename().string();
}

std::vector<std::string> glob_below(const std::string& folder, const std::string& pattern) {
  std::string escaped;
  for (const char c : folder) {
    if (contains("[*?\\", std::string_view(&c, 1))) escaped += '\\';
    escaped += c;
  }
  glob_t matches = {};
  std::vector<std::string> paths;
  if (::glob((escaped + "/" + pattern).c_str(), GLOB_NOSORT, nullptr, &matches) == 0) {
    paths.assign(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  }
  ::globfree(&matches);
  std::sort(paths.begin(), paths.end(), [](const std::string& a, const std::string& b) {
    return ::strverscmp(a.c_str(), b.c_str()) > 0;
  });
  return paths;
}

std::string read_start(const std::string& path, std::size_t limit) {
  if (!is_file(path)) return {};  // opening a pipe would wait
  std::ifstream file(path, std::ios::binary);
  std::string bytes(limit, '\0');
  file.read(bytes.data(), static_cast<std::streamsize>(limit));
  bytes.resize(static_cast<std::size_t>(file.gcount()));
  return bytes;
}

std::string_view value_after(std::string_view text, std::string_view lead, const char* until) {
  const auto start = text.rfind(lead);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + lead.size());
  return text.substr(0, text.find_first_of(until));
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::vector<std::string> folders_in(const char* name) {
  const std::string list = variable(name);
  std::vector<std::string> folders;
  for (const std::string_view entry : split(list, ':')) {
    if (entry.empty()) continue;
    std::string folder = absolute_path(std::string(entry));
    if (std::find(folders.begin(), folders.end(), folder) == folders.end()) {
      folders.push_back(std::move(folder));
    }
  }
  return folders;
}

std::optional<std::string> find_program_in(const std::vector<std::string>& folders,
                                           const std::string& name) {
  for (const std::string& folder : folders) {
    std::string path = (fs::path(folder) / name).string();
    if (is_program(path)) return path;
  }
  return std::nullopt;
}

void fail_to_write(const std::string& what) {
  const int code = errno;
  fail(cause::unwritable, "cannot write " + what + ": " + std::generic_category().message(code));
}

std::string processor() {
  utsname names = {};
  return ::uname(&names) == 0 ? names.machine : "";
}

}  // namespace fdtdk::system
