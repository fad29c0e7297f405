#pragma once

#include <string>

#include "compat/tables.hpp"

namespace fdtdk::advice {

/// How to get this release without root: a shell command, or for the oldest ones a sentence.
std::string install_toolkit_command(const compat::Tables& tables, Version release);

}  // namespace fdtdk::advice
