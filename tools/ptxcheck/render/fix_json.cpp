#include "render/fix.hpp"
#include "render/json_output.hpp"

namespace fdtdk::cli {
namespace {

Json change_json(const scan::Location& where, const fix::ModuleChange& module) {
  Json steps = Json::array();
  for (const fix::Step& step : module.steps) {
    steps.push_back({{"action", step.action}, {"message", step.message}});
  }
  return {{"file", where.file},
          {"members", where.members},
          {"section", module.section.empty() ? Json() : Json(module.section)},
          {"offset", module.offset},
          {"steps", std::move(steps)}};
}

Json outcome_json(const check::FileReport& file, const compat::Target& target,
                  const compat::Assessment& result) {
  Json item = {{"file", file.where.file}, {"members", file.where.members}, {"gpu", target.gpu}};
  item["driver"] = target.driver ? Json(target.driver->name) : Json();
  item["verdict"] = to_string(result.verdict);
  item["cuda_error"] = result.cuda_error ? Json(*result.cuda_error) : Json();
  item["findings"] = json_of(result.findings);
  return item;
}

}  // namespace

void print_fix_json(const fix::FixReport& report) {
  Json object = {{"schema", json_schema},
                 {"dry_run", report.dry_run},
                 {"output", report.output ? Json(*report.output) : Json()},
                 {"changes", Json::array()},
                 {"results", Json::array()}};
  for (const fix::FileChange& file : report.changes) {
    for (const fix::ModuleChange& module : file.modules) {
      object["changes"].push_back(change_json(file.where, module));
    }
  }
  for (const check::FileReport& file : report.results.files) {
    for (std::size_t i = 0; i < file.on_target.size(); ++i) {
      object["results"].push_back(outcome_json(file, report.results.targets[i], file.on_target[i]));
    }
  }
  print_raw(dump(object) + "\n");
}

}  // namespace fdtdk::cli
