#pragma once

// Patterns for messages. Case does not matter, any filler (see characters.hpp) matches any other,
// and a line may break anywhere. patterns/README.md gives the syntax.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "explain/match/placeholders.hpp"

namespace fdtdk::explain {

/// A match reaches no further than this from its anchor.
inline constexpr std::size_t pattern_reach = 2048;

struct Match {
  std::size_t begin = 0, end = 0;
  Values values;
};

/// May refuse a match by its values, or complete them.
using Filter = std::function<bool(Values&)>;

class Pattern {
 public:
  /// One pattern for each choice of alternatives.
  static std::vector<Pattern> expand(std::string_view source);

  /// Significant characters, in lower case, that every match holds in a row.
  const std::string& anchor() const { return anchor_; }
  bool has_placeholders() const;

  /// Matches around an anchor that ends at `anchor_end`.
  std::optional<Match> match(std::string_view text, std::size_t anchor_end,
                             const Filter& filter) const;

 private:
  enum class Kind { literal, placeholder, line_gap, long_gap, word_edge, line_edge };

  struct Element {
    Kind kind = Kind::literal;
    std::string text;  ///< Of a literal: lower case, with one blank for any filler.
    Placeholder placeholder = Placeholder::word;
  };

  class Attempt;

  explicit Pattern(std::string_view source);
  void choose_anchor();

  std::vector<Element> elements_;
  std::size_t anchor_element_ = 0;
  std::size_t reach_back_ = 0;  ///< How far before the anchor a match can begin.
  std::string anchor_;
};

}  // namespace fdtdk::explain
