#include "render/terminal.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/text.hpp"
#include "compat/target.hpp"

namespace fdtdk::cli {
namespace {

bool continues_character(char byte) {
  return (byte & 0xC0) == 0x80;
}

std::size_t width_of(std::string_view text) {
  const std::string shown = printable(text);
  return shown.size() - std::count_if(shown.begin(), shown.end(), continues_character);
}

}  // namespace

bool is_terminal(std::FILE* stream) {
  return ::isatty(::fileno(stream)) == 1 && compat::process_environment("TERM") != "dumb";
}

std::string keep_end(const std::string& text, std::size_t width) {
  if (text.size() <= width) return text;
  std::size_t start = text.size() - (width - 3);
  while (start < text.size() && continues_character(text[start])) ++start;
  return "..." + text.substr(start);
}

Terminal::Terminal(std::FILE* stream)
    : stream_(stream),
      coloured_(is_terminal(stream) &&
                compat::process_environment("NO_COLOR").value_or("").empty()) {}

Terminal& Terminal::put(std::string_view text, Colour colour) {
  constexpr const char* codes[] = {"", "\033[32m", "\033[33m", "\033[1;31m", "\033[1m"};
  const bool paint = coloured_ && colour != Colour::none;
  std::fprintf(stream_, "%s%s%s", paint ? codes[static_cast<int>(colour)] : "",
               printable(text).c_str(), paint ? "\033[0m" : "");
  return *this;
}

void Terminal::end_line() {
  std::fputc('\n', stream_);
}

void Terminal::finding(const Finding& finding, std::string_view indent) {
  constexpr Colour colours[] = {Colour::bold, Colour::yellow, Colour::red};
  put(indent).put(to_string(finding.severity) + ("[" + finding.cause + "]"),
                  colours[static_cast<int>(finding.severity)]);
  line(": " + finding.message);
  for (const std::string& fix : finding.fixes) {
    put("  ").put(&fix == finding.fixes.data() ? "fix: " : "or:  ").line(fix);
  }
}

void Terminal::table(const std::vector<Row>& rows, std::string_view indent) {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], width_of(row[i].text));
  }
  for (const Row& row : rows) {
    put(indent);
    for (std::size_t i = 0; i < row.size(); ++i) {
      put(row[i].text, &row == rows.data() ? Colour::bold : row[i].colour);
      if (i + 1 < row.size()) put(std::string(widths[i] - width_of(row[i].text) + 2, ' '));
    }
    end_line();
  }
}

}  // namespace fdtdk::cli
