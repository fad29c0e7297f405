#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "check/packages.hpp"
#include "check/policy.hpp"
#include "compat/target.hpp"
#include "compat/verdict.hpp"
#include "scan/walk.hpp"

namespace fdtdk::check {

/// What a file is to the job. Only `main` must run.
enum class Part { main, extra, data };

const char* to_string(Part part);

struct FileReport {
  scan::Location where;
  std::vector<compat::Assessment> on_target;  ///< In the order of the targets.
  std::optional<std::size_t> package = {};
  Part part = Part::main;
  bool strict = false;                              ///< Its deliberate gaps fail too.
  std::map<std::size_t, std::size_t> waivers = {};  ///< By target, the one that applies.

  /// What it adds to the job's exit status.
  int status(std::size_t target) const;
  /// Whether it is something that the job can be said to run.
  bool is_judged(std::size_t target) const;
};

struct CheckReport {
  std::vector<compat::Target> targets;
  std::vector<FileReport> files;
  std::vector<Package> packages;
  std::vector<Waiver> waivers;
};

/// The exit status that one result calls for.
int status_of(const compat::Assessment& result, bool strict);
int status_of(const CheckReport& report, std::size_t target);
int status_of(const CheckReport& report);

/// The order in which statuses win: 2, then 1, then 3, then 0.
int weight_of_status(int status);
int worse_status(int a, int b);

/// Adds another reason for a file's verdict. The worse one decides, and its findings come first.
void combine(compat::Assessment& result, const compat::Assessment& other);

}  // namespace fdtdk::check
