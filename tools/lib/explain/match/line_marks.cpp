#include "explain/match/line_marks.hpp"

#include <algorithm>
#include <string>

#include "base/text.hpp"
#include "explain/match/pattern_files.hpp"

namespace fdtdk::explain {

std::set<Mark> marks_of(std::string_view line) {
  static const std::vector<MarkRow> rows = read_mark_rows();
  const std::string lower_case = to_lower(line);
  std::set<Mark> marks;
  for (const MarkRow& row : rows) {
    const std::string_view text = row.ignores_case ? lower_case : line;
    const auto occurs = [&](const std::string& words) { return contains(text, words); };
    if (std::any_of(row.words.begin(), row.words.end(), occurs)) marks.insert(row.mark);
  }
  return marks;
}

}  // namespace fdtdk::explain
