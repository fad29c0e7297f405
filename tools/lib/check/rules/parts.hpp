#pragma once

// What must run, and how much of it may be missing. docs/check.md gives the signs.

#include "check/facts.hpp"

namespace fdtdk::check {

/// Tells main code from extras and data.
void assign_parts(Survey& survey);

/// Excuses a few failing modules of a large library that was downloaded, and takes back every
/// excuse in a user's own small program.
void weigh_missing_modules(const compat::Tables& tables, Survey& survey);

/// Makes a deliberate gap of each file that a package keeps for other GPUs, and of each extra that
/// fails.
void excuse_extras(Survey& survey);

/// The result for a file that fails, and need not run. `reason` completes a sentence about it.
compat::Assessment as_deliberate_gap(const compat::Assessment& failure, const std::string& reason);

}  // namespace fdtdk::check
