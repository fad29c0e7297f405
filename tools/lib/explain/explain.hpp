#pragma once

// From a log's facts to findings.

#include <fdtdk/error.hpp>
#include <optional>
#include <string>
#include <vector>

#include "compat/tables/tables.hpp"
#include "explain/match/facts.hpp"

namespace fdtdk::explain {

struct CitedFinding {
  Finding finding;
  std::vector<Line> lines;  ///< In the order of the log.
};

/// A failure that is no compatibility problem.
struct OtherFailure {
  std::string what;
  std::vector<Line> lines;
};

struct Explanation {
  std::vector<CitedFinding> findings;  ///< The likeliest first, and one for each cause.
  std::vector<OtherFailure> other_failures;
};

Explanation explain(const compat::Tables& tables, const Facts& facts);

}  // namespace fdtdk::explain
