#pragma once

// Small questions about files and variables. What cannot be read is absent.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fdtdk::system {

/// Links count as what they point to.
bool is_file(const std::string& path);
bool is_folder(const std::string& path);
bool is_program(const std::string& path);

/// Absolute and without links, or `path` itself if there is no such file.
std::string real_path(const std::string& path);
/// Absolute, with its links kept and no "." or trailing slash.
std::string absolute_path(const std::string& path);
std::string folder_of(const std::string& path);
std::string name_of(const std::string& path);

/// What matches a shell pattern below a folder whose own name is no pattern, highest version first.
std::vector<std::string> glob_below(const std::string& folder, const std::string& pattern);

/// The start of a regular file.
std::string read_start(const std::string& path, std::size_t limit = 1 << 20);

/// What follows the last `lead` in a file or an output, up to any character of `until`. Or "".
std::string_view value_after(std::string_view text, std::string_view lead, const char* until);

/// As `uname -m` prints it.
std::string processor();

/// An environment variable, or "" if it is unset.
std::string variable(const char* name);
/// The folders in a variable such as PATH, without empty and repeated ones.
std::vector<std::string> folders_in(const char* name);

/// The first of the folders that has a program of this name, joined with the name.
std::optional<std::string> find_program_in(const std::vector<std::string>& folders,
                                           const std::string& name);

/// Throws "cannot write <what>: <what errno says>".
[[noreturn]] void fail_to_write(const std::string& what);

}  // namespace fdtdk::system
