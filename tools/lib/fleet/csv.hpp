#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fdtdk::fleet {

struct CsvRow {
  std::size_t line = 0;
  std::vector<std::string> cells;  ///< Without quotes, or blanks around them.
};

/// Cells end at a tab, a semicolon, a bar or a comma: the first of these that most lines have.
/// Empty rows, rules, code fences and # comments are left out. Throws if a quote is never closed.
std::vector<CsvRow> read_csv(std::string_view text);

}  // namespace fdtdk::fleet
