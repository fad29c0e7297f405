#include "binary/write/elf_rewrite.hpp"

#include <algorithm>

#include "binary/fatbin.hpp"
#include "binary/host/host_file.hpp"
#include "binary/write/elf_growth.hpp"
#include "binary/write/elf_wrappers.hpp"

namespace fdtdk::binary {
namespace {

struct Container {
  std::uint64_t old_offset;
  std::uint64_t at;  ///< Within the new section.
  Region bytes;
};

Region bytes_of(const ElfFile& elf, const CodeModule& module) {
  return elf.file().slice(module.offset, module.size, "fatbin container");
}

/// The section's containers, back to back. Empty if they all still fit where they are.
std::vector<Container> lay_out(const ElfFile& elf, const ElfSection& section,
                               const DeviceCode& code, const Replacements& replacements) {
  std::vector<Container> containers;
  std::uint64_t at = 0;
  bool has_grown = false;
  for (const CodeModule& module : code.modules) {
    if (module.section != section.name || module.offset - section.offset >= section.size) continue;
    const auto replacement = replacements.find(module.offset);
    const Region bytes =
        replacement == replacements.end() ? bytes_of(elf, module) : replacement->second;
    has_grown = has_grown || bytes.size() > module.size;
    containers.push_back({module.offset, at, bytes});
    at = round_up(at + bytes.size(), 8);
  }
  if (!has_grown) containers.clear();
  return containers;
}

}  // namespace

void move_outgrown_sections(const ElfFile& elf, const DeviceCode& code,
                            const Replacements& replacements, Patches& patches) {
  std::optional<ElfGrowth> growth;
  ContainerReferences references;
  for (const ElfSection& section : elf.sections()) {
    const std::vector<Container> containers = lay_out(elf, section, code, replacements);
    if (containers.empty()) continue;
    if (!growth) {
      growth.emplace(elf);
      references = find_container_references(elf);
    }
    const ElfGrowth::Place place = growth->supersede(
        section, superseded_section, containers.back().at + containers.back().bytes.size());
    for (const Container& container : containers) {
      patches.emplace_back(place.offset + container.at, container.bytes);
      for (const std::uint64_t field : references[container.old_offset]) {
        patches.emplace_back(field, little_endian(place.address + container.at, 8));
      }
    }
  }
  if (!growth) return;
  const Patches headers = std::move(*growth).finish();
  patches.insert(patches.end(), headers.begin(), headers.end());
}

void patch_superseded_copies(const ElfFile& elf, const DeviceCode& code,
                             const Replacements& replacements, Patches& patches) {
  std::multimap<std::uint64_t, CodeModule> copies;  // by size
  for (const ElfSection& section : elf.sections()) {
    if (section.name != superseded_section || !section.has_bytes()) continue;
    for (const CodeModule& copy : read_fatbins(elf.contents(section)))
      copies.emplace(copy.size, copy);
  }
  for (const CodeModule& module : code.modules) {
    const auto replacement = replacements.find(module.offset);
    if (replacement == replacements.end() || replacement->second.size() != module.size) continue;
    for (auto [copy, end] = copies.equal_range(module.size); copy != end; ++copy) {
      if (elf.file().peek(copy->second.offset, module.size) ==
          elf.file().peek(module.offset, module.size)) {
        patches.emplace_back(copy->second.offset, replacement->second);
      }
    }
  }
}

}  // namespace fdtdk::binary
