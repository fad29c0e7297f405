#include "check/survey.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <unordered_map>

#include "base/causes.hpp"
#include "check/file_facts.hpp"
#include "check/imports.hpp"
#include "check/rules/compilers.hpp"
#include "check/rules/drivers.hpp"
#include "system/files.hpp"

namespace fdtdk::check {
namespace {

bool says_nothing(const std::vector<compat::Assessment>& results) {
  return std::all_of(results.begin(), results.end(), [](const compat::Assessment& result) {
    return result.verdict == compat::Verdict::no_device_code && result.findings.empty();
  });
}

class Surveyor {
 public:
  Surveyor(const compat::Tables& tables, const std::vector<compat::Target>& targets,
           const SurveyOptions& options)
      : tables_(tables),
        targets_(targets),
        options_(options),
        survey_{{targets, {}, {}, options.policy.waivers}, {}, options.policy} {}

  Survey run() && {
    const Imports imports = read_inputs();
    settle_new_files();
    for (const FileReport& file : survey_.apart.files) {
      if (file.package && file.where.was_found) index_.count_as_input(*file.package);
    }
    survey_.apart.packages = index_.packages();
    const std::size_t inputs = survey_.facts.size();

    for (const Imports::Missing& missing : imports.missing) report_missing(missing);
    const ImageTargets lifted = start_containers(tables_, survey_, images_, options_.job);
    const TargetOf target_of = [&](std::size_t file, std::size_t target) -> const compat::Target& {
      const scan::Location& where = survey_.apart.files[file].where;
      const auto own = where.in_container ? lifted.find(where.archive()) : lifted.end();
      return (own == lifted.end() ? targets_ : own->second)[target];
    };
    settled_ = survey_.facts.size();
    const LoadFile load = [this](const std::string& path) { return load_file(path); };
    link_files(survey_, options_.linking, load);
    check_driver_imports(tables_, survey_, target_of);
    judge_compilers(tables_, survey_, target_of, options_.job, load);
    if (options_.compat_libraries) survey_.add(*options_.compat_libraries, FileFacts());
    return without_silent_files(inputs);
  }

 private:
  Imports read_inputs() {
    std::vector<Input> inputs = list_inputs(options_.scan.paths);
    Imports imports;
    if (options_.linking.following != Following::none)
      imports = add_imported_files(inputs, options_.job);
    read(inputs, options_.scan);
    if (options_.looks_above) {
      for (const std::string& path : options_.scan.paths) look_above_input(path);
    }
    for (const std::string& site : imports.sites) {
      index_.look_above(site);
      index_.share(site);
    }
    return imports;
  }

  void report_missing(const Imports::Missing& missing) {
    const Finding finding{cause::not_followed,
                          Severity::warning,
                          "Python also imports from " + missing.folder +
                              ", which is not on this machine, so it was not checked",
                          {"check the environment on a machine that has this folder"}};
    survey_.add_problem(survey_.add({missing.named_in, {}}),
                        assessment_of(survey_.verdict_of_unchecked(), finding));
  }

  void read(const std::vector<Input>& inputs, const ScanOptions& scan) {
    Analysis analysis;
    analysis.analyse = [this](const scan::Location& where, const binary::Region& file,
                              DeviceCode& code) -> Delivery {
      if (is_package_metadata(where)) {
        return [this, where, bytes = file.load("package metadata").bytes()] {
          index_.add(where, bytes, true);
        };
      }
      auto found = examine_file(tables_, targets_, options_, where, file, code);
      if (!found) return {};
      return [this, found = std::move(*found)] { survey_.add(found.first, found.second); };
    };
    analysis.on_unreadable = [this](const scan::Location& where, const Finding& finding) {
      survey_.apart.files[survey_.add(where)].on_target.assign(
          targets_.size(), assessment_of(compat::Verdict::unreadable, finding));
    };
    analysis.on_image = [this](const scan::Location& root, const auto& variables) {
      images_.push_back({root, variables});
    };
    analysis.on_end = [this](const std::string& path, bool /*reported*/) {
      if (!path.empty()) input_ends_.insert(survey_.add({path, {}}));
    };
    scan_inputs(tables_, inputs, scan, analysis);
  }

