#pragma once

#include <cstdint>

#include "explain/explain.hpp"
#include "explain/rules/setting.hpp"

namespace fdtdk::cli {

struct ExplainReport {
  explain::Explanation explanation;
  explain::Setting setting;
  std::uint64_t lines_read = 0;
};

void print_explain_text(const ExplainReport& report);
void print_explain_json(const ExplainReport& report);

}  // namespace fdtdk::cli
