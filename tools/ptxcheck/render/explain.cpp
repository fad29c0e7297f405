#include "render/explain.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "render/json_output.hpp"
#include "render/terminal.hpp"

namespace fdtdk::cli {
namespace {

using explain::Line;

void print_lines(Terminal& out, const std::vector<Line>& lines) {
  const std::size_t width = std::to_string(lines.back().number).size();
  for (const Line& line : lines)
    out.line(fmt::format("  {:>{}} | {}", line.number, width, line.text));
}

Json lines_json(const std::vector<Line>& lines) {
  Json list = Json::array();
  for (const Line& line : lines) list.push_back({{"number", line.number}, {"text", line.text}});
  return list;
}

Json facts_json(const explain::Setting& setting) {
  Json capabilities = Json::array();
  for (const explain::Sighting* gpu : setting.gpus)
    capabilities.push_back(compute_capability(gpu->gpu->sm));
  const auto& driver = setting.driver;
  return {{"compute_capabilities", capabilities},
          {"driver", driver && is_digit(driver->name.front()) ? Json(driver->name) : Json()},
          {"driver_cuda", driver ? Json(driver->cuda.str()) : Json()},
          {"toolkit", json_of(explain::version_of(setting.build))}};
}

}  // namespace

void print_explain_text(const ExplainReport& report) {
  Terminal out(stdout);
  const explain::Explanation& explanation = report.explanation;
  for (const explain::CitedFinding& cited : explanation.findings) {
    if (&cited != explanation.findings.data()) out.line();
    out.finding(cited.finding, "");
    print_lines(out, cited.lines);
  }
  if (report.lines_read == 0) {
    out.line("The log is empty. Errors go to standard error: COMMAND 2>&1 | ptxcheck explain");
  } else if (explanation.findings.empty()) {
    out.line(fmt::format("No CUDA compatibility problem found in {}.",
                         counted(report.lines_read, "line")));
  }
  for (const explain::OtherFailure& failure : explanation.other_failures) {
    out.line();
    out.put("not a compatibility problem", Colour::bold).line(": " + failure.what);
    print_lines(out, failure.lines);
  }
}

void print_explain_json(const ExplainReport& report) {
  Json findings = Json::array();
  for (const explain::CitedFinding& cited : report.explanation.findings) {
    findings.push_back(json_of(std::vector{cited.finding}).front());
    findings.back()["lines"] = lines_json(cited.lines);
  }
  Json others = Json::array();
  for (const explain::OtherFailure& failure : report.explanation.other_failures) {
    others.push_back({{"message", failure.what}, {"lines", lines_json(failure.lines)}});
  }
  print_raw(dump({{"schema", json_schema},
                  {"findings", findings},
                  {"other_failures", others},
                  {"facts", facts_json(report.setting)}}) +
            "\n");
}

}  // namespace fdtdk::cli
