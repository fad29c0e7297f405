#pragma once

#include <string>
#include <vector>

#include "commands/command.hpp"

namespace fdtdk::cli {

inline constexpr const char* description =
    "Says whether a CUDA binary will run on a GPU, driver or cluster, why not, and fixes it.";

/// ptxcheck(1), in roff.
std::string man_page(const std::vector<Command>& commands, const std::string& version);

/// A script for bash to source.
std::string bash_completion(const std::vector<Command>& commands);

}  // namespace fdtdk::cli
