#pragma once

#include <string>
#include <vector>

#include "binary/region.hpp"
#include "fix/plan/module_fixer.hpp"

namespace fdtdk::fix {

/// An Apply for real. `file` holds the piece's original, and ptxas works under `scratch`.
std::vector<Step> apply_recipe(const binary::Region& file, Piece& piece, const Recipe& recipe,
                               const std::string& scratch);

}  // namespace fdtdk::fix
