#include "fix/input_fix.hpp"

#include <unistd.h>

#include <mutex>

#include "base/causes.hpp"
#include "base/text.hpp"
#include "binary/payload.hpp"
#include "binary/read.hpp"
#include "check/loaded_images.hpp"
#include "fix/apply/apply_recipe.hpp"
#include "fix/apply/driver_functions.hpp"
#include "fix/output/folder_copy.hpp"
#include "fix/output/record.hpp"
#include "fix/output/zip_file.hpp"
#include "fix/reach.hpp"
#include "scan/spool.hpp"
#include "system/parallel.hpp"

namespace fdtdk::fix {
namespace {

using binary::Region;

Region open_region(const std::string& path) {
  return Region(binary::open_file(path));
}

compat::KernelLookup kernels_in(const Region& file) {
  return [&file](const CodeModule& module) { return binary::kernel_names(file, module); };
}

void write_fixed(const Subject& subject, OutputFile& output) {
  output.write(
      binary::replace_modules(open_region(subject.path), subject.code, subject.replacements));
}

std::string temporary_name() {
  return "a temporary file in " + system::temporary_folder() + " (set TMPDIR)";
}

/// Keeps fixed modules on disk until all are done, since they may come to gigabytes.
class ModuleSpool {
 public:
  void take_from(Subject& subject, Task& task) {
    const std::scoped_lock lock(mutex_);
    for (Piece& piece : task.pieces) {
      if (piece.steps.empty()) continue;
      items_.push_back({&subject, piece.module.offset, spool_.size(), piece.bytes.size()});
      spool_.append(std::exchange(piece.bytes, {}));
    }
  }

  void hand_out() && {
    const Region all = std::move(spool_).finish();
    for (const Item& item : items_) {
      item.subject->replacements.emplace(item.module,
                                         all.slice(item.at, item.size, "module").as_file());
    }
  }

 private:
  struct Item {
    Subject* subject;
    std::uint64_t module, at, size;
  };

  std::mutex mutex_;
  scan::Spool spool_;
  std::vector<Item> items_;
};

}  // namespace

InputFix::InputFix(const ModuleFixer& fixer, std::string input)
    : fixer_(fixer), input_(std::move(input)), scratch_(system::temporary_folder()) {}

const Subject& InputFix::add(const scan::Location& where) {
  Subject& subject = subjects_.emplace_back();
  subject.where = where;
  try {
    subject.obstacle = out_of_reach(input_, where);
    if (!subject.obstacle) read(subject);
  } catch (const Error& error) {
    if (error.finding().cause == cause::unwritable) throw;
    subject.obstacle = error.finding();
  }
  return subject;
}

void InputFix::read(Subject& subject) {
  const bool is_member = !subject.where.members.empty();
  subject.path = subject.where.file;
  if (is_member) {
    subject.path = scratch_.path() + "/member-" + std::to_string(subjects_.size());
    OutputFile unpacked(subject.path, temporary_name());
    ZipFile(open_region(subject.where.file))
        .read(subject.where.members.front(),
              [&](std::string_view chunk) { unpacked.append(chunk); });
    unpacked.close();
  }
  const Region file = open_region(subject.path);
  binary::ReadOptions options;
  options.runtime_markers = fixer_.tables().runtime_markers;
  subject.code = binary::read_device_code(file, options);
  check::examine_loaded_images(fixer_.tables(), fixer_.targets(), file, subject.code);
  subject.fix.emplace(fixer_, subject.code, kernels_in(file),
                      binary::find_pinned_modules(file, subject.code));
  if (!subject.fix->tasks().empty()) return;
  subject.code.modules = {};
  if (is_member) ::unlink(subject.path.c_str());
}

std::size_t InputFix::task_count() {
  std::size_t count = 0;
  for (Subject& subject : subjects_) count += subject.fix ? subject.fix->tasks().size() : 0;
  return count;
}

void InputFix::run_dry() {
  for (Subject& subject : subjects_) {
    if (!subject.has_work()) continue;
    const Region file = open_region(subject.path);
    for (Task& task : subject.fix->tasks()) {
      fixer_.fix(task, [&](Piece& piece, const Recipe& recipe) {
        require_driver_functions(fixer_.tables(), file, piece.module, recipe);
        return apply_dry(piece, recipe);
      });
    }
    if (subject.is_changed()) subject.predicted = subject.fix->predict(kernels_in(file));
  }
}

void InputFix::run(unsigned threads, const Observer& observer) {
  std::vector<std::pair<Subject*, Task*>> queue;
  for (Subject& subject : subjects_) {
    if (!subject.fix) continue;
    for (Task& task : subject.fix->tasks()) queue.emplace_back(&subject, &task);
  }
  ModuleSpool finished;
  system::for_each_in_parallel(queue.size(), threads, [&](std::size_t index) {
    Subject& subject = *queue[index].first;
    observer.on_start(subject.where);
    const Region file = open_region(subject.path);
    fixer_.fix(*queue[index].second, [&](Piece& piece, const Recipe& recipe) {
      require_driver_functions(fixer_.tables(), file, piece.module, recipe);
      return apply_recipe(file, piece, recipe, scratch_.path());
    });
    finished.take_from(subject, *queue[index].second);
    observer.on_finish();
  });
  std::move(finished).hand_out();
}

void InputFix::write_zip(const std::vector<const Subject*>& members, OutputFile& output) const {
  const std::string folder = system::make_unique_folder(scratch_.path(), "zip-");
  std::map<std::string, std::string> files;  // by the members' names
  std::size_t count = 0;
  const auto add_file = [&](const std::string& member, const auto& fill) {
    const std::string path = folder + "/" + std::to_string(count++);
    files[member] = path;
    OutputFile file(path, temporary_name());
    fill(file);
    file.close();
  };
  for (const Subject* member : members) {
    add_file(member->where.members.front(), [&](OutputFile& file) { write_fixed(*member, file); });
  }
  const ChangedFile changed = [&](const std::string& name) {
    const auto file = files.find(name);
    return file == files.end() ? std::nullopt : std::optional(open_region(file->second));
  };
  const ZipFile zip(open_region(members.front()->where.file));
  for (const std::string& name : zip.names()) {
    if (!is_record(name) || split(name, '/').size() != 2) continue;
    std::string record;
    zip.read(name, [&](std::string_view chunk) { record += chunk; });
    const std::string updated = update_record(record, changed);
    add_file(name, [&](OutputFile& file) { file.append(updated); });
  }
  zip.write_copy(changed, [&](std::string_view chunk) { output.append(chunk); });
  system::remove_folder(folder);
}

void InputFix::write(const std::string& path, const std::string& name,
                     const Relocation& relocation) const {
  std::map<FileId, std::vector<const Subject*>> by_file;
  for (const Subject& subject : subjects_) {
    if (subject.is_changed()) by_file[id_of(status_of(subject.where.file))].push_back(&subject);
  }
  Rewriters rewriters;
  for (const auto& file : by_file) {
    rewriters[file.first] = [this, &subjects = file.second](OutputFile& output) {
      const Subject& first = *subjects.front();
      first.where.members.empty() ? write_fixed(first, output) : write_zip(subjects, output);
    };
  }
  copy_with_changes(input_, path, name, rewriters, relocation);
}

}  // namespace fdtdk::fix
