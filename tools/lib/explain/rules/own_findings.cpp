// A finding that FdtdKernels itself has printed into the log.

#include "explain/rules/rules.hpp"

namespace fdtdk::explain {

void judge_own_findings(Inquiry& inquiry) {
  for (const Sighting& seen : inquiry.facts.all(Sign::own_finding)) {
    inquiry
        .conclude(seen.name.c_str(), seen, "FdtdKernels named this cause where it happened",
                  {"follow the fixes that the log gives after this line"})
        .ranked(Rank::root);
  }
}

}  // namespace fdtdk::explain
