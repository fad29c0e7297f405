#pragma once

// The classes of characters that matching tells apart, whatever the locale.

#include "base/text.hpp"

namespace fdtdk::explain {

inline char lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}
inline bool is_letter(char c) {
  return lower(c) >= 'a' && lower(c) <= 'z';
}
inline bool is_alphanumeric(char c) {
  return is_letter(c) || is_digit(c);
}
inline bool is_in_name(char c) {
  return is_alphanumeric(c) || c == '_';
}

/// All else is filler: blanks, quotes, brackets, slashes and box drawing, which differ between
/// versions, systems, locales and terminals.
inline bool is_significant(char c) {
  return is_in_name(c) || c == '.' || c == '+' || c == '-' || c == '=' || c == '<' || c == '>' ||
         c == '#' || c == '@';
}

}  // namespace fdtdk::explain
