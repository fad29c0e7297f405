// Fleets as nvidia-smi prints them, pdsh gathers them and spreadsheets save them.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/causes.hpp"
#include "base/text.hpp"
#include "fleet/csv.hpp"
#include "fleet/fleet.hpp"
#include "fleet/fleet_columns.hpp"
#include "fleet/fleet_values.hpp"

namespace fdtdk::fleet {
namespace {

constexpr const char* add_a_header =
    "put a header above the rows, such as: node,name,compute_cap,driver_version";

struct Row {
  std::size_t line = 0;
  Cells cells;
  std::string label;  ///< What pdsh, clush or srun --label wrote before the line.

  std::string at(std::optional<std::size_t> column) const {
    return column && *column < cells.size() && !is_blank(cells[*column]) ? cells[*column] : "";
  }
  auto filled() const { return cells.size() - std::count_if(cells.begin(), cells.end(), is_blank); }
  bool has_driver() const { return std::any_of(cells.begin(), cells.end(), looks_like_driver); }
  // Which no year or count can pass for.
  bool has_full_driver() const {
    return std::any_of(cells.begin(), cells.end(), [](const std::string& cell) {
      return looks_like_driver(cell) && cell.find('.') == 3;
    });
  }
};

std::string take_label(std::string& cell) {
  const auto colon = cell.find(": ");
  if (colon == std::string::npos || cell.find(' ') < colon) return {};
  const std::string label = cell.substr(0, colon);
  cell = std::string(trim(cell.substr(colon + 1)));
  return label == "clush" || starts_with(label, "pdsh@") ? take_label(cell) : label;
}

Row to_row(CsvRow csv) {
  Row row{csv.line, {}, take_label(csv.cells[0])};
  for (std::string& cell : csv.cells) {
    // A spreadsheet that expects semicolons keeps a line of nvidia-smi in one cell.
    const auto pieces = split(cell, ',');
    const std::string_view last = trim(pieces.back());
    if (contains(cell, ", ") && (looks_like_driver(last) || is_column_title(last))) {
      for (const std::string_view piece : pieces) row.cells.emplace_back(trim(piece));
    } else {
      row.cells.push_back(std::move(cell));
    }
  }
  return row;
}

bool is_complaint_of_smi(std::string_view cell) {
  constexpr std::string_view starts[] = {"No devices were found", "NVIDIA-SMI has failed",
                                         "Failed to initialize NVML", "Unable to determine the",
                                         "Field \"compute_cap\" is not"};
  return std::any_of(std::begin(starts), std::end(starts),
                     [&](std::string_view start) { return starts_with(cell, start); });
}

bool is_total(const Row& row) {
  const std::string first = to_lower(row.cells[0]);
  return first == "total" || first == "total:" || first == "grand total" || first == "sum";
}

Hosts hosts_in(const std::string& cell) {
  Hosts hosts = expand_hostlist(cell);
  for (const std::string& host : hosts) {
    if (contains(host, " ") || printable(host) != host) {
      fail(cause::invalid_argument, fmt::format("'{}' is not the name of a node", host),
           {"separate several nodes with commas, and begin a remark with #"});
    }
  }
  return hosts;
}

class Table {
 public:
  Table(const compat::Tables& tables, std::string_view text) : tables_(tables), names_(tables) {
    std::vector<CsvRow> csv = read_csv(text);
    // Most nodes repeat one row for each of their GPUs.
    const auto are_equal = [](const CsvRow& a, const CsvRow& b) { return a.cells == b.cells; };
    csv.erase(std::unique(csv.begin(), csv.end(), are_equal), csv.end());
    for (CsvRow& row : csv) rows_.push_back(to_row(std::move(row)));
    for (const Row& row : rows_) {
      const Row*& fullest = fullest_of_width_[row.cells.size()];
      if (row.has_driver() && (fullest == nullptr || row.filled() > fullest->filled())) {
        fullest = &row;
      }
    }
  }

  Fleet read() && {
    for (std::size_t i = end_of_title(); i < rows_.size(); ++i) {
      try {
        if (!take_header(i) && !is_total(rows_[i])) add(entry_of(rows_[i]));
      } catch (const Error& error) {
        fail(cause::invalid_argument,
             fmt::format("line {}: {}", rows_[i].line, error.finding().message),
             error.finding().fixes);
      }
    }
    drop_silences_of_nodes_that_answered();
    if (fleet_.empty()) fail(cause::invalid_argument, "it lists no GPUs");
    return group_entries(std::move(fleet_));
  }

 private:
  // A title is what stands above the header, or lone phrases above wider rows.
  std::size_t end_of_title() const {
    std::size_t phrases = 0;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const Row& row = rows_[i];
      if (std::count_if(row.cells.begin(), row.cells.end(), is_column_title) >= 2) {
        return row.label.empty() ? i : 0;
      }
      if (std::any_of(row.cells.begin(), row.cells.end(), is_complaint_of_smi)) break;
      const bool is_data = row.has_driver() && (names_a_gpu(row) || row.has_full_driver());
      if (is_data && row.filled() > 1) return row.label.empty() ? phrases : 0;
      const bool is_phrase = row.filled() == 1 && contains(row.cells[0], " ") && !names_a_gpu(row);
      if (is_phrase && phrases == i) ++phrases;
    }
    return 0;
  }

