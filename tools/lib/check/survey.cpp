#include "check/survey.hpp"

#include <algorithm>
#include <cstdint>

#include "base/causes.hpp"
#include "base/exit_status.hpp"
#include "check/dependencies.hpp"
#include "check/package_gaps.hpp"
#include "compat/check.hpp"

namespace fdtdk::check {
namespace {

using compat::Assessment;
using compat::Verdict;

void add_link_problems(const LinkProblems& problems, Assessment& result) {
  const auto is_error = [](const Finding& finding) { return finding.severity == Severity::error; };
  const bool fatal = std::any_of(problems.findings.begin(), problems.findings.end(), is_error);
  // The loader stops the program before the driver sees any of it.
  result.findings.insert(fatal ? result.findings.begin() : result.findings.end(),
                         problems.findings.begin(), problems.findings.end());
  if (!fatal) return;
  result.verdict = Verdict::fails;
  result.deliberate = false;
  result.cuda_error = problems.cuda_error;
}

bool says_nothing(const Assessment& result) {
  return result.verdict == Verdict::no_device_code && result.findings.empty();
}

std::set<int> architectures_of(const DeviceCode& code) {
  std::set<int> architectures;
  for (const CodeModule& module : code.modules) {
    for (const Image& image : module.images) architectures.insert(image.arch.sm);
  }
  return architectures;
}

class Surveyor {
 public:
  Surveyor(const compat::Tables& tables, const std::vector<compat::Target>& targets,
           const SurveyOptions& options)
      : tables_(tables),
        targets_(targets),
        options_(options),
        survey_{{targets, {}, options.strict}, {}} {}

  Survey run() && {
    std::vector<Input> inputs = list_inputs(options_.scan.paths);
    if (options_.dependencies) {
      Dependencies found = follow_dependencies(inputs, options_.library_path);
      link_problems_ = std::move(found.problems);
      inputs.push_back(std::move(found.libraries));
    }
    Analysis analysis;
    analysis.analyse = [this](const auto&... file) { return analyse(file...); };
    analysis.on_unreadable = [this](const scan::Location& where, const Finding& finding) {
      add_for_all_targets(where, Verdict::unreadable, {finding});
    };
    analysis.on_empty = [this](const std::string& path) {
      add_for_all_targets({path, {}, ""}, Verdict::no_device_code, {});
    };
    scan_inputs(tables_, inputs, options_.scan, analysis);
    return std::move(survey_);
  }

 private:
  void add_link_problems_of(const scan::Location& where, std::vector<Assessment>& results) const {
    const auto problems = link_problems_.find(where.file);
    if (!where.members.empty() || problems == link_problems_.end()) return;
    for (Assessment& result : results) add_link_problems(problems->second, result);
  }

  Delivery analyse(const scan::Location& where, const DeviceCode& code,
                   const compat::KernelLookup& kernels_of) {
    if (!where.scope.empty() && compat::awaits_linking(code)) return {};
    const compat::FileCheck check(tables_, code, kernels_of, options_.strict);
    FileReport file{where, {}, {}, compat::Coverage(code), code.soname, code.needed};
    for (const compat::Target& target : targets_) {
      file.on_target.push_back(options_.verbose ? check.on(target, SIZE_MAX) : check.on(target));
    }
    FileFacts facts;
    const auto fails = [](const Assessment& result) {
      return status_of(result, false) == exit_status::fails;
    };
    if (options_.predict_fix && std::any_of(file.on_target.begin(), file.on_target.end(), fails)) {
      facts.if_fixed = options_.predict_fix(code, kernels_of);
    }
    add_link_problems_of(where, file.on_target);
    add_link_problems_of(where, facts.if_fixed);
    if (std::all_of(file.on_target.begin(), file.on_target.end(), says_nothing)) return {};

    if (options_.dependencies && !where.members.empty() && code.format == FileFormat::elf &&
        code.runtime) {
      const Finding note{cause::not_followed,
                         Severity::info,
                         "--deps follows only files on disk; install or unpack the archive first",
                         {}};
      for (Assessment& result : file.on_target) result.findings.push_back(note);
    }
    if (code.is_loose() && !where.scope.empty()) {
      file.kernel_set =
          compat::kernel_set_key(code.modules.data(), code.modules.size(), kernels_of);
      facts.architectures = architectures_of(code);
    }
    return [this, file = std::move(file), facts = std::move(facts)] { add(file, facts); };
  }

  void add_for_all_targets(const scan::Location& where, Verdict verdict,
                           std::vector<Finding> findings) {
    const Assessment result{verdict, std::nullopt, false, std::move(findings), {}, std::nullopt};
    add({where, std::vector(targets_.size(), result), {}, {}, {}, {}}, {});
  }

  void add(const FileReport& file, const FileFacts& facts) {
    survey_.apart.files.push_back(file);
    survey_.facts.push_back(facts);
  }

  const compat::Tables& tables_;
  const std::vector<compat::Target>& targets_;
  const SurveyOptions& options_;
  Survey survey_;
  std::map<std::string, LinkProblems> link_problems_;
};

}  // namespace

Survey survey(const compat::Tables& tables, const std::vector<compat::Target>& targets,
              const SurveyOptions& options) {
  return Surveyor(tables, targets, options).run();
}

CheckReport judge_together(CheckReport report, const std::vector<FileFacts>& facts) {
  apply_alternatives(report);
  excuse_loose_files_for_newer_gpus(report, facts);
  excuse_libraries_for_newer_gpus(report);
  return report;
}

CheckReport judge_as_if_fixed(const Survey& survey) {
  CheckReport report = survey.apart;
  for (std::size_t i = 0; i < report.files.size(); ++i) {
    if (!survey.facts[i].if_fixed.empty()) report.files[i].on_target = survey.facts[i].if_fixed;
  }
  return judge_together(std::move(report), survey.facts);
}

}  // namespace fdtdk::check
