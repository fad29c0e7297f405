#pragma once

// The fix of a file, a wheel or a folder, from reading it to writing its fixed copy.

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "fix/output/output_file.hpp"
#include "fix/output/relocation.hpp"
#include "fix/plan/file_fix.hpp"
#include "scan/walk.hpp"
#include "system/scratch.hpp"

namespace fdtdk::fix {

/// A file with device code, on disk or in a zip.
struct Subject {
  scan::Location where;
  std::string path;  ///< Of its bytes: a member's are unpacked while it has work.
  DeviceCode code;
  std::optional<FileFix> fix;
  std::optional<Finding> obstacle;            ///< Where there is no fix.
  std::vector<compat::Assessment> predicted;  ///< After a dry run that changed it.
  binary::Replacements replacements;

  bool has_work() const { return fix && !fix->tasks().empty(); }
  bool is_changed() const { return fix && !fix->changed_pieces().empty(); }
};

/// Called from any thread, for each task.
struct Observer {
  std::function<void(const scan::Location&)> on_start;
  std::function<void()> on_finish;
};

class InputFix {
 public:
  /// `fixer` must outlive it. Make one before any thread is started.
  InputFix(const ModuleFixer& fixer, std::string input);

  /// Takes a place in the input, as a scan names it. The result lives as long as this does.
  const Subject& add(const scan::Location& where);
  std::size_t task_count();

  /// Runs no ptxas, so that nothing can be written afterwards.
  void run_dry();
  void run(unsigned threads, const Observer& observer);

  /// Writes the fixed copy of the input to `path`, which errors call `name`.
  void write(const std::string& path, const std::string& name, const Relocation& relocation) const;

 private:
  void read(Subject& subject);
  void write_zip(const std::vector<const Subject*>& members, OutputFile& output) const;

  const ModuleFixer& fixer_;
  std::string input_;
  system::Scratch scratch_;
  std::deque<Subject> subjects_;
};

}  // namespace fdtdk::fix
