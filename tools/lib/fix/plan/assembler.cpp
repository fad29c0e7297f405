#include "fix/plan/assembler.hpp"

#include <algorithm>

#include "base/causes.hpp"
#include "machine/toolkit_places.hpp"
#include "machine/toolkits.hpp"
#include "system/files.hpp"

namespace fdtdk::fix {
namespace {

std::vector<machine::Toolkit> toolkits_at(const std::string& place) {
  if (const auto toolkit = machine::describe_toolkit(place)) return {*toolkit};
  std::vector<std::string> places = machine::places_below(system::absolute_path(place));
  for (const std::string& bin : system::glob_below(system::absolute_path(place), "*/bin"))
    places.push_back(bin);
  std::vector<machine::Toolkit> toolkits;
  for (const std::string& below : places) {
    if (const auto toolkit = machine::describe_toolkit(below)) toolkits.push_back(*toolkit);
  }
  return toolkits;
}

/// Returns whether any of the toolkits has a ptxas that works.
bool collect(const std::vector<machine::Toolkit>& toolkits, std::vector<Assembler>& found) {
  const std::size_t before = found.size();
  for (const machine::Toolkit& toolkit : toolkits) {
    if (toolkit.ptxas_release) found.push_back({*toolkit.ptxas_release, toolkit.ptxas});
  }
  return found.size() > before;
}

}  // namespace

std::vector<Assembler> find_assemblers(const std::vector<std::string>& toolkits) {
  std::vector<Assembler> found;
  if (toolkits.empty()) collect(machine::find_toolkits(), found);
  for (const std::string& place : toolkits) {
    if (collect(toolkits_at(place), found)) continue;
    fail(cause::toolkit_not_found, "--toolkit " + place + " holds no ptxas that runs",
         {"give a CUDA toolkit, a folder that pip has installed one into, or the ptxas itself"});
  }
  return found;
}

std::vector<Assembler> installable_assemblers() {
  std::vector<Assembler> installable;
  for (const auto& package : compat::Tables::builtin().ptxas_packages) {
    installable.push_back({package.first, ""});
  }
  return installable;
}

bool builds_for(const compat::Tables& tables, const Assembler& ptxas, Arch arch) {
  const bool may_know_more = ptxas.release >= tables.releases.back().cuda;
  const compat::Architecture* gpu = tables.architecture(arch.sm);
  if (gpu == nullptr) return may_know_more;
  if (ptxas.release < gpu->first_toolkit ||
      ptxas.release > gpu->last_toolkit.value_or(ptxas.release)) {
    return false;
  }
  if (arch.suffix == Suffix::none) return true;
  const compat::SuffixedTarget* suffixed = tables.suffixed_target(arch);
  return suffixed == nullptr ? may_know_more : ptxas.release >= suffixed->first_toolkit;
}

Version readable_isa(const compat::Tables& tables, const Assembler& ptxas, Version isa) {
  const compat::Release* release = tables.release(ptxas.release);
  return release != nullptr && release->ptx_isa ? std::min(isa, *release->ptx_isa) : isa;
}

}  // namespace fdtdk::fix
