#pragma once

// The files of cmake/data, which are compiled in, and how their readers take a row's values.

#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compat/tables/tables.hpp"

namespace fdtdk::compat::table {

using nlohmann::json;

/// cmake/data/<name>.json
inline json load(const std::string& name) {
  return json::parse(builtin_table_texts().at(name));
}

inline bool has(const json& row, const char* key) {
  return row.contains(key) && !row.at(key).is_null();
}

inline Version version(const json& row, const char* key) {
  return Version::parse(row.at(key).get<std::string>()).value();
}

inline std::optional<Version> optional_version(const json& row, const char* key) {
  return has(row, key) ? std::optional(version(row, key)) : std::nullopt;
}

inline std::optional<int> optional_int(const json& row, const char* key) {
  return has(row, key) ? std::optional(row.at(key).get<int>()) : std::nullopt;
}

template <class Value>
std::vector<Value> parse_each(const json& texts) {
  std::vector<Value> values;
  for (const json& text : texts) values.push_back(Value::parse(text.get<std::string>()).value());
  return values;
}

}  // namespace fdtdk::compat::table
