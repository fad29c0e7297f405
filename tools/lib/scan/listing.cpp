#include "scan/listing.hpp"

#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <filesystem>
#include <set>

#include "base/causes.hpp"
#include "base/text.hpp"
#include "scan/walk.hpp"

namespace fdtdk::scan {
namespace {

namespace fs = std::filesystem;

Finding unreadable(const std::string& action, const std::error_code& error) {
  return {cause::unreadable, Severity::error, action + ": " + error.message(), {}};
}

// A container's root folder links into /proc, whose files can block or never end.
bool is_kernel_interface(const std::string& path) {
  constexpr long proc = 0x9FA0;
  constexpr long sys = 0x62656572;
  struct statfs system = {};
  return ::statfs(path.c_str(), &system) == 0 && (system.f_type == proc || system.f_type == sys);
}

class FolderLister {
 public:
  explicit FolderLister(std::string root) : root_(std::move(root)) {}

  std::vector<Job> list() && {
    links_.push_back(root_);
    while (!folders_.empty() || !links_.empty()) {
      const bool is_link = folders_.empty();
      std::deque<std::string>& queue = is_link ? links_ : folders_;
      const std::string path = std::move(queue.front());
      queue.pop_front();
      if (is_kernel_interface(path)) continue;
      is_link ? visit(path, true) : read_folder(path);
    }
    std::sort(jobs_.begin(), jobs_.end(),
              [](const Job& a, const Job& b) { return a.path < b.path; });
    return std::move(jobs_);
  }

 private:
  void visit(const std::string& path, bool follow) {
    struct stat status = {};
    if ((follow ? ::stat(path.c_str(), &status) : ::lstat(path.c_str(), &status)) != 0) {
      const std::error_code error(errno, std::generic_category());
      const bool leads_nowhere = errno == ENOENT || errno == ELOOP || errno == ENOTDIR;
      if (!leads_nowhere)
        jobs_.push_back({path, Job::Kind::file, root_, unreadable("cannot open the file", error)});
    } else if (S_ISLNK(status.st_mode)) {
      if (!is_in_root_folder(path)) links_.push_back(path);
    } else if (seen_.emplace(status.st_dev, status.st_ino).second) {
      if (S_ISDIR(status.st_mode)) folders_.push_back(path);
      if (S_ISREG(status.st_mode))
        jobs_.push_back({path, Job::Kind::file, root_, std::nullopt, is_in_root_folder(path)});
    }
  }

  bool is_in_root_folder(const std::string& path) const {
    return std::any_of(root_folders_.begin(), root_folders_.end(),
                       [&](const std::string& folder) { return starts_with(path, folder); });
  }

  void read_folder(const std::string& path) {
    std::error_code error;
    std::set<std::string> entries;
    for (fs::directory_iterator entry(path, error), end; !error && entry != end;
         entry.increment(error)) {
      entries.insert(entry->path().string());
    }
    if (error) {
      jobs_.push_back({path, Job::Kind::file, root_, unreadable("cannot list the folder", error)});
    }
    const auto has = [&](const char* name) {
      return entries.count((fs::path(path) / name).string()) > 0;
    };
    if (has("oci-layout") || (has("manifest.json") && is_image_folder(path))) {
      jobs_.push_back({path, Job::Kind::image_folder, root_, std::nullopt});
      return;
    }
    if (has("conda-meta")) entries.erase((fs::path(path) / "pkgs").string());  // conda's cache
    std::error_code ignored;
    if (has("usr") && (has(".singularity.d") ||
                       fs::exists(fs::symlink_status(path + "/etc/os-release", ignored)))) {
      root_folders_.push_back((fs::path(path) / "").string());
    }
    for (const std::string& entry : entries) visit(entry, false);
  }

  std::string root_;
  std::deque<std::string> folders_;
  std::deque<std::string> links_;
  std::set<std::pair<dev_t, ino_t>> seen_;
  std::vector<std::string> root_folders_;
  std::vector<Job> jobs_;
};

}  // namespace

std::vector<Job> list_jobs(const std::string& path) {
  std::error_code ignored;  // opening the file reports it
  const fs::file_status status = fs::status(path, ignored);
  if (path == "-" || fs::is_fifo(status)) return {{path, Job::Kind::pipe, "", std::nullopt}};
  if (fs::is_directory(status)) return FolderLister(path).list();
  return {{path, Job::Kind::file, "", std::nullopt}};
}

}  // namespace fdtdk::scan
