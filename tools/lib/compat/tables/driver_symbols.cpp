#include "compat/tables/driver_symbols.hpp"

#include <functional>
#include <map>
#include <string>

#include "base/text.hpp"
#include "compat/tables/table_files.hpp"

namespace fdtdk::compat {
namespace {

using SymbolDates = std::map<std::string, Version, std::less<>>;

SymbolDates read_symbol_dates() {
  const table::json file = table::load("driver_symbols");
  SymbolDates dates;
  for (const table::json& row : file.at("symbols")) {
    const Version cuda = table::version(row, "cuda");
    for (const table::json& name : row.at("names")) dates.emplace(name.get<std::string>(), cuda);
  }
  return dates;
}

}  // namespace

std::optional<Version> first_cuda_with_symbol(std::string_view symbol) {
  if (!starts_with(symbol, "cu")) return std::nullopt;
  static const SymbolDates dates = read_symbol_dates();
  const auto found = dates.find(symbol);
  return found != dates.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace fdtdk::compat
