#pragma once

#include <fdtdk/error.hpp>
#include <optional>
#include <string>

#include "scan/walk.hpp"

namespace fdtdk::fix {

/// Why a fix of the path `input` cannot write to this place in it. It can write to a plain file,
/// and to a member of a wheel or another zip.
std::optional<Finding> out_of_reach(const std::string& input, const scan::Location& where);

}  // namespace fdtdk::fix
