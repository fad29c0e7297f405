#include "compat/intrinsics.hpp"

#include <string>

#include "base/text.hpp"
#include "compat/tables/table_files.hpp"

namespace fdtdk::compat {
namespace {

/// The first row of a list, one of whose prefixes starts the name. Null if there is none.
const table::json* intrinsic_row(const char* list, std::string_view name) {
  static const table::json file = table::load("intrinsics");
  for (const table::json& row : file.at(list)) {
    for (const table::json& prefix : row.at("prefixes")) {
      if (starts_with(name, prefix.get_ref<const std::string&>())) return &row;
    }
  }
  return nullptr;
}

}  // namespace

std::optional<Arch> first_arch_with_intrinsic(const Tables& tables, std::string_view name) {
  const table::json* row = intrinsic_row("intrinsics", name);
  if (row == nullptr) return std::nullopt;
  for (const Feature& feature : tables.features) {
    if (feature.id == row->value("feature", "")) return Arch{feature.first_sm};
  }
  return Arch{row->at("first_sm").get<int>()};
}

std::optional<Arch> specific_target_of(std::string_view instruction) {
  const table::json* row = intrinsic_row("specific", instruction);
  return row != nullptr ? Arch::parse(row->at("target").get<std::string>()) : std::nullopt;
}

}  // namespace fdtdk::compat
