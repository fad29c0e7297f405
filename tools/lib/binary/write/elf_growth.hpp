#pragma once

// Adds a read-only load segment to the end of a program or library. No code or data moves.
//
// The segment needs one more program header. strip and older kernels want that table to stay at
// the front, so the few sections behind it, which only the loader reads, make way and go into the
// new segment. Where something else stands there, the table itself goes.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "binary/elf.hpp"
#include "binary/write/patch.hpp"

namespace fdtdk::binary {

/// Why this file cannot take another segment, if it cannot.
std::optional<std::string> obstacle_to_growth(const ElfFile& elf);

class ElfGrowth {
 public:
  struct Place {
    std::uint64_t offset, address;
  };

  /// `elf` must outlive this, and have no obstacle_to_growth.
  explicit ElfGrowth(const ElfFile& elf);

  /// Makes room for a section that takes over the name of `old`, which becomes `old_name`.
  Place supersede(const ElfSection& old, std::string_view old_name, std::uint64_t size);

  /// All the changes, apart from the contents of the new sections.
  Patches finish() &&;

 private:
  struct Span {
    std::uint64_t start, end;

    bool overlaps(std::uint64_t at, std::uint64_t size) const {
      return size > 0 && at < end && start < at + size;
    }
  };

  std::optional<Span> span_in_the_way() const;
  void choose_place();
  Place allocate(std::uint64_t size, std::uint64_t alignment, std::uint64_t phase = 0);
  void move_span(Span span);
  void move_dynamic_entries(std::uint64_t from, std::uint64_t to);
  void move_symbols(std::size_t section, std::uint64_t shift);
  void move_segment(std::size_t index, Place to);
  void write_segments();
  void write_sections();

  const ElfFile& elf_;
  std::string header_, segments_, sections_, names_;
  std::optional<Span> in_the_way_;  ///< Absent if the table of program headers has to move.
  Place start_ = {};
  Place table_ = {};
  std::uint64_t end_ = 0;
  std::uint64_t alignment_ = 0;
  Patches patches_;
};

}  // namespace fdtdk::binary
