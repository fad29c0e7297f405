#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "explain/match/sighting.hpp"

namespace fdtdk::explain {

/// The latest part of a log, as a terminal would show it: without colour codes or line prefixes,
/// and with '\n' for every kind of line end.
class Window {
 public:
  /// Takes UTF-8, cut anywhere.
  void append(std::string_view chunk);
  void finish();

  std::string_view text() const { return text_; }
  void forget(std::size_t size);

  /// The lines that hold this part of text(), shortened around it.
  std::vector<Line> lines_at(std::size_t begin, std::size_t end) const;

  std::uint64_t line_count() const { return number_ - (mid_line_ ? 0 : 1); }

 private:
  enum class Escape { none, begun, control_sequence, string };

  struct Start {
    std::size_t offset;
    std::uint64_t number;
  };

  void take_special(char c);
  void continue_escape(char c);
  void flush();
  void end_line();

  std::string text_;
  std::vector<Start> starts_;
  std::string pending_;       ///< The current line, until its prefix can be told.
  bool started_ = false;      ///< Part of the current line is in text_.
  bool mid_line_ = false;     ///< There are bytes after the last '\n'.
  std::uint64_t number_ = 1;  ///< As an editor counts: a lone '\r' does not add to it.
  Escape escape_ = Escape::none;
};

}  // namespace fdtdk::explain
