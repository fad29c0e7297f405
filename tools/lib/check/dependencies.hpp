#pragma once

#include <fdtdk/error.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "check/scanner.hpp"

namespace fdtdk::check {

/// What keeps a file from starting, whatever its device code.
struct LinkProblems {
  std::vector<Finding> findings;
  std::optional<int> cuda_error;
};

struct Dependencies {
  std::map<std::string, LinkProblems> problems;  ///< By the path of an input file.
  Input libraries;                               ///< Those that are not inputs already.
};

/// Follows DT_NEEDED from every ELF file on disk, as the dynamic loader would. Nothing is run.
Dependencies follow_dependencies(const std::vector<Input>& inputs,
                                 const std::string& ld_library_path);

}  // namespace fdtdk::check
