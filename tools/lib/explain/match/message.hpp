#pragma once

#include <string>
#include <vector>

#include "explain/match/pattern.hpp"
#include "explain/match/sign.hpp"

namespace fdtdk::explain {

/// One way in which some tool says something.
struct Message {
  Sign sign;
  std::string pattern;
  Values presets = {};  ///< `name`, `code` and `need` stand in where the pattern captures none.
  Filter filter = {};
  Severity severity = Severity::error;  ///< A warning, if the program goes on after it.
  /// If there are any, the line must also hold one of these, which are in lower case.
  std::vector<std::string> companions = {};
};

}  // namespace fdtdk::explain