  void look_above_input(const std::string& path) {
    for (const std::string& name : std::set{path, system::real_path(path)}) {
      index_.look_above(name);
      if (const auto owner = index_.owner({name + "/__init__.py", {}}))
        index_.count_as_input(owner->package);
    }
  }

  /// Gives them their packages, and their places in `by_path_`.
  void settle_new_files() {
    for (; settled_ < survey_.facts.size(); ++settled_) {
      FileReport& file = survey_.apart.files[settled_];
      if (input_ends_.count(settled_) > 0) continue;
      const std::string real = file.where.members.empty() ? system::real_path(file.where.file) : "";
      auto owner = index_.owner(file.where);
      if (!owner && !real.empty()) owner = index_.owner({real, {}});
      if (owner) {
        if (survey_.facts[settled_].is_empty_library) {
          file.on_target.assign(targets_.size(),
                                assessment_of(compat::Verdict::unreadable,
                                              {cause::unreadable,
                                               Severity::error,
                                               "the file is empty, as a full disk leaves it",
                                               {"install the package again"}}));
        }
        file.package = owner->package;
        survey_.facts[settled_].path_in_package = std::move(owner->path);
      }
      if (!real.empty()) by_path_.emplace(real, settled_);
    }
    const auto& packages = index_.packages();
    if (packages.size() != survey_.apart.packages.size()) survey_.apart.packages = packages;
  }

  std::optional<std::size_t> load_file(const std::string& path) {
    if (const auto known = by_path_.find(path); known != by_path_.end()) return known->second;
    if (!system::is_file(path)) return by_path_[path] = std::nullopt;
    const std::string real = system::real_path(path);
    if (by_path_.count(real) == 0) {
      const std::string plain = std::filesystem::path(path).lexically_normal().string();
      const std::string shown = system::real_path(plain) == real ? plain : path;
      const std::size_t first = settled_ = survey_.facts.size();
      read({{"", {{shown, scan::Job::Kind::file, system::folder_of(shown) + "/", std::nullopt}}}},
           {{}, 1, options_.scan.deep});
      if (options_.looks_above) index_.look_above(shown);
      settle_new_files();
      for (std::size_t i = first; i < settled_; ++i) survey_.facts[i].was_followed = true;
    }
    const std::optional<std::size_t> file = by_path_[real];
    return by_path_[path] = file;
  }

  /// An input stands for itself where it has nothing else to show.
  Survey without_silent_files(std::size_t inputs) {
    Survey kept{{targets_, {}, std::move(survey_.apart.packages), options_.policy.waivers},
                {},
                options_.policy};
    std::set<std::string> spoken_for;
    const auto speaks = [&](std::size_t i) {
      return !says_nothing(survey_.apart.files[i].on_target) ||
             !says_nothing(survey_.facts[i].problems);
    };
    for (std::size_t i = inputs; i < survey_.facts.size(); ++i) {
      if (speaks(i) && !survey_.facts[i].was_followed)
        spoken_for.insert(survey_.apart.files[i].where.file);
    }
    bool input_has_spoken = false;
    for (std::size_t i = 0; i < survey_.facts.size(); ++i) {
      const bool is_end = input_ends_.count(i) > 0;
      const std::string& path = survey_.apart.files[i].where.file;
      const auto later = spoken_for.lower_bound(path);
      const bool keep =
          is_end ? !input_has_spoken && (later == spoken_for.end() || later->rfind(path, 0) != 0)
                 : speaks(i);
      input_has_spoken = !is_end && (input_has_spoken || keep);
      survey_.facts[i].links.clear();
      if (keep) kept.add(std::move(survey_.apart.files[i]), std::move(survey_.facts[i]));
    }
    return kept;
  }

  const compat::Tables& tables_;
  const std::vector<compat::Target>& targets_;
  const SurveyOptions& options_;
  Survey survey_;
  PackageIndex index_;
  std::vector<ContainerImage> images_;
  std::set<std::size_t> input_ends_;  ///< The entries that follow each input's files.
  std::size_t settled_ = 0;
  std::unordered_map<std::string, std::optional<std::size_t>> by_path_;
};

}  // namespace

Survey survey(const compat::Tables& tables, const std::vector<compat::Target>& targets,
              const SurveyOptions& options) {
  return Surveyor(tables, targets, options).run();
}

}  // namespace fdtdk::check
