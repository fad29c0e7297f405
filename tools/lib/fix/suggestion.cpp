#include "fix/suggestion.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/exit_status.hpp"
#include "base/text.hpp"
#include "check/judge.hpp"
#include "fix/plan/file_fix.hpp"
#include "fix/reach.hpp"

namespace fdtdk::fix {
namespace {

namespace fs = std::filesystem;

bool passes(const compat::Assessment& result) {
  return check::status_of(result, false) == exit_status::success;
}

/// The path on the command line that a file was found under, or the file itself.
std::string input_of(const std::string& file, const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    if (starts_with(file, ends_with(path, "/") ? path : path + "/")) return path;
  }
  return file;
}

// pip and the loader go by the names of wheels and libraries, so those keep theirs. A program stays
// beside the original, since it may find its libraries from there.
std::string output_for(const std::string& input) {
  std::error_code ignored;
  if (fs::is_directory(input, ignored)) {
    fs::path folder = (fs::path(input) / "").lexically_normal().parent_path();
    if (folder.empty() || folder.filename() == "." || folder.filename() == "..") {
      folder = fs::canonical(input, ignored);
    }
    return folder.string() + "-fixed";
  }
  const std::string name = fs::path(input).filename().string();
  const std::string extension = fs::path(input).extension().string();
  const bool is_loose = extension == ".ptx" || extension == ".fatbin";
  if (is_loose && name != "fixed" + extension) return "fixed" + extension;
  if (extension.empty()) return input + "-fixed";
  const bool is_taken = fs::equivalent(input, "fixed/" + name, ignored);
  return (is_taken ? "fixed-again/" : "fixed/") + name;
}

std::string as_argument(const std::string& path) {
  return shell_quote(starts_with(path, "-") ? "./" + path : path);
}

class Suggester {
 public:
  Suggester(const std::vector<compat::Target>& targets, const CommandLine& given)
      : targets_(targets), given_(given) {}

  /// `served` tells on which targets `input` would pass afterwards, and `target` is one of them.
  std::string command(const std::string& input, const std::vector<bool>& served,
                      std::size_t target) const {
    std::string text =
        "ptxcheck fix " + as_argument(input) + " -o " + as_argument(output_for(input));
    const bool all = std::find(served.begin(), served.end(), false) == served.end();
    text += all ? given_targets() : some_targets(served, targets_[target].os);
    for (const std::string& setting : given_.environment) {
      if (starts_with(setting, "CUDA_")) text += option("--env", setting);
    }
    return text;
  }

 private:
  static std::string option(const char* name, const std::string& value) {
    return value.empty() ? "" : std::string(" ") + name + " " + as_argument(value);
  }

  std::string given_targets() const {
    std::string text;
    for (const auto& [name, value] : given_.targets) text += option(name.c_str(), value);
    return text;
  }

  std::string some_targets(const std::vector<bool>& served, compat::Os os) const {
    std::string text;
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      const compat::Target& target = targets_[i];
      if (!served[i] || target.os != os || !target.driver) continue;
      const std::string word =
          option("--gpu", compute_capability(target.sm) + "@" + target.driver->version.text);
      if (!contains(text, word)) text += word;
    }
    return text + (os == compat::Os::windows ? " --os windows" : "");
  }

  const std::vector<compat::Target>& targets_;
  const CommandLine& given_;
};

void forget_what_fix_cannot_write(check::Survey& survey, const std::vector<std::string>& paths) {
  for (std::size_t i = 0; i < survey.facts.size(); ++i) {
    const scan::Location& where = survey.apart.files[i].where;
    std::vector<compat::Assessment>& if_fixed = survey.facts[i].if_fixed;
    if (!if_fixed.empty() && out_of_reach(input_of(where.file, paths), where)) {
      if_fixed.clear();
    }
  }
}

using Served = std::map<std::string, std::vector<bool>>;

void note(Served& served, const std::string& path, const std::vector<compat::Assessment>& results,
          const std::vector<compat::Target>& targets) {
  std::vector<bool>& on = served.try_emplace(path, results.size(), true).first->second;
  for (std::size_t i = 0; i < results.size(); ++i) {
    on[i] = on[i] && targets[i].driver && passes(results[i]);
  }
}

// A package that works is better than a changed copy, which the next install would replace.
void suggest(compat::Assessment& result, const std::string& fix, bool is_packaged) {
  for (Finding& finding : result.findings) {
    if (finding.severity != Severity::error) continue;
    const bool is_second =
        is_packaged && !finding.fixes.empty() && !starts_with(finding.fixes[0], "try ");
    finding.fixes.insert(finding.fixes.begin() + (is_second ? 1 : 0), fix);
    return;
  }
}

}  // namespace

check::PredictFix fix_predictor(const compat::Tables& tables,
                                const std::vector<compat::Target>& targets) {
  const auto fixer =
      std::make_shared<ModuleFixer>(tables, targets, installable_assemblers(), Wishes());
  return [fixer](const DeviceCode& code, const compat::KernelLookup& kernels_of) {
    FileFix file(*fixer, code, kernels_of, binary::guess_pinned_modules(code));
    for (Task& task : file.tasks()) fixer->fix(task, apply_dry);
    return file.changed_pieces().empty() ? std::vector<compat::Assessment>()
                                         : file.predict(kernels_of);
  };
}

check::CheckReport judge_and_suggest_fix(const compat::Tables& tables, check::Survey survey,
                                         const CommandLine& given) {
  const std::vector<std::string>& paths = given.paths;
  forget_what_fix_cannot_write(survey, paths);
  const auto would_change = [](const check::FileFacts& facts) { return !facts.if_fixed.empty(); };
  if (std::none_of(survey.facts.begin(), survey.facts.end(), would_change)) {
    return check::judge_together(tables, std::move(survey));
  }
  // A whole folder is fixed if all of it would pass, and else the one file.
  const check::CheckReport fixed = check::judge_as_if_fixed(tables, survey);
  Served whole, single;
  for (std::size_t i = 0; i < fixed.files.size(); ++i) {
    const check::FileReport& file = fixed.files[i];
    if (file.part != check::Part::main) continue;
    // Only its own result counts where a file is fixed alone, and its problems stay.
    auto by_itself =
        would_change(survey.facts[i]) ? survey.facts[i].if_fixed : survey.apart.files[i].on_target;
    for (std::size_t target = 0; target < survey.facts[i].problems.size(); ++target) {
      check::combine(by_itself[target], survey.facts[i].problems[target]);
    }
    note(whole, input_of(file.where.file, paths), file.on_target, fixed.targets);
    note(single, file.where.file, file.where.members.empty() ? by_itself : file.on_target,
         fixed.targets);
  }
  check::CheckReport report = check::judge_together(tables, std::move(survey));
  const Suggester suggester(report.targets, given);
  for (check::FileReport& file : report.files) {
    const std::string input = input_of(file.where.file, paths);
    for (std::size_t target = 0; target < report.targets.size(); ++target) {
      if (file.part != check::Part::main ||
          check::status_of(file.on_target[target], false) != exit_status::fails)
        continue;
      const auto& [path, served] =
          whole[input][target] ? *whole.find(input) : *single.find(file.where.file);
      if (served[target])
        suggest(file.on_target[target], suggester.command(path, served, target),
                file.package.has_value());
    }
  }
  return report;
}

}  // namespace fdtdk::fix
