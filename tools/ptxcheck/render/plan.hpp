#pragma once

#include <vector>

#include "plan/plan.hpp"

namespace fdtdk::cli {

struct PlanReport {
  std::vector<compat::Target> targets;
  plan::Plan plan;
  bool single_arch = false;
};

void print_plan_text(const compat::Tables& tables, const PlanReport& report);
void print_plan_json(const compat::Tables& tables, const PlanReport& report);

}  // namespace fdtdk::cli
