#include "render/fleet.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "render/json_output.hpp"
#include "render/terminal.hpp"

namespace fdtdk::cli {
namespace {

using fleet::FleetEntry;

std::string gpus_of(const FleetEntry& entry) {
  std::vector<std::string> gpus;
  gpus.reserve(entry.gpus.size());
  for (const fleet::FleetGpu& gpu : entry.gpus) {
    gpus.push_back(gpu.name + " (" + (gpu.sm != 0 ? compute_capability(gpu.sm) : "?") + ")");
  }
  return gpus.empty() ? "?" : join(gpus, ", ");
}

Terminal::Row row_of(const FleetEntry& entry) {
  const bool is_sure = entry.source.empty() || entry.source == fleet::source::probe;
  const std::string source = entry.source.empty() ? "listed" : entry.source;
  return {{entry.hosts.empty() ? "-" : fleet::brief_hostlist(entry.hosts)},
          {gpus_of(entry)},
          {entry.driver.empty() ? "?" : entry.driver},
          {source + (entry.probed.empty() ? "" : " " + entry.probed),
           is_sure ? Colour::none : Colour::yellow}};
}

void print_summary(Terminal& out, const FleetReport& report) {
  // The findings give the notes, so nodes that differ only in those share a row.
  fleet::Fleet fleet = report.survey.fleet;
  for (FleetEntry& entry : fleet) entry.note.clear();
  std::vector<Terminal::Row> rows = {{{"nodes"}, {"GPUs"}, {"driver"}, {"source"}}};
  for (const FleetEntry& entry : fleet::group_entries(fleet)) rows.push_back(row_of(entry));
  out.table(rows);
}

}  // namespace

void print_fleet_text(const FleetReport& report) {
  const bool saved = !report.path.empty();
  Terminal out(saved ? stdout : stderr);
  if (saved) {
    print_summary(out, report);
  } else {
    print_raw(fleet::write_fleet_json(report.survey.fleet));
    std::fflush(stdout);
  }
  for (const Finding& finding : report.survey.findings) out.finding(finding, "");
  if (!saved) return;
  out.line("Wrote " + report.path +
           (report.backup.empty() ? "" : "; the earlier file is now " + report.backup));
}

void print_fleet_json(const FleetReport& report) {
  Json document = Json::parse(fleet::write_fleet_json(report.survey.fleet));
  document["backup"] = report.backup.empty() ? Json() : Json(report.backup);
  document["findings"] = json_of(report.survey.findings);
  print_raw(dump(document) + "\n");
}

void ProbeProgress::operator()(std::size_t done, std::size_t total) {
  const std::string line = fmt::format("probing {}: {} done", counted(total, "node"), done);
  const auto now = std::chrono::steady_clock::now();
  if (is_terminal(stderr)) {
    std::fprintf(stderr, "\r\033[K%s", done < total ? line.c_str() : "");
  } else if (now >= next_line_) {
    std::fprintf(stderr, "%s\n", line.c_str());
    next_line_ = now + std::chrono::seconds(10);
  }
}

}  // namespace fdtdk::cli
