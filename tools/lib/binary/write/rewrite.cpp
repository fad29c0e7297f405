#include "binary/write/rewrite.hpp"

#include "binary/write/elf_growth.hpp"
#include "binary/write/elf_rewrite.hpp"
#include "binary/write/elf_wrappers.hpp"
#include "binary/write/fatbin_writer.hpp"

namespace fdtdk::binary {
namespace {

constexpr const char* found_by_address = "the program finds it by its address and size";

Patches replace_in_loose_file(const Region& file, const DeviceCode& code,
                              const Replacements& replacements) {
  Patches patches;
  std::uint64_t read = 0;
  std::uint64_t written = 0;
  const auto append = [&](const Region& bytes) {
    patches.emplace_back(written, bytes);
    written += bytes.size();
  };
  for (const CodeModule& module : code.modules) {
    const auto replacement = replacements.find(module.offset);
    if (replacement == replacements.end()) continue;
    append(file.slice(read, module.offset - read, "module"));
    append(replacement->second);
    read = module.offset + module.size;
  }
  append(file.from(read, "module"));
  return patches;
}

std::string padded(const CodeModule& module, const Region& bytes) {
  if (module.is_fatbin) return pad_fatbin(bytes, module.size);
  std::string text = bytes.load("PTX text").bytes();
  text.resize(module.size, '\n');
  return text;
}

}  // namespace

PinnedModules guess_pinned_modules(const DeviceCode& code) {
  PinnedModules pinned;
  if (code.is_loose()) return pinned;
  for (const CodeModule& module : code.modules) {
    if (module.role == Role::embedded || module.alternative || !code.runtime) {
      pinned[module.offset] = found_by_address;
    } else if (code.is_object) {
      pinned[module.offset] = "it is in an object file";
    } else if (code.format != FileFormat::elf) {
      pinned[module.offset] = "it is in a Windows file";
    }
  }
  return pinned;
}

PinnedModules find_pinned_modules(const Region& file, const DeviceCode& code) {
  PinnedModules pinned = guess_pinned_modules(code);
  if (code.format != FileFormat::elf) return pinned;
  const ElfFile elf(file);
  const auto obstacle = obstacle_to_growth(elf);
  const auto references = obstacle ? ContainerReferences() : find_container_references(elf);
  for (const CodeModule& module : code.modules) {
    if (obstacle && module.role != Role::embedded && !module.alternative) {
      pinned[module.offset] = *obstacle;
    } else if (references.count(module.offset) == 0) {
      pinned[module.offset] = found_by_address;
    }
  }
  return pinned;
}

Patches replace_modules(const Region& file, const DeviceCode& code,
                        const Replacements& replacements) {
  if (code.is_loose()) return replace_in_loose_file(file, code, replacements);
  Replacements fitted = replacements;
  Patches patches = {{0, file}};
  for (const CodeModule& module : code.modules) {
    const auto replacement = fitted.find(module.offset);
    if (replacement == fitted.end() || replacement->second.size() > module.size) continue;
    replacement->second = Region(own_bytes(padded(module, replacement->second)));
    patches.emplace_back(module.offset, replacement->second);
  }
  if (code.format == FileFormat::elf) {
    const ElfFile elf(file);
    patch_superseded_copies(elf, code, fitted, patches);
    move_outgrown_sections(elf, code, fitted, patches);
  }
  return patches;
}

}  // namespace fdtdk::binary
