#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace fdtdk::explain {

/// Looks a word of the pattern files up in a list of {name, value}. Throws on one that is none.
template <class Pairs>
auto value_named(const Pairs& pairs, std::string_view name, const char* kind) {
  for (const auto& [known, value] : pairs) {
    if (known == name) return value;
  }
  throw std::logic_error(std::string("no ") + kind + " is named " + std::string(name));
}

}  // namespace fdtdk::explain
