#pragma once

#include "check/report.hpp"
#include "fix/input_fix.hpp"

namespace fdtdk::fix {

/// Adds to a file's results what `check` cannot know: why it was not fixed.
/// `before` is the file's own report from before the fix.
void add_fix_findings(const std::vector<compat::Target>& targets, const Subject& subject,
                      const check::FileReport& before, bool precompile, check::FileReport& file);

/// Whether SASS was asked for, and is missing.
bool lacks_wanted_sass(const check::CheckReport& report);

}  // namespace fdtdk::fix
