#include "fleet/fleet_columns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/causes.hpp"
#include "base/text.hpp"

namespace fdtdk::fleet {
namespace {

using Column = std::optional<std::size_t> FleetColumns::*;

// In lower case, without anything but letters and digits.
constexpr std::pair<Column, std::string_view> titles[] = {
    {&FleetColumns::host, " node nodes nodename nodelist host hosts hostname machine server "},
    {&FleetColumns::name, " name gpu gpuname model gpumodel gputype product productname "},
    {&FleetColumns::capability, " computecap computecapability capability cc sm "},
    {&FleetColumns::driver, " driverversion driver nvidiadriver nvidiadriverversion "},
    {&FleetColumns::os, " os operatingsystem "}};

Column column_titled(std::string_view cell) {
  std::string key = " ";
  for (const char c : to_lower(cell.substr(0, cell.find_first_of("([")))) {
    if (is_digit(c) || (c >= 'a' && c <= 'z')) key += c;
  }
  key += ' ';
  for (const auto& [column, keys] : titles) {
    if (contains(keys, key)) return column;
  }
  return nullptr;
}

// The number before the first point or comma, if the cell is a version.
std::optional<int> leading_number(std::string_view cell) {
  if (starts_with(cell, "'")) cell.remove_prefix(1);
  const bool is_address = std::count(cell.begin(), cell.end(), '.') > 2;
  if (is_address || cell.find_first_not_of("0123456789.,") != std::string_view::npos) return {};
  return parse_count(cell.substr(0, cell.find_first_of(".,")));
}

bool is_other_field_of_smi(std::string_view cell) {
  return ends_with(cell, " MiB") || ends_with(cell, " W") || ends_with(cell, " %") ||
         (starts_with(cell, "GPU-") && cell.size() == 40) || starts_with(cell, "00000000:");
}

// Hosts are named after their GPUs too, as in a100-07, but never with a space.
int likeness_to_name(const std::string& cell, compat::GpuNames& names) {
  return (contains(cell, " ") ? 2 : 0) + (names.find(cell) != 0 ? 1 : 0);
}

}  // namespace

bool is_column_title(std::string_view cell) {
  return column_titled(cell) != nullptr;
}

bool looks_like_driver(std::string_view cell) {
  constexpr int largest_capability = 199;
  return leading_number(cell) > largest_capability || cell == "latest";
}

bool is_blank(std::string_view cell) {
  constexpr std::string_view words[] = {"n/a", "#n/a", "na", "-", "?", "none", "null", "unknown"};
  if (cell.empty() || (cell.front() == '[' && cell.back() == ']')) return true;
  return std::find(std::begin(words), std::end(words), to_lower(cell)) != std::end(words);
}

std::optional<FleetColumns> columns_of_header(const Cells& cells) {
  if (std::any_of(cells.begin(), cells.end(), looks_like_driver)) return std::nullopt;
  const auto count = std::count_if(cells.begin(), cells.end(), is_column_title);
  if (count < (cells.size() == 1 ? 1 : 2)) return std::nullopt;
  FleetColumns columns;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const Column column = column_titled(cells[i]);
    if (column == nullptr) continue;
    if (columns.*column) {
      fail(cause::invalid_argument,
           fmt::format("the columns '{}' and '{}' mean the same", cells[*(columns.*column)],
                       cells[i]),
           {"title the columns node, name, compute_cap and driver_version; others are ignored"});
    }
    columns.*column = i;
  }
  return columns;
}

std::optional<FleetColumns> columns_of_values(const Cells& cells, compat::GpuNames& names) {
  FleetColumns columns;
  std::vector<std::size_t> texts;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (is_blank(cells[i]) || is_other_field_of_smi(cells[i])) continue;
    auto& column = looks_like_driver(cells[i]) ? columns.driver : columns.capability;
    if (!looks_like_driver(cells[i]) && !leading_number(cells[i]) &&
        !starts_with(cells[i], "sm_")) {
      texts.push_back(i);
    } else if (column) {
      return std::nullopt;
    } else {
      column = i;
    }
  }
  if (texts.size() > 2) return std::nullopt;
  if (texts.size() == 2) {
    // Between equals, the order of nvidia-smi decides: the name comes just before the numbers.
    const bool first_is_name =
        std::make_pair(likeness_to_name(cells[texts[0]], names), texts[1] > texts[0] + 1) >
        std::make_pair(likeness_to_name(cells[texts[1]], names), false);
    columns.name = texts[first_is_name ? 0 : 1];
    columns.host = texts[first_is_name ? 1 : 0];
  } else if (texts.size() == 1) {
    const std::string& text = cells[texts[0]];
    const bool is_host =
        columns.capability && text == to_lower(text) && likeness_to_name(text, names) == 0;
    (is_host ? columns.host : columns.name) = texts[0];
  }
  // A number before the name is an index, or a node's name.
  if (columns.capability && columns.capability < columns.name &&
      parse_count(cells[*columns.capability])) {
    return std::nullopt;
  }
  return columns;
}

}  // namespace fdtdk::fleet
