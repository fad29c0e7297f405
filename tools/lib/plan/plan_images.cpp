#include "plan/plan_images.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "base/causes.hpp"
#include "compat/load.hpp"

namespace fdtdk::plan {
namespace {

// An architecture missing from the tables may be a new one, but not among the retired.
bool can_exist(const compat::Tables& tables, Arch arch) {
  if (tables.architecture(arch.sm) != nullptr) {
    return arch.suffix == Suffix::none || tables.suffixed_target(arch) != nullptr;
  }
  return std::none_of(
      tables.architectures.begin(), tables.architectures.end(),
      [&](const compat::Architecture& row) { return row.last_driver && arch.sm < row.sm; });
}

// Stands in for a GPU that is newer than the tables.
std::optional<Arch> nearest_known(const compat::Tables& tables, Arch gpu) {
  if (tables.architecture(gpu.sm) != nullptr) return gpu;
  std::optional<Arch> nearest;
  for (const compat::Architecture& row : tables.architectures) {
    if (runs_natively(tables, {Arch{row.sm}}, gpu.sm)) nearest = Arch{row.sm};
  }
  return nearest;
}

std::vector<Arch> least_sass(const compat::Tables& tables, const std::set<Arch>& gpus) {
  std::vector<Arch> sass;
  for (const Arch gpu : gpus) {
    if (gpu.suffix != Suffix::none) sass.push_back(gpu);
  }
  for (const Arch gpu : gpus) {
    if (!runs_natively(tables, sass, gpu.sm)) sass.push_back(gpu);
  }
  std::sort(sass.begin(), sass.end());
  return sass;
}

std::vector<Arch> oldest_of_each_family(const compat::Tables& tables) {
  std::set<Arch> all;
  for (const compat::Architecture& row : tables.architectures) {
    if (!row.tegra) all.insert({row.sm});
  }
  return least_sass(tables, all);
}

// The newest of `bases` whose PTX serves the GPU `sm`, if given.
Arch newest_ptx(const compat::Tables& tables, const std::vector<Arch>& bases,
                std::optional<int> sm) {
  int newest = 0;
  for (const Arch base : bases) {
    if (!sm || base.sm <= *sm) newest = base.sm;
  }
  if (newest == 0) return newest_ptx(tables, oldest_of_each_family(tables), sm);
  return virtual_arch(tables, {newest});
}

}  // namespace

Arch requested_arch(const compat::Tables& tables, const compat::Target& target) {
  const Arch arch{target.sm, target.suffix};
  if (!can_exist(tables, arch)) {
    fail(cause::invalid_argument, "there is no architecture sm_" + arch.str());
  }
  return arch;
}

bool runs_natively(const compat::Tables& tables, const std::vector<Arch>& sass, int sm) {
  // Thor is 10.1 or 11.0 by the toolkit, and a plan does not count on SASS under its other number.
  return std::any_of(sass.begin(), sass.end(), [&](Arch arch) {
    return sm_major(arch.sm) == sm_major(sm) && sass_runs_on(tables, arch, sm);
  });
}

Arch virtual_arch(const compat::Tables& tables, Arch arch) {
  const compat::Architecture* row = tables.architecture(arch.sm);
  return {row != nullptr ? row->compute : arch.sm, arch.suffix};
}

Images least_images(const compat::Tables& tables, const std::vector<Arch>& gpus) {
  std::set<Arch> wanted;
  std::optional<int> oldest_unserved;
  for (const Arch gpu : gpus) {
    if (const auto nearest = nearest_known(tables, gpu)) {
      wanted.insert(*nearest);
    } else {
      oldest_unserved = std::min(gpu.sm, oldest_unserved.value_or(gpu.sm));
    }
  }
  const std::vector<Arch> sass = least_sass(tables, wanted);
  return {sass, newest_ptx(tables, sass, oldest_unserved)};
}

Images single_arch_images(const compat::Tables& tables, const std::vector<Arch>& gpus) {
  const auto [oldest, newest] = std::minmax_element(gpus.begin(), gpus.end());
  // Code with a suffix serves no other kind of GPU.
  const Arch only = oldest->sm == newest->sm ? *newest : Arch{oldest->sm};
  Images images = least_images(tables, {only});
  if (images.sass.empty()) images.sass = {images.ptx};
  return images;
}

}  // namespace fdtdk::plan
