#include "fix/plan/assembler.hpp"

#include <algorithm>
#include <map>

#include "base/causes.hpp"
#include "base/text.hpp"
#include "fix/output/folder_copy.hpp"
#include "machine/toolkit_places.hpp"
#include "machine/toolkits.hpp"
#include "system/files.hpp"

namespace fdtdk::fix {
namespace {

/// Runs no nvcc, which would go on to run whichever ptxas is on PATH.
class AssemblerSearch {
 public:
  std::vector<Assembler> found;

  /// `place` is a toolkit's root, its bin folder or one of its programs. Nothing in `shunned` is
  /// run. Returns whether it has a ptxas that works.
  bool add(const std::string& place, const std::string& shunned) {
    const std::string ptxas = ptxas_at(place);
    if (ptxas.empty()) return false;
    if (lies_within(ptxas, shunned) || lies_within(system::folder_of(ptxas), shunned)) return false;
    const auto [known, is_new] = works_.try_emplace(system::real_path(ptxas), false);
    if (!is_new) return known->second;
    const auto toolkit = machine::describe_toolkit(ptxas);
    known->second = toolkit && toolkit->ptxas_release;
    if (known->second) found.push_back({*toolkit->ptxas_release, toolkit->ptxas});
    return known->second;
  }

  bool add_below(const std::string& folder, const std::string& shunned) {
    std::vector<std::string> places = machine::places_below(folder);
    for (const std::string& bin : system::glob_below(folder, "*/bin")) places.push_back(bin);
    bool any = false;
    for (const std::string& place : places) any = add(place, shunned) || any;
    return any;
  }

 private:
  static std::string ptxas_at(const std::string& place) {
    std::vector<std::string> folders;
    if (system::is_file(place)) {
      if (contains(system::name_of(place), "ptxas")) return place;
      if (!contains(system::name_of(place), "nvcc")) return "";
      folders = {system::folder_of(system::real_path(place)), system::folder_of(place)};
    } else {
      folders = machine::locations("programs_below_root");
      for (std::string& folder : folders) folder.insert(0, place + "/");
      folders.push_back(place);
    }
    return system::find_program_in(folders, "ptxas").value_or("");
  }

  std::map<std::string, bool> works_;  ///< By real path.
};

}  // namespace

std::vector<Assembler> find_assemblers(const std::vector<std::string>& toolkits,
                                       const std::string& input) {
  AssemblerSearch search;
  if (toolkits.empty()) {
    for (const machine::ToolkitPlace& place : machine::toolkit_places())
      search.add(system::absolute_path(place.path), input);
  }
  for (const std::string& given : toolkits) {
    const std::string place = system::absolute_path(given);
    const std::string shunned = lies_within(place, input) ? "" : input;
    if (search.add(place, shunned) || search.add_below(place, shunned)) continue;
    fail(cause::toolkit_not_found, "--toolkit " + given + " holds no ptxas that runs",
         {"give a CUDA toolkit, a folder that pip has installed one into, or the ptxas itself"});
  }
  return std::move(search.found);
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
