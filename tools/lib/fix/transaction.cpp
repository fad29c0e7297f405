#include "fix/transaction.hpp"

#include <algorithm>
#include <map>

#include "base/causes.hpp"
#include "base/exit_status.hpp"
#include "check/rules/judge.hpp"
#include "check/survey.hpp"
#include "fix/findings.hpp"
#include "fix/output/destination.hpp"
#include "system/parallel.hpp"

namespace fdtdk::fix {
namespace {

using compat::Verdict;

bool has_device_code(const check::FileReport& file) {
  return std::any_of(file.on_target.begin(), file.on_target.end(), [](const auto& result) {
    return result.verdict != Verdict::no_device_code && result.verdict != Verdict::unreadable;
  });
}

// A dry run needs none.
std::optional<Destination> choose_destination(const FixOptions& options) {
  if (options.output.empty()) return std::nullopt;
  return std::make_optional<Destination>(options.input, options.output);
}

class Transaction {
 public:
  Transaction(const compat::Tables& tables, const std::vector<compat::Target>& targets,
              const FixOptions& options)
      : tables_(tables),
        options_(options),
        targets_(targets),
        destination_(choose_destination(options)),
        assemblers_(find_assemblers(options.toolkits, options.input)),
        fixer_(tables, targets_, assemblers_, options.wishes),
        input_fix_(fixer_, options.input) {}

  FixReport run() {
    if (destination_) {
      destination_->protect(options_.fleet_file, "the fleet file");
      for (const Assembler& ptxas : assemblers_) destination_->protect(ptxas.path, "a ptxas");
    }
    if (!options_.dry_run) staged_ = destination_->stage();  // fails early, and before any thread
    before_ = survey_of(options_.input);
    std::vector<std::string> files_with_work;
    for (std::size_t i = 0; i < before_.apart.files.size(); ++i) {
      const check::FileReport& file = before_.apart.files[i];
      if (!has_device_code(file)) continue;
      const Subject& subject = input_fix_.add(file.where);
      subjects_[place_of(file.where, options_.input)] = {i, &subject};
      if (subject.has_work()) files_with_work.push_back(file.where.file);
    }
    if (destination_ && !options_.no_relocate)
      relocation_ = Relocation(options_.input, destination_->path(), files_with_work);
    options_.dry_run ? fix_dry() : fix();

    FixReport report{options_.dry_run, changes(), false, std::nullopt, {}};
    report.results = explained(check::judge_as_if_fixed(tables_, before_), options_.input);
    if (report.changes.empty() && !is_worth_a_copy(report.results)) return report;
    report.has_output = true;
    if (destination_) report.output = destination_->path();
    if (!options_.dry_run) report.results = write_and_check();
    return report;
  }

 private:
  /// The same for a file in the input and in the output.
  using Place = std::pair<std::string, std::vector<std::string>>;

  struct Known {
    std::size_t index;  ///< In `before_`.
    const Subject* subject;
  };

  static Place place_of(const scan::Location& where, const std::string& root) {
    const std::size_t start = where.file.find_first_not_of('/', root.size());
    return {start == std::string::npos ? "" : where.file.substr(start), where.members};
  }

  check::Survey survey_of(const std::string& path) const {
    check::SurveyOptions wanted;
    wanted.scan = {{path}, options_.jobs, false, options_.start_progress};
    return check::survey(tables_, targets_, wanted);
  }

  void fix_dry() {
    input_fix_.run_dry();
    for (const auto& [place, known] : subjects_)
      before_.facts[known.index].if_fixed = known.subject->predicted;
  }

  void fix() {
    const auto progress = options_.start_progress("fixing", input_fix_.task_count());
    input_fix_.run(system::thread_count(options_.jobs),
                   {[&](const scan::Location& where) { progress->start_file(where.str()); },
                    [&] { progress->finish_job(); }});
  }

  std::vector<FileChange> changes() const {
    std::vector<FileChange> files;
    for (const auto& [place, known] : subjects_) {
      if (!known.subject->is_changed()) continue;
      FileChange& file = files.emplace_back(FileChange{known.subject->where, {}});
      for (const Piece* piece : known.subject->fix->changed_pieces()) {
        file.modules.push_back({piece->module.section, piece->module.offset, piece->steps});
      }
    }
    return files;
  }

  // A script that goes on to use the output should find it, also where nothing needed fixing.
  bool is_worth_a_copy(const check::CheckReport& results) const {
    const int status = status_of_fix(results);
    return status == exit_status::success || (status == exit_status::unknown && !subjects_.empty());
  }

  check::CheckReport explained(check::CheckReport report, const std::string& root) const {
    for (check::FileReport& file : report.files) {
      const auto known = subjects_.find(place_of(file.where, root));
      if (known == subjects_.end()) continue;
      add_fix_findings(targets_, *known->second.subject, before_.apart.files[known->second.index],
                       options_.wishes.precompile, file);
    }
    check::offer_compat_libraries(tables_, report);
    return report;
  }

  check::CheckReport write_and_check() {
    input_fix_.write(staged_, destination_->path(), relocation_);
    check::Survey after = survey_of(staged_);
    for (check::FileReport& file : after.apart.files) {
      require_no_harm(file);
      file.where.file.replace(0, staged_.size(), destination_->path());
    }
    destination_->publish();
    return explained(check::judge_together(tables_, std::move(after)), destination_->path());
  }

  // The plan has seen to this. Here the written bytes have to show it.
  void require_no_harm(const check::FileReport& file) const {
    const auto known = subjects_.find(place_of(file.where, staged_));
    if (known == subjects_.end()) return;
    const check::FileReport& before = before_.apart.files[known->second.index];
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      const compat::Assessment& now = file.on_target[i];
      if (now.verdict != Verdict::unreadable && (now.runs() || !before.on_target[i].runs()))
        continue;
      fail(cause::cannot_fix, "the fixed " + before.where.str() + " is worse off on " +
                                  describe(targets_[i]) + ", so nothing was written" +
                                  (now.findings.empty() ? "" : ": " + now.findings[0].message));
    }
  }

  const compat::Tables& tables_;
  const FixOptions& options_;
  const std::vector<compat::Target>& targets_;
  std::optional<Destination> destination_;
  std::vector<Assembler> assemblers_;
  ModuleFixer fixer_;
  InputFix input_fix_;
  Relocation relocation_;
  std::string staged_;
  check::Survey before_;
  std::map<Place, Known> subjects_;
};

}  // namespace

int status_of_fix(const check::CheckReport& results) {
  const int status = check::status_of(results);
  return status != exit_status::bad_input && lacks_wanted_sass(results) ? exit_status::fails
                                                                        : status;
}

FixReport run_transaction(const compat::Tables& tables, const std::vector<compat::Target>& targets,
                          const FixOptions& options) {
  return Transaction(tables, targets, options).run();
}

}  // namespace fdtdk::fix
