#include "fix/output/folder_copy.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <vector>

#include "base/causes.hpp"
#include "fix/output/record.hpp"
#include "fix/output/relocation.hpp"
#include "system/files.hpp"

namespace fdtdk::fix {
namespace {

namespace fs = std::filesystem;

bool leads_out(const fs::path& relative) {
  return relative.empty() || *relative.begin() == "..";
}

binary::Region open_named(const fs::path& path) {
  try {
    return binary::Region(binary::open_file(path.string()));
  } catch (const Error& error) {
    fail(cause::unreadable, path.string() + ": " + error.finding().message);
  }
}

/// Its paths are relative to both the original and the copy, and empty for those themselves.
class Copier {
 public:
  Copier(const std::string& original, const std::string& copy, const std::string& name,
         const Rewriters& rewriters, const Relocation& relocation)
      : original_(fs::canonical(original)),
        copy_(copy),
        name_(name),
        rewriters_(rewriters),
        relocation_(relocation) {}

  void run() {
    copy({});
    for (const fs::path& record : records_) copy_record(record);
    // Last, and from the inside out, since they may forbid writing. The outermost is moved first.
    for (auto folder = folders_.rbegin(); folder != folders_.rend(); ++folder) {
      if (folder->empty()) continue;
      ::chmod(at(copy_, *folder).c_str(), status_of(at(original_, *folder)).st_mode & 07777);
    }
  }

 private:
  static fs::path at(const fs::path& root, const fs::path& path) {
    return path.empty() ? root : root / path;
  }

  void require(int result, const fs::path& path) const {
    if (result != 0) system::fail_to_write(at(name_, path).string());
  }

  void copy(const fs::path& path) {
    const fs::file_status status = fs::symlink_status(at(original_, path));
    if (fs::is_directory(status)) {
      copy_folder(path);
    } else if (fs::is_symlink(status)) {
      copy_link(path);
    } else if (fs::is_regular_file(status) && is_record(path.string())) {
      records_.push_back(path);
    } else if (fs::is_regular_file(status)) {
      copy_file(path);
    } else if (fs::is_fifo(status)) {
      require(::mkfifo(at(copy_, path).c_str(), static_cast<mode_t>(status.permissions())), path);
    }
  }

  void copy_folder(const fs::path& path) {
    require(::mkdir(at(copy_, path).c_str(), 0700), path);
    folders_.push_back(path);
    std::set<fs::path> names;
    for (const auto& entry : fs::directory_iterator(at(original_, path))) {
      names.insert(entry.path().filename());
    }
    for (const fs::path& name : names) copy(path / name);
  }

  void copy_file(const fs::path& path) {
    const struct stat status = status_of(at(original_, path));
    const auto rewriter = rewriters_.find(id_of(status));
    const auto [first, is_new] = first_names_.emplace(id_of(status), path);
    if (rewriter != rewriters_.end() || changed_.count(first->second) > 0) changed_.insert(path);
    if (!is_new && ::link(at(copy_, first->second).c_str(), at(copy_, path).c_str()) == 0) return;

    OutputFile file(at(copy_, path).string(), at(name_, path).string());
    if (rewriter != rewriters_.end()) {
      rewriter->second(file);
    } else if (const auto text = relocation_.text_of(path)) {
      file.append(*text);
      changed_.insert(path);
    } else {
      file.write({{0, open_named(at(original_, path))}});
    }
    const binary::Patches patches = relocation_.binary_patches(path, at(copy_, path));
    file.write(patches);
    if (!patches.empty()) changed_.insert(path);
    // Python compares the times with those in its caches.
    if (changed_.count(path) == 0) file.take_times(status);
    file.take_permissions(status);
    if (rewriter != rewriters_.end() || path.empty()) file.sync();
    file.close();
  }

  // A link into the folder leads into the copy, and any other to where it did.
  void copy_link(const fs::path& path) {
    const fs::path link = original_ / path;
    fs::path target = fs::read_symlink(link);
    std::error_code loops;
    const fs::path end = fs::weakly_canonical(link.parent_path() / target, loops);
    const bool ends_inside = !loops && !leads_out(end.lexically_relative(original_));
    if (!loops && !ends_inside && fs::is_regular_file(end, loops) &&
        rewriters_.count(id_of(status_of(end))) > 0) {
      return copy_file(path);
    }
    if (target.is_absolute() || leads_out((path.parent_path() / target).lexically_normal())) {
      target =
          ends_inside ? end.lexically_relative(link.parent_path()) : link.parent_path() / target;
    }
    require(::symlink(target.c_str(), at(copy_, path).c_str()), path);
  }

  void copy_record(const fs::path& path) {
    const std::string old = open_named(original_ / path).load("RECORD").bytes();
    const std::string updated = update_record(old, [&](const std::string& listed) {
      const fs::path file = (path.parent_path().parent_path() / listed).lexically_normal();
      return changed_.count(file) > 0 ? std::optional(open_named(copy_ / file)) : std::nullopt;
    });
    if (updated == old) return copy_file(path);
    OutputFile file((copy_ / path).string(), (name_ / path).string());
    file.append(updated);
    file.take_permissions(status_of(original_ / path));
    file.close();
  }

  fs::path original_, copy_, name_;
  const Rewriters& rewriters_;
  const Relocation& relocation_;
  std::map<FileId, fs::path> first_names_;
  std::set<fs::path> changed_;
  std::vector<fs::path> records_, folders_;
};

}  // namespace

struct stat status_of(const std::string& path) {
  struct stat status = {};
  if (::stat(path.c_str(), &status) != 0) binary::fail_with_errno("cannot open " + path);
  return status;
}

void copy_with_changes(const std::string& original, const std::string& copy,
                       const std::string& name, const Rewriters& rewriters,
                       const Relocation& relocation) {
  try {
    Copier(original, copy, name, rewriters, relocation).run();
  } catch (const fs::filesystem_error& error) {
    fail(cause::unreadable,
         "cannot read " + error.path1().string() + ": " + error.code().message());
  }
}

bool lies_within(const std::string& path, const std::string& folder) {
  if (path.empty() || folder.empty()) return false;
  std::error_code ignored;
  const auto real = [&](const std::string& name) {
    return fs::weakly_canonical(fs::absolute(name, ignored), ignored);
  };
  return !leads_out(real(path).lexically_relative(real(folder)));
}

}  // namespace fdtdk::fix
