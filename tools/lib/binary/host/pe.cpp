#include "binary/host/pe.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace fdtdk::binary {
namespace {

constexpr std::string_view pe_signature{"PE\0\0", 4};
constexpr std::uint64_t section_header_size = 40;
constexpr std::size_t longest_name = 256;
constexpr std::size_t most_imports = 4096;

bool is_known_machine(std::uint16_t machine) {
  return machine == 0x8664 || machine == 0x14C || machine == 0xAA64;
}

// MSVC's /bigobj format, which large CUDA sources need.
bool is_big_object(const Region& file) {
  return file.peek(0, 6) == std::string_view("\0\0\xFF\xFF\x02\0", 6) &&
         file.peek(12, 4) == "\xC7\xA1\xBA\xD1";
}

std::string until_nul(std::string_view text) {
  return std::string(text.substr(0, text.find('\0')));
}

}  // namespace

bool is_pe(const Region& file) {
  if (file.size() < 64 || file.peek(0, 2) != "MZ") return false;
  const std::uint32_t at = file.record(0, 64, "DOS header").u32(60);
  const bool cut_short = !file.holds(at, 4) && contains(file.peek(64, 64), "This program");
  return cut_short || file.peek(at, 4) == pe_signature;
}

bool is_coff_object(const Region& file) {
  if (is_big_object(file)) return true;
  if (file.size() < 28) return false;
  // The format has no signature, so the header must be plausible, and a section name follow it.
  const Record header = file.record(0, 28, "COFF header");
  const std::string name = until_nul(header.view(20, 8));
  return is_known_machine(header.u16(0)) && header.u16(2) > 0 && header.u16(16) == 0 &&
         name.find_first_of("./_") == 0 && printable(name) == name;
}

PeFile::PeFile(const Region& file) : file_(file) {
  if (is_big_object(file)) {
    const Record header = file.record(0, 56, "COFF header");
    machine_ = header.u16(6);
    read_sections(56, header.u32(44), header.u32(48) + std::uint64_t{20} * header.u32(52));
    return;
  }
  const bool is_image = !is_object();
  const std::uint64_t at =
      is_image ? file.record(0, 64, "DOS header").u32(60) + std::uint64_t{4} : 0;
  const Record header = file.record(at, 20, "COFF header");
  machine_ = header.u16(0);
  if (is_image) read_optional_header(file.record(at + 20, header.u16(16), "PE optional header"));
  read_sections(at + 20 + header.u16(16), header.u16(2),
                header.u32(8) + std::uint64_t{18} * header.u32(12));
}

void PeFile::read_optional_header(const Record& header) {
  const bool wide = header.u16(0) == 0x20B;
  pointer_size_ = wide ? 8 : 4;
  image_base_ = wide ? header.u64(24) : header.u32(28);
  const std::uint64_t directories = wide ? 112 : 96;
  if (header.u32(directories - 4) >= 2) imports_address_ = header.u32(directories + 8);
}

void PeFile::read_sections(std::uint64_t at, std::uint64_t count, std::uint64_t strings_at) {
  const Record table = file_.record(at, count * section_header_size, "COFF section table");
  for (std::uint64_t entry = 0; entry < table.size(); entry += section_header_size) {
    std::string name = until_nul(table.view(entry, 8));
    if (const auto index = starts_with(name, "/") ? parse_count(name.substr(1)) : std::nullopt) {
      name = until_nul(file_.peek(strings_at + *index, longest_name));
    }
    // Stored sizes are rounded up in a program. An object has no virtual size.
    const std::uint32_t virtual_size = table.u32(entry + 8);
    const std::uint32_t offset = table.u32(entry + 20);
    std::uint32_t size = offset == 0 ? 0 : table.u32(entry + 16);
    if (virtual_size != 0) size = std::min(size, virtual_size);
    sections_.push_back(
        {name, table.u32(entry + 12), offset, size, (table.u32(entry + 36) & 0x20) != 0});
  }
}

Region PeFile::contents(const PeSection& section) const {
  return file_.slice(section.offset, section.size, "COFF section " + section.name);
}

std::optional<std::uint64_t> PeFile::offset_of_address(std::uint64_t address) const {
  for (const PeSection& section : sections_) {
    if (address >= section.address && address - section.address < section.size) {
      return section.offset + (address - section.address);
    }
  }
  return std::nullopt;
}

std::optional<std::uint64_t> PeFile::offset_of_pointer(std::uint64_t pointer) const {
  return image_base_ == 0 ? std::nullopt : offset_of_address(pointer - image_base_);
}

std::vector<std::string> PeFile::imports() const {
  std::vector<std::string> names;
  const auto table = imports_address_ == 0 ? std::nullopt : offset_of_address(imports_address_);
  while (table && names.size() < most_imports) {
    const Record entry = file_.record(*table + 20 * names.size(), 20, "PE import table");
    const auto name = offset_of_address(entry.u32(12));
    if (entry.u32(12) == 0 || !name) break;
    names.push_back(until_nul(file_.peek(*name, longest_name)));
  }
  return names;
}

}  // namespace fdtdk::binary
