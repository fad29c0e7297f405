#include "binary/host/nvidia_files.hpp"

#include <algorithm>
#include "base/text.hpp"

namespace fdtdk::binary {
namespace {

// Wheels rename what they bundle, as in libnvrtc-672ee683.so.11.2.
std::optional<CompilerKind> kind_of_compiler(std::string_view file_name) {
  const std::string name = to_lower(file_name);
  if (name == "ptxas" || name == "ptxas.exe" || starts_with(name, "ptxas-"))
    return CompilerKind::ptxas;
  if ((!contains(name, ".so") && !ends_with(name, ".dll")) || contains(name, "builtins"))
    return std::nullopt;
  constexpr std::pair<const char*, CompilerKind> stems[] = {{"nvrtc", CompilerKind::nvrtc},
                                                            {"nvjitlink", CompilerKind::nvjitlink},
                                                            {"nvvm", CompilerKind::nvvm}};
  const std::size_t start = starts_with(name, "lib") ? 3 : 0;
  const std::string stem = name.substr(start, name.find_first_of(start > 0 ? ".-" : "6_") - start);
  for (const auto& [known, kind] : stems) {
    if (stem == known) return kind;
  }
  return std::nullopt;
}

std::optional<Version> release_in_banner(const Region& file) {
  constexpr std::string_view banner = "Cuda compilation tools, release ";
  constexpr std::size_t step = 1 << 20;
  for (std::uint64_t at = 0; at < file.size(); at += step) {
    const std::string chunk = file.peek(at, step + 2 * banner.size());
    for (auto hit = chunk.find(banner); hit < step; hit = chunk.find(banner, hit + 1)) {
      const std::string rest = chunk.substr(hit + banner.size(), 8);
      if (const auto release = Version::parse(rest.substr(0, rest.find(',')))) return release;
    }
  }
  return std::nullopt;
}

// libnvrtc.so.12.6.77. A shorter name is a soname, and 11.2 stands for all of CUDA 11.
std::optional<Version> release_in_name(std::string_view name) {
  const auto parts = split(name.substr(std::min(name.find(".so."), name.size())), '.');
  if (parts.size() != 5) return std::nullopt;
  return Version::parse(std::string(parts[2]) + "." + std::string(parts[3]));
}

}  // namespace

std::optional<RuntimeCompiler> read_runtime_compiler(std::string_view name, const Region& file) {
  const auto kind = kind_of_compiler(name);
  if (!kind) return std::nullopt;
  auto release = release_in_banner(file);
  if (!release && kind != CompilerKind::nvvm) release = release_in_name(name);
  return release ? std::optional(RuntimeCompiler{*kind, *release}) : std::nullopt;
}

std::string read_forward_compatibility_note(const ElfFile& libcuda) {
  const ElfSection* section = libcuda.find_section(".note.cuda.fwd_compatibility");
  if (section == nullptr) return {};
  const Record note = libcuda.contents(*section).load("forward-compatibility note");
  const auto header = note.as<Elf64_Nhdr>(0);
  const std::uint64_t padded_name = (std::uint64_t{header.n_namesz} + 3) / 4 * 4;
  const std::string_view text = note.view(sizeof header + padded_name, header.n_descsz);
  return std::string(text.substr(0, text.find('\0')));
}

}  // namespace fdtdk::binary
