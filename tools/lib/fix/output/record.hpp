#pragma once

// The RECORD of a Python package, which lists each file with its hash and size.

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "binary/region.hpp"

namespace fdtdk::fix {

bool is_record(std::string_view path);

/// The new bytes of a file, by its path in the RECORD. Absent if it has not changed.
using ChangedFile = std::function<std::optional<binary::Region>(const std::string& path)>;

/// All other lines stay as they are.
std::string update_record(std::string_view record, const ChangedFile& changed);

}  // namespace fdtdk::fix
