#pragma once

// Reads the value that a pattern's placeholder stands for.

#include <optional>
#include <string_view>

#include "explain/match/sighting.hpp"

namespace fdtdk::explain {

enum class Placeholder {
  arch,         ///< sm_90a, compute_90, 90, 9.0, (9, 0) or 900
  archs,        ///< a list of these
  gpu,          ///< as `arch`
  have,         ///< a version: 12.4, 12.4.131, 12_4, 12 or 12040
  need,         ///< as `have`
  have_packed,  ///< a version whose last digit is the minor one: 124
  need_packed,  ///< as `have_packed`
  code,         ///< an error's number
  driver,       ///< 535.104.05, into `name`
  word,         ///< a symbol's or a file's name, into `name`
  whole,        ///< the word that the pattern has stopped within, into `name`
  path,         ///< a word with its folders, into `name`
  product,      ///< capitalised words, into `name`
};

/// Throws on a name that is none.
Placeholder placeholder_named(std::string_view name);

/// Reads at `at`, and returns where the value ends. With `wrapped`, the value goes on after the
/// line break that follows it, and there is none without such a break.
std::optional<std::size_t> read_placeholder(Placeholder placeholder, std::string_view text,
                                            std::size_t at, bool wrapped, Values& values);

}  // namespace fdtdk::explain
