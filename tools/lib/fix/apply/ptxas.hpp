#pragma once

// Runs ptxas.

#include <string>
#include <string_view>
#include <vector>

#include "fix/plan/recipe.hpp"

namespace fdtdk::fix {

struct PtxasOptions {
  std::vector<std::string> arguments;
  std::string unknown;  ///< The first option that the table lacks, if any.
};

/// The options that a fatbin records come from outside, and ptxas has some that read and write
/// files. So only those of the table are passed on.
PtxasOptions parse_ptxas_options(std::string_view recorded);

/// Assembles `ptx` as the recipe says, in a new folder under `scratch`, and returns the cubin.
/// Throws a Refusal that quotes the line at fault.
std::string assemble(const Recipe& recipe, std::string_view ptx,
                     const std::vector<std::string>& options, const std::string& scratch);

}  // namespace fdtdk::fix
