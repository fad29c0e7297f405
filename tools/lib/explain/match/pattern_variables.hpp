#pragma once

// The lists that a row's "for_each" names, so that no pattern file repeats a table.

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace fdtdk::explain {

/// What replaces each "<variable>" of a row.
using Bindings = std::map<std::string, std::string>;

/// Throws on a name that is none.
std::vector<Bindings> bindings_named(std::string_view list);

}  // namespace fdtdk::explain
