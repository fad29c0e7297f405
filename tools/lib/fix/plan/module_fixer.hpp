#pragma once

// Takes modules through the recipes for each target in turn.

#include <fdtdk/error.hpp>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "fix/plan/planner.hpp"

namespace fdtdk::fix {

/// A module on its way.
struct Piece {
  CodeModule module;               ///< Its offset and size stay those of the original.
  std::optional<std::string> pin;  ///< Why it cannot grow.
  std::string bytes;               ///< Empty until a recipe has been carried out.
  std::vector<Step> steps;         ///< Empty while it is unchanged.
  bool is_unverified = false;
};

/// Why a target was not served.
struct Setback {
  std::size_t target;
  Finding finding;
};

/// Modules whose fates are bound together.
struct Task {
  enum class Kind {
    each,    ///< The program may ask for any of them.
    one_of,  ///< One that loads is enough.
    link,    ///< The driver links all the relocatable ones, unless the linked ones load.
  };

  Kind kind = Kind::each;
  std::vector<Piece> pieces;
  std::optional<Version> runtime;
  std::vector<Setback> setbacks;
  bool is_incidental = false;  ///< No verdict depends on it, so it is no reason to change a file.
};

/// Carries out a recipe on the piece's bytes, and returns any further steps that it took. Throws a
/// Refusal if it does not work out, and then leaves the piece alone.
using Apply = std::function<std::vector<Step>(Piece&, const Recipe&)>;

/// Stands in where nothing may be run. It expects every recipe to work, unless room is short.
std::vector<Step> apply_dry(Piece& piece, const Recipe& recipe);

/// Any number of threads may use it at once.
class ModuleFixer {
 public:
  /// The first two arguments must outlive it.
  ModuleFixer(const compat::Tables& tables, const std::vector<compat::Target>& targets,
              const std::vector<Assembler>& assemblers, Wishes wishes);

  const compat::Tables& tables() const { return tables_; }
  const std::vector<compat::Target>& targets() const { return targets_; }

  /// Why no change of device code would make a file with this runtime work on the target.
  std::optional<Finding> obstacle(std::size_t target, std::optional<Version> runtime) const;

  bool has_work(const Task& task) const;
  void fix(Task& task, const Apply& apply) const;

 private:
  class Attempt;

  std::vector<std::size_t> targets_to_serve(const Task& task) const;

  const compat::Tables& tables_;
  const std::vector<compat::Target>& targets_;
  std::vector<Assembler> assemblers_;
  Wishes wishes_;
  Planner planner_;
  // These two find the way out, where `planner_` has none.
  Planner with_any_ptxas_;
  Planner without_proof_;
};

}  // namespace fdtdk::fix
