#pragma once

// Changes to PTX text. None moves a line, so ptxas's line numbers hold for the
// original too.

#include <set>
#include <string>
#include <string_view>

#include "base/arch.hpp"
#include "base/version.hpp"

namespace fdtdk::binary {

/// `isa` is no newer than the text's own.
void lower_ptx_version(std::string& text, Version isa);

void set_ptx_target(std::string& text, Arch target);

/// Turns each byte that is not ASCII into a question mark.
void replace_non_ascii(std::string& text);

/// Removes the pragmas with these names, and returns those that were there.
std::set<std::string> drop_ptx_pragmas(std::string& text, const std::set<std::string>& names);

}  // namespace fdtdk::binary
