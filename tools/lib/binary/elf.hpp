#pragma once

#include <elf.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "binary/region.hpp"

namespace fdtdk::binary {

inline constexpr std::string_view elf_magic = ELFMAG;
inline constexpr std::uint16_t elf_machine_cuda = 190;  // EM_CUDA, which glibc 2.17 lacks

struct ElfSection {
  std::string name;
  std::uint32_t type;
  std::uint64_t flags, address, offset, size;
  std::uint32_t link;
  std::uint64_t alignment;

  bool is_program_data() const { return type == SHT_PROGBITS; }
  bool is_code() const { return (flags & SHF_EXECINSTR) != 0; }
  bool is_loaded() const { return (flags & SHF_ALLOC) != 0; }
  bool has_bytes() const { return type != SHT_NULL && type != SHT_NOBITS && size > 0; }
};

struct ElfSegment {
  std::uint32_t type;
  std::uint64_t offset, address, file_size, memory_size, alignment;

  bool is_loaded() const { return type == PT_LOAD; }
};

struct ElfSymbol {
  std::string_view name;
  std::uint8_t other;
  bool is_function;
  bool is_defined;
  bool is_weak;
};

/// What the dynamic loader reads.
struct ElfLinkage {
  std::string soname;
  std::vector<std::string> needed;
  std::optional<std::string> rpath;
  std::optional<std::string> runpath;
};

/// A little-endian ELF file of either class: a host file or a cubin.
class ElfFile {
 public:
  explicit ElfFile(const Region& file);

  const Region& file() const { return file_; }
  const Record& header() const { return header_; }
  bool is_64_bit() const { return is_64_bit_; }
  std::uint16_t machine() const { return machine_; }
  std::uint32_t flags() const { return flags_; }
  std::uint8_t abi_version() const { return header_.u8(EI_ABIVERSION); }

  const std::vector<ElfSection>& sections() const { return sections_; }
  const std::vector<ElfSegment>& segments() const { return segments_; }
  const ElfSection* find_section(std::string_view name) const;
  Region contents(const ElfSection& section) const;

  /// The end of the last header table, which in a cubin is the end of the file.
  std::uint64_t tables_end() const { return tables_end_; }

  std::optional<std::uint64_t> offset_of_address(std::uint64_t address) const;
  /// The pointer stored at `address` once relative relocations are applied.
  std::optional<std::uint64_t> pointer_at(std::uint64_t address) const;

  ElfLinkage linkage() const;
  /// `table` is ".symtab" or ".dynsym".
  void for_each_symbol(std::string_view table,
                       const std::function<void(const ElfSymbol&)>& visit) const;

 private:
  // `Class` names the structures of ELFCLASS32 or ELFCLASS64.
  template <class Class>
  void read_headers();
  template <class Class>
  void read_segments(const typename Class::Ehdr& header);
  template <class Class>
  void read_sections(const typename Class::Ehdr& header);
  Record read_table(std::uint64_t at, std::uint64_t count, std::uint64_t entry_size,
                    const char* name);

  Region file_;
  bool is_64_bit_;
  Record header_;
  std::uint16_t machine_ = 0;
  std::uint32_t flags_ = 0;
  std::vector<ElfSection> sections_;
  std::vector<ElfSegment> segments_;
  std::uint64_t tables_end_ = 0;
};

}  // namespace fdtdk::binary
