#include "fix/output/library_paths.hpp"

#include <algorithm>
#include <fdtdk/error.hpp>

#include "base/text.hpp"
#include "binary/elf.hpp"
#include "system/files.hpp"

namespace fdtdk::fix {
namespace {

binary::ElfLinkage linkage_of(const std::string& file) {
  if (!starts_with(system::read_start(file, 4), binary::elf_magic)) return {};
  try {
    const binary::Region bytes(binary::open_file(file));
    return binary::ElfFile(bytes).linkage();
  } catch (const Error&) {
    return {};  // the check reports the damage
  }
}

std::vector<std::string> entries_of(const binary::ElfLinkage& linkage) {
  const std::string list = linkage.runpath.value_or(linkage.rpath.value_or(""));
  std::vector<std::string> entries;
  for (const std::string_view entry : split(list, ':')) {
    if (!entry.empty()) entries.emplace_back(entry);
  }
  return entries;
}

}  // namespace

std::vector<std::string> library_paths(const std::string& file) {
  return entries_of(linkage_of(file));
}

bool uses_origin(const std::string& file) {
  const binary::ElfLinkage linkage = linkage_of(file);
  std::vector<std::string> paths = entries_of(linkage);
  paths.insert(paths.end(), linkage.needed.begin(), linkage.needed.end());
  return std::any_of(paths.begin(), paths.end(), [](const std::string& path) {
    return contains(path, "$ORIGIN") || contains(path, "${ORIGIN}");
  });
}

}  // namespace fdtdk::fix
