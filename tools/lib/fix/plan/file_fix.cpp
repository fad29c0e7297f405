#include "fix/plan/file_fix.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "compat/check.hpp"
#include "compat/requirements.hpp"
#include "fix/plan/refusals.hpp"

namespace fdtdk::fix {
namespace {

using Modules = std::vector<const CodeModule*>;

std::optional<Finding> obstacle_of_format(const DeviceCode& code) {
  if (code.format == FileFormat::pe || code.format == FileFormat::coff) {
    return cannot_fix("fix does not rewrite Windows programs, libraries or objects");
  }
  if (code.format == FileFormat::data) {
    return cannot_fix("the code lies in a file of an unknown format, which a change could break");
  }
  return std::nullopt;
}

Task make_task(Task::Kind kind, const Modules& modules, const binary::PinnedModules& pinned,
               std::optional<Version> runtime) {
  Task task{kind, {}, runtime, {}};
  for (const CodeModule* module : modules) {
    Piece& piece = task.pieces.emplace_back();
    piece.module = *module;
    if (const auto pin = pinned.find(module->offset); pin != pinned.end()) piece.pin = pin->second;
  }
  return task;
}

void count_once(std::vector<std::pair<Finding, std::size_t>>& counts, const Finding& finding) {
  const auto known = std::find_if(counts.begin(), counts.end(), [&](const auto& entry) {
    return entry.first.message == finding.message;
  });
  if (known == counts.end()) {
    counts.emplace_back(finding, 1);
  } else {
    ++known->second;
  }
}

}  // namespace

FileFix::FileFix(const ModuleFixer& fixer, const DeviceCode& code,
                 const compat::KernelLookup& kernels_of, const binary::PinnedModules& pinned)
    : fixer_(fixer), code_(code), runtime_(compat::runtime_version(fixer.tables(), code)) {
  if (obstacle_of_format(code)) return;
  std::set<const CodeModule*> seen;
  const auto add = [&](Task::Kind kind, const Modules& modules) {
    seen.insert(modules.begin(), modules.end());
    Task task = make_task(kind, modules, pinned, runtime_);
    if (fixer.has_work(task)) tasks_.push_back(std::move(task));
  };
  Modules linked, link_inputs;
  for (const compat::Unit& unit : compat::find_units(code, kernels_of)) {
    if (unit.link_inputs.empty()) {
      add(unit.choices.front()->alternative ? Task::Kind::one_of : Task::Kind::each, unit.choices);
    } else {
      linked.insert(linked.end(), unit.choices.begin(), unit.choices.end());
      link_inputs = unit.link_inputs;
    }
  }
  linked.insert(linked.end(), link_inputs.begin(), link_inputs.end());
  if (!linked.empty()) add(Task::Kind::link, linked);

  // A module without kernels decides no verdict, but a program may need its variables.
  const std::size_t essential = tasks_.size();
  if (essential == 0) return;
  for (const CodeModule& module : code.modules) {
    const bool is_plain = module.role == Role::standalone && !module.alternative;
    if (is_plain && seen.count(&module) == 0) add(Task::Kind::each, {&module});
  }
  for (std::size_t i = essential; i < tasks_.size(); ++i) tasks_[i].is_incidental = true;
}

std::vector<const Piece*> FileFix::changed_pieces() const {
  std::vector<const Piece*> changed;
  for (const Task& task : tasks_) {
    if (task.is_incidental && changed.empty()) break;  // those come last
    for (const Piece& piece : task.pieces) {
      if (!piece.steps.empty()) changed.push_back(&piece);
    }
  }
  std::sort(changed.begin(), changed.end(),
            [](const Piece* a, const Piece* b) { return a->module.offset < b->module.offset; });
  return changed;
}

std::vector<std::vector<Finding>> FileFix::setbacks() const {
  std::vector<std::vector<std::pair<Finding, std::size_t>>> counts(fixer_.targets().size());
  for (const Task& task : tasks_) {
    if (task.is_incidental) continue;
    for (const Setback& setback : task.setbacks)
      count_once(counts[setback.target], setback.finding);
  }
  std::vector<std::vector<Finding>> findings(counts.size());
  for (std::size_t target = 0; target < counts.size(); ++target) {
    if (!fixer_.targets()[target].driver || fixer_.targets()[target].sm == 0) continue;
    auto obstacle = fixer_.obstacle(target, runtime_);
    if (!obstacle) obstacle = obstacle_of_format(code_);
    if (obstacle) findings[target].push_back(*obstacle);
    for (auto& [finding, count] : counts[target]) {
      if (count > 1) finding.message = "in " + counted(count, "module") + ", " + finding.message;
      findings[target].push_back(finding);
    }
  }
  return findings;
}

std::vector<compat::Assessment> FileFix::predict(const compat::KernelLookup& kernels_of) const {
  DeviceCode fixed = code_;
  std::map<std::uint64_t, const Piece*> changed;
  for (const Piece* piece : changed_pieces()) changed[piece->module.offset] = piece;
  for (CodeModule& module : fixed.modules) {
    const auto piece = changed.find(module.offset);
    if (piece != changed.end()) module = piece->second->module;
  }
  const compat::FileCheck check(fixer_.tables(), fixed, [&](const CodeModule& module) {
    return kernels_of(code_.modules[&module - fixed.modules.data()]);
  });
  std::vector<compat::Assessment> results;
  for (const compat::Target& target : fixer_.targets()) results.push_back(check.on(target));
  return results;
}

}  // namespace fdtdk::fix
