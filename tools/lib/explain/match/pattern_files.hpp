#pragma once

// The files of explain/patterns, which are compiled in. Their README.md gives the format.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "explain/match/line_marks.hpp"
#include "explain/match/message.hpp"

namespace fdtdk::explain {

/// A log that a pattern must match, and what must come of it.
struct Example {
  std::string log;
  Values values;
  std::string cause;  ///< Of the first finding, or "none". Empty where the row does not say.
};

struct PatternRow {
  Message message;
  Example example;
};

struct MarkRow {
  Mark mark;
  std::vector<std::string> words;
  bool ignores_case;
  std::string example;
};

/// The text of each file, by its name without ".json".
std::map<std::string, std::string_view> pattern_texts();

/// The rows of one file's text, or of all files. They throw on a key or a name that is unknown.
std::vector<PatternRow> read_pattern_rows(std::string_view text);
std::vector<PatternRow> read_pattern_rows();
std::vector<MarkRow> read_mark_rows();

}  // namespace fdtdk::explain
