#pragma once

// Device functions that the driver supplies, such as cudaGraphSetConditional. No ISA version covers
// them, so ptxas accepts a call in PTX that is lowered for a driver without the function.

#include "binary/region.hpp"
#include "compat/tables/tables.hpp"
#include "fix/plan/recipe.hpp"

namespace fdtdk::fix {

/// Whether a driver of this CUDA lacks any of them.
bool lacks_driver_functions(const compat::Tables& tables, Version cuda);

/// Throws a Refusal if the recipe's source, as `file` has it, calls one that a driver which the
/// recipe serves does not have.
void require_driver_functions(const compat::Tables& tables, const binary::Region& file,
                              const CodeModule& module, const Recipe& recipe);

}  // namespace fdtdk::fix
