#include "binary/elf.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fdtdk::binary {
namespace {

// A cubin has a section for each kernel, under its mangled name, which nobody here needs whole.
constexpr std::size_t longest_section_name = 64;
constexpr std::size_t longest_symbol = 1 << 16;
constexpr std::size_t longest_path_list = 1 << 16;
constexpr std::uint64_t most_dynamic_entries = 4096;

struct Elf32 {
  using Ehdr = Elf32_Ehdr;
  using Phdr = Elf32_Phdr;
  using Shdr = Elf32_Shdr;
  using Sym = Elf32_Sym;
  using Dyn = Elf32_Dyn;
  using Rela = Elf32_Rela;
  using Addr = Elf32_Addr;
};

struct Elf64 {
  using Ehdr = Elf64_Ehdr;
  using Phdr = Elf64_Phdr;
  using Shdr = Elf64_Shdr;
  using Sym = Elf64_Sym;
  using Dyn = Elf64_Dyn;
  using Rela = Elf64_Rela;
  using Addr = Elf64_Addr;
};

/// Calls `read` with an Elf32 or an Elf64.
template <class Read>
auto with_class(bool is_64_bit, Read read) {
  return is_64_bit ? read(Elf64()) : read(Elf32());
}

bool has_64_bit_class(const Region& file) {
  const Record ident = file.record(0, EI_NIDENT, "ELF header");
  if (ident.view(0, SELFMAG) != elf_magic) ident.reject("the ELF signature is missing");
  if (ident.u8(EI_CLASS) != ELFCLASS32 && ident.u8(EI_CLASS) != ELFCLASS64) {
    ident.reject("the class is neither 32 nor 64 bits");
  }
  if (ident.u8(EI_DATA) != ELFDATA2LSB) ident.reject("the byte order is not little-endian");
  return ident.u8(EI_CLASS) == ELFCLASS64;
}

std::string read_c_string(const Region& file, std::uint64_t at) {
  const std::string text = file.from(at, "ELF dynamic string").peek(0, longest_path_list);
  return text.substr(0, text.find('\0'));
}

}  // namespace

ElfFile::ElfFile(const Region& file)
    : file_(file),
      is_64_bit_(has_64_bit_class(file)),
      header_(file.record(0, is_64_bit_ ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr), "ELF header")) {
  is_64_bit_ ? read_headers<Elf64>() : read_headers<Elf32>();
}

template <class Class>
void ElfFile::read_headers() {
  const auto header = header_.as<typename Class::Ehdr>(0);
  machine_ = header.e_machine;
  flags_ = header.e_flags;
  read_segments<Class>(header);
  read_sections<Class>(header);
}

Record ElfFile::read_table(std::uint64_t at, std::uint64_t count, std::uint64_t entry_size,
                           const char* name) {
  if (count > UINT32_MAX) header_.reject(fmt::format("it counts {} entries in a {}", count, name));
  Record table = file_.record(at, count * entry_size, name);
  tables_end_ = std::max(tables_end_, at + table.size());
  return table;
}

template <class Class>
void ElfFile::read_segments(const typename Class::Ehdr& header) {
  using Phdr = typename Class::Phdr;
  if (header.e_phnum == 0) return;
  if (header.e_phentsize < sizeof(Phdr)) header_.reject("the program headers are too small");
  const Record table =
      read_table(header.e_phoff, header.e_phnum, header.e_phentsize, "ELF program header table");
  for (std::uint64_t at = 0; at < table.size(); at += header.e_phentsize) {
    const auto entry = table.as<Phdr>(at);
    segments_.push_back({entry.p_type, entry.p_offset, entry.p_vaddr, entry.p_filesz, entry.p_memsz,
                         entry.p_align});
  }
}

template <class Class>
void ElfFile::read_sections(const typename Class::Ehdr& header) {
  using Shdr = typename Class::Shdr;
  if (header.e_shoff == 0) return;
  if (header.e_shentsize < sizeof(Shdr)) header_.reject("the section headers are too small");

  // Values too large for the file header stand in the first section header.
  const Record start = file_.record(header.e_shoff, header.e_shentsize, "ELF section header table");
  const auto first = start.as<Shdr>(0);
  const std::uint64_t count = header.e_shnum != 0 ? header.e_shnum : first.sh_size;
  const std::uint64_t names_index =
      header.e_shstrndx != SHN_XINDEX ? header.e_shstrndx : first.sh_link;

  const Record table =
      read_table(header.e_shoff, count, header.e_shentsize, "ELF section header table");
  for (std::uint64_t at = 0; at < table.size(); at += header.e_shentsize) {
    const auto entry = table.as<Shdr>(at);
    sections_.push_back({"", entry.sh_type, entry.sh_flags, entry.sh_addr, entry.sh_offset,
                         entry.sh_size, entry.sh_link, entry.sh_addralign});
  }
  if (names_index == SHN_UNDEF) return;
  if (names_index >= count) header_.reject("the section of section names does not exist");
  const ElfSection& holder = sections_[names_index];
  const Record names = file_.record(holder.offset, holder.size, "ELF section name table");
  for (std::uint64_t i = 0; i < count; ++i) {
    sections_[i].name =
        names.c_string(table.as<Shdr>(i * header.e_shentsize).sh_name, longest_section_name);
  }
}

