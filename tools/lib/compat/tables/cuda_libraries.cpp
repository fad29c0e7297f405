#include "compat/tables/cuda_libraries.hpp"

#include <map>

#include "base/text.hpp"
#include "compat/tables/table_files.hpp"

namespace fdtdk::compat {
namespace {

std::vector<CudaLibrary> read_libraries() {
  using Origin = CudaLibrary::Origin;
  const std::map<std::string, Origin> origins = {{"toolkit", Origin::toolkit},
                                                 {"separate", Origin::separate},
                                                 {"driver", Origin::driver},
                                                 {"driver-extra", Origin::driver_extra}};
  const table::json file = table::load("libraries");
  std::vector<CudaLibrary> libraries;
  for (const table::json& row : file.at("libraries")) {
    libraries.push_back({row.at("stem"), origins.at(row.at("origin")),
                         table::has(row, "package") ? row.at("package").get<std::string>() : "",
                         table::optional_int(row, "major_offset"), row.value("reported_as", "")});
  }
  return libraries;
}

const CudaLibrary* find_library(std::string_view lower_name) {
  for (const CudaLibrary& library : cuda_libraries()) {
    if (starts_with(lower_name, library.stem)) return &library;
  }
  return nullptr;
}

// cudart64_12.dll is 12, cudart64_110.dll is 11.0, and cudart64_90.dll is 9.0.
void read_windows_version(std::string_view name, LibraryFile& file) {
  const std::size_t at = name.find("64_");
  if (at == std::string_view::npos) return;
  name.remove_prefix(at + 3);
  file.major = parse_count(name.substr(0, name.find_first_of("_.")));
  if (file.major < 20) return;
  file.minor = *file.major % 10;
  file.major = *file.major / 10;
}

}  // namespace

const std::vector<CudaLibrary>& cuda_libraries() {
  static const std::vector<CudaLibrary> libraries = read_libraries();
  return libraries;
}

std::optional<LibraryFile> parse_library_name(std::string_view name) {
  const std::string lower = to_lower(name);
  const std::size_t suffix = lower.find(".so");
  const bool is_elf = starts_with(lower, "lib") && suffix != std::string::npos;
  if (!is_elf && !ends_with(lower, ".dll") && !contains(lower, "64_")) return std::nullopt;
  LibraryFile file{find_library(std::string_view(lower).substr(is_elf ? 3 : 0)), {}, {}};
  // NCCL looks for its optional plugins, libnccl-*.so, at every start.
  if (file.library == nullptr || starts_with(lower, "libnccl-")) return std::nullopt;
  if (is_elf) {
    const auto parts = split(std::string_view(lower).substr(suffix + 1), '.');
    if (parts.size() > 1) file.major = parse_count(parts[1]);
    if (parts.size() > 2) file.minor = parse_count(parts[2]);
  } else {
    read_windows_version(lower, file);
  }
  return file;
}

bool belongs_to_driver(std::string_view name) {
  const auto file = parse_library_name(name);
  return file && file->library->comes_with_driver();
}

bool is_cuda_library(std::string_view name) {
  const auto file = parse_library_name(name);
  return file && !file->library->comes_with_driver();
}

std::optional<Version> toolkit_of(const LibraryFile& file) {
  const CudaLibrary& library = *file.library;
  if (library.origin != CudaLibrary::Origin::toolkit || !file.major) return std::nullopt;
  // Up to CUDA 10, a soname held the toolkit's whole version.
  if (file.minor && *file.major <= 10 && *file.major >= 5) return Version{*file.major, *file.minor};
  if (!library.major_offset) return std::nullopt;
  return Version{*file.major - *library.major_offset, file.minor.value_or(0)};
}

const CudaLibrary* library_of_symbol(std::string_view symbol) {
  while (starts_with(symbol, "_")) symbol.remove_prefix(1);
  const bool is_runtime =
      starts_with(symbol, "cuda") && symbol.size() > 4 && symbol[4] < 'a' && symbol[4] != '_';
  if (starts_with(symbol, "nvJitLink")) return find_library("nvjitlink");
  const CudaLibrary* library = find_library(is_runtime ? "cudart" : symbol);
  return library != nullptr && !library->comes_with_driver() ? library : nullptr;
}

}  // namespace fdtdk::compat
