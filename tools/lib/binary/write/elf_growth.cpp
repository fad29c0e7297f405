#include "binary/write/elf_growth.hpp"

#include <elf.h>

#include <algorithm>
#include <cstddef>

namespace fdtdk::binary {
namespace {

constexpr std::uint64_t segment_size = sizeof(Elf64_Phdr);
constexpr std::uint64_t section_size = sizeof(Elf64_Shdr);
constexpr std::uint64_t smallest_page = 4096;
// Far beyond any real file, and low enough that no sum overflows.
constexpr std::uint64_t highest_address = std::uint64_t{1} << 46;

std::uint64_t segments_offset(const ElfFile& elf) {
  return elf.header().u64(offsetof(Elf64_Ehdr, e_phoff));
}

std::size_t names_index(const ElfFile& elf) {
  return elf.header().u16(offsetof(Elf64_Ehdr, e_shstrndx));
}

// The loader finds these through a program header or a dynamic entry, and no code refers to them.
bool is_movable(const ElfSection& section) {
  constexpr std::uint32_t types[] = {SHT_NOTE,   SHT_HASH,       SHT_GNU_HASH,   SHT_DYNSYM,
                                     SHT_STRTAB, SHT_GNU_versym, SHT_GNU_verdef, SHT_GNU_verneed};
  return section.is_loaded() && (section.name == ".interp" ||
                                 std::count(std::begin(types), std::end(types), section.type) > 0);
}

bool is_movable(const ElfSegment& segment) {
  constexpr std::uint32_t gnu_property = 0x6474E553;
  return segment.type == PT_INTERP || segment.type == PT_NOTE || segment.type == gnu_property;
}

bool points_to_movable(std::uint64_t tag) {
  constexpr std::uint64_t tags[] = {DT_HASH,   DT_GNU_HASH, DT_SYMTAB, DT_STRTAB,
                                    DT_VERSYM, DT_VERDEF,   DT_VERNEED};
  return std::count(std::begin(tags), std::end(tags), tag) > 0;
}

bool has_plain_tables(const ElfFile& elf) {
  const Record& header = elf.header();
  const auto is_sane = [](const ElfSegment& segment) {
    return std::max({segment.offset, segment.file_size, segment.address, segment.memory_size,
                     segment.alignment}) < highest_address;
  };
  return header.u16(offsetof(Elf64_Ehdr, e_phentsize)) == segment_size &&
         header.u16(offsetof(Elf64_Ehdr, e_shentsize)) == section_size &&
         elf.segments().size() < PN_XNUM - 1 && elf.sections().size() < SHN_LORESERVE / 2 &&
         names_index(elf) > 0 && names_index(elf) < elf.sections().size() &&
         std::all_of(elf.segments().begin(), elf.segments().end(), is_sane);
}

// Self-extracting programs find their payload from the end of the file.
bool has_trailing_data(const ElfFile& elf) {
  std::uint64_t end = elf.tables_end();
  for (const ElfSection& section : elf.sections()) {
    if (section.has_bytes()) end = std::max(end, section.offset + elf.contents(section).size());
  }
  for (const ElfSegment& segment : elf.segments()) {
    end = std::max(end, segment.offset + segment.file_size);
  }
  constexpr std::size_t most_padding = 1 << 16;
  const std::string rest = elf.file().peek(end, most_padding + 1);
  return rest.size() > most_padding || rest.find_first_not_of('\0') != std::string::npos;
}

}  // namespace

std::optional<std::string> obstacle_to_growth(const ElfFile& elf) {
  const auto is_loaded = [](const ElfSegment& segment) { return segment.is_loaded(); };
  if (std::none_of(elf.segments().begin(), elf.segments().end(), is_loaded)) {
    return "it is in an object file";
  }
  if (elf.sections().empty()) return "the file has lost its section table";
  if (!elf.is_64_bit()) return "it is in a 32-bit file";
  if (!has_plain_tables(elf)) return "the file's header tables are unusual";
  if (has_trailing_data(elf)) return "other data is appended to the file";
  return std::nullopt;
}

ElfGrowth::ElfGrowth(const ElfFile& elf)
    : elf_(elf),
      header_(elf.header().bytes()),
      segments_(elf.file().peek(segments_offset(elf), elf.segments().size() * segment_size)),
      sections_(elf.file().peek(elf.header().u64(offsetof(Elf64_Ehdr, e_shoff)),
                                elf.sections().size() * section_size)),
      names_(elf.contents(elf.sections()[names_index(elf)]).load("ELF section names").bytes()),
      in_the_way_(span_in_the_way()) {
  choose_place();
  if (in_the_way_) {
    table_.offset = segments_offset(elf);
    move_span(*in_the_way_);
  } else {
    table_ = allocate(segments_.size() + segment_size, 8);
  }
}

// Whole sections and segments move, so the span grows until it cuts none.
std::optional<ElfGrowth::Span> ElfGrowth::span_in_the_way() const {
  const std::uint64_t table_end = segments_offset(elf_) + segments_.size();
  Span span{table_end, table_end + segment_size};
  bool movable = true;
  const auto include = [&](std::uint64_t at, std::uint64_t size, bool can_move) {
    if (!span.overlaps(at, size)) return;
    movable = movable && can_move && at >= span.start;
    span.end = std::max(span.end, at + size);
  };
  for (std::uint64_t before = 0; movable && before != span.end;) {
    before = span.end;
    for (const ElfSection& section : elf_.sections()) {
      if (section.has_bytes()) include(section.offset, section.size, is_movable(section));
    }
    for (const ElfSegment& segment : elf_.segments()) {
      if (!segment.is_loaded()) include(segment.offset, segment.file_size, is_movable(segment));
    }
  }
  const auto holds_table_and_span = [&](const ElfSegment& segment) {
    return segment.is_loaded() && segment.offset <= segments_offset(elf_) &&
           span.end <= segment.offset + segment.file_size;
  };
  const bool is_loaded =
      std::any_of(elf_.segments().begin(), elf_.segments().end(), holds_table_and_span);
  return movable && is_loaded ? std::optional(span) : std::nullopt;
}

void ElfGrowth::choose_place() {
  std::optional<std::uint64_t> base;
  std::uint64_t top = 0;
  bool is_program = false;
  alignment_ = smallest_page;
  for (const ElfSegment& segment : elf_.segments()) {
    is_program = is_program || segment.type == PT_INTERP;
    if (!segment.is_loaded()) continue;
    if (!base) base = segment.address - segment.offset;
    top = std::max(top, segment.address + segment.memory_size);
    alignment_ = std::max(alignment_, segment.alignment);
  }
  top = round_up(top, alignment_);
  start_.offset = round_up(elf_.file().size(), smallest_page);
  start_.address = top + start_.offset % alignment_;
  if (!in_the_way_ && is_program) {
    // Before 5.18, Linux tells a program that its headers are at the base plus their file offset.
    start_.offset = std::max(start_.offset, top - *base);
    start_.address = *base + start_.offset;
  }
  end_ = start_.offset;
}

ElfGrowth::Place ElfGrowth::allocate(std::uint64_t size, std::uint64_t alignment,
                                     std::uint64_t phase) {
  const std::uint64_t offset = round_up(end_, alignment) + phase;
  end_ = offset + size;
  return {offset, start_.address + (offset - start_.offset)};
}

void ElfGrowth::move_span(Span span) {
  constexpr std::uint64_t widest_alignment = 64;
  const std::uint64_t size = span.end - span.start;
  const Place to = allocate(size, widest_alignment, span.start % widest_alignment);
  const auto moved = [&](std::uint64_t offset) {
    return Place{to.offset + (offset - span.start), to.address + (offset - span.start)};
  };
  patches_.emplace_back(to.offset, elf_.file().slice(span.start, size, "ELF sections"));
  patches_.emplace_back(span.start, std::string(size, '\0'));

  for (std::size_t i = 0; i < elf_.segments().size(); ++i) {
    const ElfSegment& segment = elf_.segments()[i];
    if (is_movable(segment) && span.overlaps(segment.offset, segment.file_size)) {
      move_segment(i, moved(segment.offset));
    }
  }
  for (std::size_t i = 0; i < elf_.sections().size(); ++i) {
    const ElfSection& section = elf_.sections()[i];
    if (!section.has_bytes() || !span.overlaps(section.offset, section.size)) continue;
    const Place place = moved(section.offset);
    put(sections_, i * section_size + offsetof(Elf64_Shdr, sh_offset), 8, place.offset);
    put(sections_, i * section_size + offsetof(Elf64_Shdr, sh_addr), 8, place.address);
    move_dynamic_entries(section.address, place.address);
    move_symbols(i, place.address - section.address);
  }
}

void ElfGrowth::move_segment(std::size_t index, Place to) {
  put(segments_, index * segment_size + offsetof(Elf64_Phdr, p_offset), 8, to.offset);
  put(segments_, index * segment_size + offsetof(Elf64_Phdr, p_vaddr), 8, to.address);
  put(segments_, index * segment_size + offsetof(Elf64_Phdr, p_paddr), 8, to.address);
}

void ElfGrowth::move_dynamic_entries(std::uint64_t from, std::uint64_t to) {
  for (const ElfSegment& segment : elf_.segments()) {
    if (segment.type != PT_DYNAMIC) continue;
    const Record table = elf_.file().record(segment.offset, segment.file_size, "ELF dynamic table");
    for (std::uint64_t at = 0; at + sizeof(Elf64_Dyn) <= table.size(); at += sizeof(Elf64_Dyn)) {
      const auto entry = table.as<Elf64_Dyn>(at);
      if (entry.d_tag == DT_NULL) break;
      if (points_to_movable(entry.d_tag) && entry.d_un.d_ptr == from) {
        patches_.emplace_back(segment.offset + at + offsetof(Elf64_Dyn, d_un),
                              little_endian(to, 8));
      }
    }
  }
}

// Such as glibc's __abi_tag, which names a note.
void ElfGrowth::move_symbols(std::size_t section, std::uint64_t shift) {
  const ElfSection* symbols = elf_.find_section(".symtab");
  if (symbols == nullptr) return;
  const Record table = elf_.contents(*symbols).load("ELF symbol table");
  for (std::uint64_t at = 0; at + sizeof(Elf64_Sym) <= table.size(); at += sizeof(Elf64_Sym)) {
    if (table.u16(at + offsetof(Elf64_Sym, st_shndx)) != section) continue;
    const std::uint64_t value = at + offsetof(Elf64_Sym, st_value);
    patches_.emplace_back(symbols->offset + value, little_endian(table.u64(value) + shift, 8));
  }
}

ElfGrowth::Place ElfGrowth::supersede(const ElfSection& old, std::string_view old_name,
                                      std::uint64_t size) {
  const std::uint64_t alignment = std::clamp<std::uint64_t>(old.alignment, 8, smallest_page);
  const Place place = allocate(size, alignment);
  const std::uint64_t at = (&old - elf_.sections().data()) * section_size;
  std::string header = sections_.substr(at, section_size);
  put(header, offsetof(Elf64_Shdr, sh_flags), 8, old.flags & ~std::uint64_t{SHF_WRITE});
  put(header, offsetof(Elf64_Shdr, sh_addr), 8, place.address);
  put(header, offsetof(Elf64_Shdr, sh_offset), 8, place.offset);
  put(header, offsetof(Elf64_Shdr, sh_size), 8, size);
  put(header, offsetof(Elf64_Shdr, sh_addralign), 8, alignment);
  sections_ += header;
  put(sections_, at + offsetof(Elf64_Shdr, sh_name), 4, names_.size());
  names_.append(old_name).push_back('\0');
  return place;
}

void ElfGrowth::write_segments() {
  const std::uint64_t table_size = segments_.size() + segment_size;
  const auto set_size = [&](std::size_t index, std::uint64_t size) {
    put(segments_, index * segment_size + offsetof(Elf64_Phdr, p_filesz), 8, size);
    put(segments_, index * segment_size + offsetof(Elf64_Phdr, p_memsz), 8, size);
  };
  std::size_t index = 0;  // load segments stand in the order of their addresses
  for (std::size_t i = 0; i < elf_.segments().size(); ++i) {
    if (elf_.segments()[i].is_loaded()) index = i + 1;
    if (elf_.segments()[i].type != PT_PHDR) continue;
    set_size(i, table_size);
    if (!in_the_way_) move_segment(i, table_);
  }
  std::string added(segment_size, '\0');
  put(added, offsetof(Elf64_Phdr, p_type), 4, PT_LOAD);
  put(added, offsetof(Elf64_Phdr, p_flags), 4, PF_R);
  put(added, offsetof(Elf64_Phdr, p_align), 8, alignment_);
  segments_.insert(index * segment_size, added);
  move_segment(index, start_);
  set_size(index, end_ - start_.offset);

  put(header_, offsetof(Elf64_Ehdr, e_phoff), 8, table_.offset);
  put(header_, offsetof(Elf64_Ehdr, e_phnum), 2, table_size / segment_size);
  patches_.emplace_back(table_.offset, segments_);
}

void ElfGrowth::write_sections() {
  const std::uint64_t at = names_index(elf_) * section_size;
  put(sections_, at + offsetof(Elf64_Shdr, sh_offset), 8, end_);
  put(sections_, at + offsetof(Elf64_Shdr, sh_size), 8, names_.size());
  patches_.emplace_back(end_, names_);

  const std::uint64_t table = round_up(end_ + names_.size(), 8);
  put(header_, offsetof(Elf64_Ehdr, e_shoff), 8, table);
  put(header_, offsetof(Elf64_Ehdr, e_shnum), 2, sections_.size() / section_size);
  patches_.emplace_back(table, sections_);
}

Patches ElfGrowth::finish() && {
  write_segments();
  write_sections();
  patches_.emplace_back(0, header_);
  return std::move(patches_);
}

}  // namespace fdtdk::binary
