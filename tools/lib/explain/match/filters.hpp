#pragma once

// The filters that the pattern files name: what a pattern cannot say about its own captures.

#include <string_view>

#include "explain/match/pattern.hpp"

namespace fdtdk::explain {

/// `presets` are those of the row. Throws on a name that is none.
Filter filter_named(std::string_view name, const Values& presets);

}  // namespace fdtdk::explain