  bool names_a_gpu(const Row& row) const {
    return std::any_of(row.cells.begin(), row.cells.end(),
                       [&](const std::string& cell) { return names_.find(cell) != 0; });
  }

  // Each node's output may bring its own header, with the node's name in front.
  bool take_header(std::size_t index) {
    const Cells& cells = rows_[index].cells;
    auto columns = columns_of_header(cells);
    if (!columns) return false;
    if (!columns->name && !columns->capability) {
      fail(cause::invalid_argument, "no column is titled name or compute_cap");
    }
    if (!columns->host && !is_column_title(cells[0]) && index + 1 < rows_.size()) {
      const std::string& below = rows_[index + 1].cells[0];
      const bool is_name = !below.empty() && !parse_count(below);
      if (is_name && (cells[0].empty() || cells[0] == below)) columns->host = 0;
    }
    header_ = columns;
    header_width_ = cells.size();
    return true;
  }

  FleetColumns columns_of(const Row& row) {
    const bool out_of_step = header_ && row.cells.size() != header_width_ && row.has_driver() &&
                             header_->driver && !looks_like_driver(row.at(header_->driver));
    if (header_ && !out_of_step) return *header_;
    const Row* fullest = fullest_of_width_[row.cells.size()];
    const bool is_sparse = fullest != nullptr && row.filled() < fullest->filled();
    const auto columns = columns_of_values((is_sparse ? *fullest : row).cells, names_);
    if (columns) return *columns;
    fail(cause::invalid_argument, "cannot tell which column is which", {add_a_header});
  }

  // Of a node that answered with an error in place of its GPUs.
  std::optional<FleetEntry> failure_in(const Row& row) {
    const auto complaint = std::find_if(row.cells.begin(), row.cells.end(), is_complaint_of_smi);
    const bool is_message = !row.label.empty() && !row.has_driver() &&
                            (!names_a_gpu(row) || contains(row.cells[0], ": "));
    if (complaint == row.cells.end() && !is_message) return std::nullopt;
    FleetEntry entry;
    entry.source = source::unknown;
    if (complaint != row.cells.end()) entry.note = complaint->substr(0, complaint->find(". "));
    const bool has_host_cell = complaint != row.cells.end() && complaint != row.cells.begin();
    entry.hosts = hosts_in(has_host_cell ? row.cells[0] : host_label(row));
    return entry;
  }

  // The labels of srun are ranks.
  static std::string host_label(const Row& row) { return parse_count(row.label) ? "" : row.label; }

  FleetEntry entry_of(const Row& row) {
    if (auto failure = failure_in(row)) return std::move(*failure);
    const FleetColumns columns = columns_of(row);
    FleetEntry entry;
    entry.hosts = hosts_in(columns.host ? row.at(columns.host) : host_label(row));
    if (starts_with(to_lower(row.at(columns.os)), "win")) entry.os = compat::Os::windows;
    entry.driver = driver_in_cell(tables_, row.at(columns.driver), entry.os);
    const std::string name = row.at(columns.name);
    const std::string capability = row.at(columns.capability);
    if (name.empty() && capability.empty()) {
      entry.source = source::unknown;
    } else {
      entry.add(gpu_in_cells(tables_, names_, name, capability));
    }
    return entry;
  }

  // nvidia-smi prints a row for each GPU, and a fleet has an entry for each node.
  void add(FleetEntry entry) {
    const Hosts hosts = std::move(entry.hosts);
    entry.hosts.clear();
    hosts_read_ += hosts.size();
    check_host_count(hosts_read_);
    if (hosts.empty()) fleet_.push_back(entry);
    for (const std::string& host : hosts) {
      const auto [place, is_new] =
          entry_of_host_.try_emplace({host, entry.driver, entry.gpus.empty()}, fleet_.size());
      if (is_new) fleet_.emplace_back(entry).hosts = {host};
      for (const FleetGpu& gpu : entry.gpus) fleet_[place->second].add(gpu);
    }
  }

  // Not each message is a failure: ssh warns of a new host, and then runs the command.
  void drop_silences_of_nodes_that_answered() {
    std::set<std::string> answered;
    for (const FleetEntry& entry : fleet_) {
      if (!entry.gpus.empty()) answered.insert(entry.hosts.begin(), entry.hosts.end());
    }
    const auto is_moot = [&](const FleetEntry& entry) {
      return entry.gpus.empty() && !entry.hosts.empty() && answered.count(entry.hosts[0]) > 0;
    };
    fleet_.erase(std::remove_if(fleet_.begin(), fleet_.end(), is_moot), fleet_.end());
  }

  const compat::Tables& tables_;
  mutable compat::GpuNames names_;
  std::vector<Row> rows_;
  std::map<std::size_t, const Row*> fullest_of_width_;
  std::optional<FleetColumns> header_;
  std::size_t header_width_ = 0;
  std::size_t hosts_read_ = 0;
  Fleet fleet_;
  std::map<std::tuple<std::string, std::string, bool>, std::size_t> entry_of_host_;
};

}  // namespace

Fleet read_fleet_csv(const compat::Tables& tables, std::string_view text) {
  return Table(tables, text).read();
}

}  // namespace fdtdk::fleet
