#include "binary/host/host_file.hpp"

#include <algorithm>
#include <functional>

#include "base/text.hpp"
#include "binary/fatbin.hpp"
#include "binary/host/embedded.hpp"

namespace fdtdk::binary {
namespace {

enum class Use { fatbins, relocatable_fatbins, wrappers, data, nothing };

struct HostSection {
  std::string name;
  Use use;
  Region bytes;
};

/// The file offset that the pointer at `at` in the wrapper section points to.
using PointerReader = std::function<std::optional<std::uint64_t>(std::uint64_t at)>;

// Windows cuts section names to eight characters.
Use use_of_section(std::string_view name, bool is_code) {
  if (starts_with(name, ".nv_fatb")) return Use::fatbins;
  if (starts_with(name, "__nv_rel")) return Use::relocatable_fatbins;
  if (starts_with(name, ".nvFatBi")) return Use::wrappers;
  if (name == superseded_section) return Use::nothing;
  for (const char* prefix : {".debug", ".zdebug", ".eh_frame", ".gcc_except", ".pdata", ".reloc"}) {
    if (starts_with(name, prefix)) return Use::nothing;
  }
  return is_code ? Use::nothing : Use::data;
}

std::string machine_name(unsigned machine) {
  constexpr std::pair<unsigned, const char*> names[] = {
      {EM_386, "x86"},         {EM_PPC64, "ppc64le"}, {EM_ARM, "arm"},    {EM_X86_64, "x86-64"},
      {EM_AARCH64, "aarch64"}, {0x14C, "x86"},        {0x8664, "x86-64"}, {0xAA64, "aarch64"}};
  for (const auto& [number, name] : names) {
    if (number == machine) return name;
  }
  return "machine " + std::to_string(machine);
}

// libcudart.so.12, libcudart.so.11.0, libcudart-9335f6a2.so.12.4.127 (as wheels rename it),
// cudart64_12.dll, cudart64_110.dll
std::optional<Version> runtime_of_library(std::string_view path) {
  const std::string name = to_lower(path.substr(path.rfind('/') + 1));
  if (starts_with(name, "cudart64_") || starts_with(name, "cudart32_")) {
    const int number = parse_count(name.substr(9, name.find_first_of(".-") - 9)).value_or(0);
    if (number == 0) return std::nullopt;
    return number < 30 ? Version{number, 0} : Version{number / 10, number % 10};
  }
  const auto suffix = name.find(".so.");
  const bool is_runtime = starts_with(name, "libcudart.") || starts_with(name, "libcudart-");
  if (!is_runtime || suffix == std::string::npos) return std::nullopt;
  const auto parts = split(std::string_view(name).substr(suffix + 4), '.');
  const auto first = parse_count(parts[0]);
  if (!first) return std::nullopt;
  return Version{*first, parts.size() > 1 ? parse_count(parts[1]).value_or(0) : 0};
}

void add_section(const HostSection& section, const std::vector<RuntimeMarker>& markers,
                 DeviceCode& code) {
  std::vector<CodeModule> modules;
  if (section.use == Use::data) {
    EmbeddedCode found = find_embedded(section.bytes, true, markers);
    modules = std::move(found.modules);
    if (found.static_runtime) code.runtime = found.static_runtime;
  } else if (section.use != Use::wrappers) {
    modules = read_fatbins(section.bytes);
  }
  for (CodeModule& module : modules) {
    module.section = section.name;
    if (section.use == Use::relocatable_fatbins) module.role = Role::relocatable;
    code.modules.push_back(std::move(module));
  }
}

DeviceCode read_sections(std::vector<HostSection> sections,
                         const std::vector<RuntimeMarker>& markers) {
  std::stable_sort(sections.begin(), sections.end(), [](const auto& a, const auto& b) {
    return a.bytes.offset() < b.bytes.offset();
  });
  DeviceCode code;
  std::uint64_t read_until = 0;
  for (const HostSection& section : sections) {
    if (section.bytes.size() == 0) continue;
    if (section.bytes.offset() < read_until) {
      if (section.use == Use::data) continue;
      damaged("section " + section.name, section.bytes.offset(), "it overlaps the one before");
    }
    read_until = section.bytes.offset() + section.bytes.size();
    add_section(section, markers, code);
  }
  return code;
}

// The runtime registers each container through a wrapper, whose version is 2 for the device
// linker's output.
void read_wrappers(const Region& wrappers, unsigned pointer_size, const PointerReader& target_of,
                   DeviceCode& code) {
  constexpr std::uint64_t linked_wrapper = 0x2466243B1;
  if (!code.runtime) code.runtime = Runtime{true, std::nullopt};
  const Record table = wrappers.load("fatbin wrapper table");
  if (code.is_object) {  // its pointers are not filled in yet
    if (code.modules.size() == 1 && table.size() >= 8 && table.u64(0) == linked_wrapper)
      code.modules[0].role = Role::linked;
    return;
  }
  // Following a pointer can be slow, and matters only where relocatable code can stand in.
  const auto is_relocatable = [](const CodeModule& module) {
    return module.role == Role::relocatable;
  };
  if (std::none_of(code.modules.begin(), code.modules.end(), is_relocatable)) return;

  int lookups_left = 256;  // a file has one for each device link
  for (std::uint64_t at = 0; at + 8 + pointer_size <= table.size() && lookups_left > 0; at += 8) {
    if (table.u64(at) != linked_wrapper) continue;
    --lookups_left;
    const auto target = target_of(at + 8);
    for (CodeModule& module : code.modules) {
      if (module.offset == target && module.role == Role::standalone) module.role = Role::linked;
    }
  }
}

void add_needed(std::vector<std::string> libraries, DeviceCode& code) {
  code.needed = std::move(libraries);
  for (const std::string& library : code.needed) {
    const auto version = runtime_of_library(library);
    if (version && (!code.runtime || code.runtime->version <= version)) {
      code.runtime = Runtime{false, version};
    }
  }
}

// A file stripped of its section table still has its containers, somewhere in what is loaded.
DeviceCode read_segments(const ElfFile& elf, const std::vector<RuntimeMarker>& markers) {
  std::vector<HostSection> parts;
  for (const ElfSegment& segment : elf.segments()) {
    if (!segment.is_loaded()) continue;
    parts.push_back(
        {"", Use::data, elf.file().slice(segment.offset, segment.file_size, "ELF segment")});
  }
  DeviceCode code = read_sections(std::move(parts), markers);
  for (CodeModule& module : code.modules) {
    if (module.is_fatbin) module.role = Role::standalone;
  }
  return code;
}

}  // namespace

DeviceCode read_host_file(const ElfFile& elf, const std::vector<RuntimeMarker>& runtime_markers) {
  constexpr std::uint32_t llvm_offloading = 0x6FFF4C0B;
  std::vector<HostSection> sections;
  for (const ElfSection& section : elf.sections()) {
    const Use use = use_of_section(section.name, section.is_code());
    if (use != Use::nothing && (section.is_program_data() || section.type == llvm_offloading)) {
      sections.push_back({section.name, use, elf.contents(section)});
    }
  }
  DeviceCode code = elf.sections().empty() ? read_segments(elf, runtime_markers)
                                           : read_sections(std::move(sections), runtime_markers);
  code.format = FileFormat::elf;
  code.is_object = elf.segments().empty();
  code.host_machine = machine_name(elf.machine());

  if (const ElfSection* wrappers = elf.find_section(".nvFatBinSegment")) {
    const auto target_of = [&](std::uint64_t at) {
      const auto pointer = elf.pointer_at(wrappers->address + at);
      return pointer ? elf.offset_of_address(*pointer) : std::nullopt;
    };
    read_wrappers(elf.contents(*wrappers), elf.is_64_bit() ? 8 : 4, target_of, code);
  }
  ElfLinkage linkage = elf.linkage();
  code.soname = linkage.soname;
  add_needed(std::move(linkage.needed), code);
  return code;
}

DeviceCode read_host_file(const PeFile& pe, const std::vector<RuntimeMarker>& runtime_markers) {
  std::vector<HostSection> sections;
  std::optional<Region> wrappers;
  for (const PeSection& section : pe.sections()) {
    const Use use = use_of_section(section.name, section.is_code);
    if (use != Use::nothing) sections.push_back({section.name, use, pe.contents(section)});
    if (use == Use::wrappers) wrappers = pe.contents(section);
  }
  DeviceCode code = read_sections(std::move(sections), runtime_markers);
  code.is_object = pe.is_object();
  code.format = code.is_object ? FileFormat::coff : FileFormat::pe;
  code.host_machine = machine_name(pe.machine());

  if (wrappers) {
    const unsigned size = pe.pointer_size();
    const auto target_of = [&](std::uint64_t at) {
      return pe.offset_of_pointer(wrappers->record(at, size, "fatbin wrapper").integer(0, size));
    };
    read_wrappers(*wrappers, size, target_of, code);
  }
  add_needed(pe.imports(), code);
  return code;
}

}  // namespace fdtdk::binary
