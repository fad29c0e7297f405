#pragma once

#include "fix/transaction.hpp"

namespace fdtdk::cli {

void print_fix_text(const fix::FixReport& report, bool verbose);
void print_fix_json(const fix::FixReport& report);

}  // namespace fdtdk::cli
