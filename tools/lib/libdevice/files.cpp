#include "libdevice/files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "libdevice/bitcode.hpp"
#include "machine/toolkits.hpp"
#include "system/files.hpp"

namespace fdtdk::libdevice {
namespace {

using namespace machine;
using namespace system;

std::uint64_t size_of(const std::string& file) {
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(file, error);
  return error ? 0 : size;
}

bool is_link(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_symlink(path, ignored);
}

bool has(const std::vector<int>& numbers, int number) {
  return std::find(numbers.begin(), numbers.end(), number) != numbers.end();
}

}  // namespace

Attempt try_file(const std::string& file, const std::string& origin) {
  // A real one has half a megabyte.
  constexpr std::uint64_t largest = 64 << 20;
  if (is_folder(file)) return {file, origin, "is a folder, not a file", ""};
  if (!is_file(file)) {
    return {file, origin, is_link(file) ? "is a link to nothing" : "does not exist", ""};
  }
  if (::access(file.c_str(), R_OK) != 0) return {file, origin, "cannot be read", file};
  if (size_of(file) > largest) return {file, origin, "is too large for a libdevice", file};
  return {file, origin, bitcode_problem(read_start(file, size_of(file))), file};
}

Attempt try_folder(const compat::Tables& tables, const std::string& folder,
                   const std::string& origin, int sm) {
  const std::string single = folder + "/" + single_name;
  if (is_file(single) || old_architectures(folder).empty()) return try_file(single, origin);
  return try_old_names(tables, folder, origin, sm);
}

Attempt try_old_names(const compat::Tables& tables, const std::string& folder,
                      const std::string& origin, int sm) {
  const std::vector<int> present = old_architectures(folder);
  if (present.empty()) return {folder, origin, "has no libdevice.compute_NN.10.bc", ""};
  if (sm == 0) return try_file(folder + "/" + old_name(present.front()), origin);
  const auto release = release_of_root(root_of(folder + "/" + single_name));
  for (const compat::LibdeviceFile& row : tables.libdevice_files) {
    const bool unused = release && release < row.first_toolkit;
    if (!unused && has(row.serves, sm) && has(present, row.compute)) {
      return try_file(folder + "/" + old_name(row.compute), origin);
    }
  }
  return {folder, origin,
          fmt::format("has only per-architecture files of CUDA 8 or older, and none for sm_{}", sm),
          ""};
}

std::vector<int> old_architectures(const std::string& folder) {
  std::vector<int> numbers;
  for (const std::string& file : glob_below(folder, "libdevice.compute_*.10.bc")) {
    if (const auto number = parse_count(value_after(file, ".compute_", "."))) {
      numbers.push_back(*number);
    }
  }
  return numbers;
}

std::string old_name(int compute) {
  return fmt::format("libdevice.compute_{}.10.bc", compute);
}

std::string root_of(const std::string& file) {
  const std::string folder = folder_of(file);
  return ends_with(folder, "/nvvm/libdevice") ? folder_of(folder_of(folder)) : "";
}

std::optional<Version> release_of_root(const std::string& root) {
  if (root.empty()) return std::nullopt;
  std::vector<std::string> includes = glob_below(root, "targets/*/include");
  includes.insert(includes.begin(), root + "/include");
  for (const std::string& include : includes) {
    if (const auto release = header_release(include)) return release;
  }
  const std::string text = read_start(root + "/version.txt", 256);
  const auto number = DriverVersion::parse(value_after(text, "CUDA Version ", " \r\n"));
  return number ? std::optional(Version{number->parts[0], number->parts[1]}) : std::nullopt;
}

std::vector<Version> releases_by_size(const compat::Tables& tables, const std::string& file) {
  const std::uint64_t size = size_of(file);
  for (const compat::LibdeviceSize& row : tables.libdevice_sizes) {
    if (row.bytes == size) return row.toolkits;
  }
  return {};
}

}  // namespace fdtdk::libdevice
