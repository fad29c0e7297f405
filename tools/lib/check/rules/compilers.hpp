#pragma once

// Who compiles at run time, and with which compiler.

#include <functional>
#include <vector>

#include "check/rules/dependencies.hpp"

namespace fdtdk::check {

/// The target as a file sees it.
using TargetOf = std::function<const compat::Target&(std::size_t file, std::size_t target)>;

/// Holds what each compiler would emit against the targets. `job` has the variables that are known
/// to be the job's, through which a package may find a compiler outside the inputs.
void judge_compilers(const compat::Tables& tables, Survey& survey, const TargetOf& target_of,
                     const compat::Environment& job, const LoadFile& load);

}  // namespace fdtdk::check
