#include "explain/match/line_prefix.hpp"

#include <algorithm>

#include "explain/match/characters.hpp"

namespace fdtdk::explain {
namespace {

// Each function here returns the length of its kind of prefix, or 0.

constexpr std::size_t longest_prefix = 64;

template <class Predicate>
std::size_t span(std::string_view text, Predicate accepts) {
  std::size_t size = 0;
  while (size < text.size() && size < longest_prefix && accepts(text[size])) ++size;
  return size;
}

/// "[rank3]:", "[1,0]<stderr>:", "[node7:4411]", "(Worker pid=71)"
std::size_t bracketed(std::string_view line) {
  if (line[0] != '[' && line[0] != '(') return 0;
  const std::size_t end = line.substr(0, longest_prefix).find(line[0] == '[' ? ']' : ')');
  if (end == std::string_view::npos) return 0;
  const std::string_view inside = line.substr(1, end - 1);
  const bool is_label = line[0] == '(' ? contains(inside, "pid=")
                                       : std::any_of(inside.begin(), inside.end(), is_digit);
  if (!is_label || contains(inside, "CUDA") || contains(inside, "sm_")) return 0;
  std::size_t size = end + 1;
  if (starts_with(line.substr(size), "<std")) size = std::min(size + 8, line.size());
  return starts_with(line.substr(size), ":") ? size + 1 : size;
}

/// "12: " of srun, "gpu07: " of pdsh, "3>" of MSBuild, "worker-1  | " of Compose
std::size_t labelled(std::string_view line) {
  const std::size_t size = span(line, [](char c) { return is_in_name(c) || c == '-'; });
  if (size == 0) return 0;
  const std::string_view rest = line.substr(size);
  const std::size_t blanks = span(rest, [](char c) { return c == ' '; });
  if (blanks > 0 && starts_with(rest.substr(blanks), "| ")) return size + blanks + 1;
  if (!is_digit(line[size - 1]) || starts_with(line, "sm_") || starts_with(line, "compute_")) {
    return 0;
  }
  const bool ends = starts_with(rest, ": ") || rest == ":" || starts_with(rest, ">");
  return ends ? size + 1 : 0;
}

/// "2024-05-01T10:00:00.123Z", "02-26", "03:11:40,120:"
std::size_t time_stamp(std::string_view line) {
  if (!is_digit(line[0])) return 0;
  const std::size_t size = span(line, [](char c) {
    return is_digit(c) || c == '-' || c == ':' || c == '.' || c == ',' || c == 'T' || c == 'Z';
  });
  const bool ends = size == line.size() || line[size] == ' ';
  const bool shaped = size >= 5 && (line[2] == ':' || line[2] == '-' || line[4] == '-');
  return ends && shaped ? size : 0;
}

/// "#12 3.456" of BuildKit
std::size_t build_step(std::string_view line) {
  if (line.size() < 2 || line[0] != '#' || !is_digit(line[1])) return 0;
  const std::size_t step = std::min(span(line.substr(1), is_digit) + 2, line.size());
  const std::size_t seconds =
      span(line.substr(step), [](char c) { return is_digit(c) || c == '.'; });
  return step + seconds;
}

/// A logger's level before a time, pytest's "E", and the marks of a quotation.
std::size_t marker(std::string_view line) {
  if (line[0] == '>') {
    const std::size_t size = span(line, [](char c) { return c == '>'; });
    return starts_with(line.substr(size), " ") ? size : 0;
  }
  if (line[0] != 'E' && line[0] != 'W' && line[0] != 'I') return 0;
  if (starts_with(line, "E  ")) return 1;
  for (const std::string_view level : {"ERROR ", "WARNING ", "INFO "}) {
    const bool leads = line.size() > level.size() && starts_with(line, level);
    if (leads && time_stamp(line.substr(level.size())) > 0) return level.size();
  }
  return 0;
}

}  // namespace

std::string_view without_prefixes(std::string_view line) {
  while (true) {
    while (!line.empty() && line[0] == ' ') line.remove_prefix(1);
    if (line.empty()) return line;
    std::size_t size = 0;
    for (const auto kind : {bracketed, time_stamp, labelled, build_step, marker}) {
      if (size == 0) size = kind(line);
    }
    if (size == 0) return line;
    line.remove_prefix(size);
  }
}

}  // namespace fdtdk::explain
