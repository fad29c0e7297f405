#pragma once

#include "check/facts.hpp"

namespace fdtdk::check {

/// Applies the rules by which the files of a job stand in for each other, or need not run.
CheckReport judge_together(const compat::Tables& tables, Survey survey);

/// The same, once `fix` has been at each file that it would change.
CheckReport judge_as_if_fixed(const compat::Tables& tables, Survey survey);

/// Adds them to the fixes of each failure that a newer driver would end.
void offer_compat_libraries(const compat::Tables& tables, CheckReport& report);

}  // namespace fdtdk::check
