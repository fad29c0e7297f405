#pragma once

#include <cstdio>
#include <fdtdk/error.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace fdtdk::cli {

enum class Colour { none, green, yellow, red, bold };

inline Colour colour_of_status(int exit_status) {
  constexpr Colour colours[] = {Colour::green, Colour::red, Colour::red, Colour::yellow};
  return colours[exit_status];
}

/// Text for people. Whatever passes through here has its control characters escaped.
class Terminal {
 public:
  /// Colours only a terminal, and only if NO_COLOR is unset or empty.
  explicit Terminal(std::FILE* stream);

  Terminal& put(std::string_view text, Colour colour = Colour::none);
  void line(std::string_view text = {}) { put(text).end_line(); }
  void finding(const Finding& finding, std::string_view indent);

  struct Cell {
    std::string text;
    Colour colour = Colour::none;
  };
  using Row = std::vector<Cell>;
  /// The first row is the heading.
  void table(const std::vector<Row>& rows, std::string_view indent = {});

 private:
  void end_line();

  std::FILE* stream_;
  bool coloured_;
};

bool is_terminal(std::FILE* stream);

/// Shortens from the left, since a path's end says most.
std::string keep_end(const std::string& text, std::size_t width);

}  // namespace fdtdk::cli