const ElfSection* ElfFile::find_section(std::string_view name) const {
  const auto found = std::find_if(sections_.begin(), sections_.end(),
                                  [&](const ElfSection& section) { return section.name == name; });
  // Sections have no bits in a file of separated debug information
  return found == sections_.end() || found->type == SHT_NOBITS ? nullptr : &*found;
}

Region ElfFile::contents(const ElfSection& section) const {
  return file_.slice(section.offset, section.size, "ELF section " + section.name);
}

std::optional<std::uint64_t> ElfFile::offset_of_address(std::uint64_t address) const {
  for (const ElfSegment& segment : segments_) {
    if (segment.is_loaded() && address >= segment.address &&
        address - segment.address < segment.file_size) {
      return segment.offset + (address - segment.address);
    }
  }
  return std::nullopt;
}

std::optional<std::uint64_t> ElfFile::pointer_at(std::uint64_t address) const {
  const auto offset = offset_of_address(address);
  if (!offset) return std::nullopt;
  return with_class(is_64_bit_, [&](auto elf_class) -> std::optional<std::uint64_t> {
    using Addr = typename decltype(elf_class)::Addr;
    using Rela = typename decltype(elf_class)::Rela;
    const std::uint64_t stored =
        file_.record(*offset, sizeof(Addr), "ELF pointer").integer(0, sizeof(Addr));
    const ElfSection* relocations = find_section(".rela.dyn");
    if (stored != 0 || relocations == nullptr || relocations->type != SHT_RELA) return stored;

    // Some linkers leave the place empty, and give the value in the relocation alone.
    const Record table = contents(*relocations).load("ELF relocation table");
    for (std::uint64_t at = 0; at + sizeof(Rela) <= table.size(); at += sizeof(Rela)) {
      const auto relocation = table.as<Rela>(at);
      if (relocation.r_offset == address) return static_cast<Addr>(relocation.r_addend);
    }
    return std::nullopt;
  });
}

ElfLinkage ElfFile::linkage() const {
  const auto dynamic = std::find_if(segments_.begin(), segments_.end(),
                                    [](const ElfSegment& s) { return s.type == PT_DYNAMIC; });
  const bool debug_file = !sections_.empty() && find_section(".dynamic") == nullptr;
  if (dynamic == segments_.end() || debug_file) return {};

  std::vector<std::pair<std::int64_t, std::uint64_t>> entries;
  std::optional<std::uint64_t> strings;
  with_class(is_64_bit_, [&](auto elf_class) {
    using Dyn = typename decltype(elf_class)::Dyn;
    const Record table = file_.record(
        dynamic->offset, std::min(dynamic->file_size, most_dynamic_entries * sizeof(Dyn)),
        "ELF dynamic table");
    for (std::uint64_t at = 0; at + sizeof(Dyn) <= table.size(); at += sizeof(Dyn)) {
      const auto entry = table.as<Dyn>(at);
      if (entry.d_tag == DT_NULL) break;
      entries.emplace_back(entry.d_tag, entry.d_un.d_val);
      if (entry.d_tag == DT_STRTAB) strings = offset_of_address(entry.d_un.d_ptr);
    }
  });
  if (!strings) return {};

  ElfLinkage linkage;
  for (const auto& [tag, value] : entries) {
    if (tag == DT_NEEDED) linkage.needed.push_back(read_c_string(file_, *strings + value));
    if (tag == DT_SONAME) linkage.soname = read_c_string(file_, *strings + value);
    if (tag == DT_RPATH) linkage.rpath = read_c_string(file_, *strings + value);
    if (tag == DT_RUNPATH) linkage.runpath = read_c_string(file_, *strings + value);
  }
  return linkage;
}

void ElfFile::for_each_symbol(std::string_view table_name,
                              const std::function<void(const ElfSymbol&)>& visit) const {
  const ElfSection* section = find_section(table_name);
  if (section == nullptr) return;
  const Record table = contents(*section).load("ELF symbol table");
  if (section->link >= sections_.size()) table.reject("its string table does not exist");
  const Record names = contents(sections_[section->link]).load("ELF string table");
  with_class(is_64_bit_, [&](auto elf_class) {
    using Sym = typename decltype(elf_class)::Sym;
    for (std::uint64_t at = sizeof(Sym); at + sizeof(Sym) <= table.size(); at += sizeof(Sym)) {
      const auto symbol = table.as<Sym>(at);
      visit({names.c_string(symbol.st_name, longest_symbol), symbol.st_other,
             ELF64_ST_TYPE(symbol.st_info) == STT_FUNC, symbol.st_shndx != SHN_UNDEF,
             ELF64_ST_BIND(symbol.st_info) == STB_WEAK});
    }
  });
}

}  // namespace fdtdk::binary
