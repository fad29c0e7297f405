#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "binary/region.hpp"

namespace fdtdk::binary {

struct PeSection {
  std::string name;
  std::uint64_t address, offset, size;
  bool is_code;
};

bool is_pe(const Region& file);
bool is_coff_object(const Region& file);

/// A Windows program or DLL, or a COFF object, which shares its section table.
class PeFile {
 public:
  explicit PeFile(const Region& file);

  std::uint16_t machine() const { return machine_; }
  bool is_object() const { return file_.peek(0, 2) != "MZ"; }
  const std::vector<PeSection>& sections() const { return sections_; }
  Region contents(const PeSection& section) const;

  unsigned pointer_size() const { return pointer_size_; }
  std::optional<std::uint64_t> offset_of_pointer(std::uint64_t pointer) const;

  /// The DLLs that it imports.
  std::vector<std::string> imports() const;

 private:
  void read_optional_header(const Record& header);
  void read_sections(std::uint64_t at, std::uint64_t count, std::uint64_t strings_at);
  std::optional<std::uint64_t> offset_of_address(std::uint64_t address) const;

  Region file_;
  std::uint16_t machine_ = 0;
  unsigned pointer_size_ = 8;
  std::uint64_t image_base_ = 0;
  std::uint64_t imports_address_ = 0;
  std::vector<PeSection> sections_;
};

}  // namespace fdtdk::binary
