#include "system/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>
#include <filesystem>
#include <random>
#include <system_error>
#include <utility>

#include "base/causes.hpp"

namespace fdtdk::system {
namespace {

namespace fs = std::filesystem;

// Unlike fs::canonical, this follows a link whose file does not exist yet.
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;
  for (int i = 0; i < most_links; ++i) {
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / target;
  }
  return path;
}

fs::path folder_of(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

constexpr std::string_view temporary_prefix = ".fdtdk-";
constexpr std::string_view temporary_suffix = ".tmp";

// How the names of this machine's temporaries begin.
std::string own_prefix() {
  struct utsname machine = {};
  ::uname(&machine);
  return fmt::format("{}{:x}-", temporary_prefix, std::hash<std::string_view>()(machine.nodename));
}

std::string new_temporary_name(const fs::path& destination) {
  std::random_device random;
  return (folder_of(destination) /
          fmt::format("{}{:08x}{:08x}{}", own_prefix(), random(), random(), temporary_suffix))
      .string();
}

// A writer holds a lock on its temporary. Cluster file systems may have no locks, or keep them to
// one node, and then only a long silence shows that the writer is gone.
void remove_if_abandoned(const fs::path& file, bool is_from_here) {
  constexpr std::time_t longest_silence = 600;  // seconds
  const int descriptor = ::open(file.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return;
  const bool is_unlocked = ::flock(descriptor, LOCK_SH | LOCK_NB) == 0;
  const bool is_in_use = !is_unlocked && errno == EWOULDBLOCK;
  struct stat status = {};
  if (!is_in_use && ::fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
      ((is_unlocked && is_from_here) || std::time(nullptr) - status.st_mtime > longest_silence))
    ::unlink(file.c_str());
  ::close(descriptor);
}

void remove_abandoned_temporaries(const fs::path& folder) {
  const std::string own = own_prefix();
  std::error_code unreadable;
  for (fs::directory_iterator entry(folder, unreadable), end; entry != end;
       entry.increment(unreadable)) {
    const std::string name = entry->path().filename().string();
    if (name.rfind(temporary_prefix, 0) == 0 && entry->path().extension() == temporary_suffix)
      remove_if_abandoned(entry->path(), name.rfind(own, 0) == 0);
  }
}

std::string link_to(int descriptor) {
  return fmt::format("/proc/self/fd/{}", descriptor);
}

// Makes a rename outlast a crash. Some file systems cannot, which does the file no harm.
void sync_folder_of(const fs::path& file) {
  const int descriptor = ::open(folder_of(file).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  ::fsync(descriptor);
  ::close(descriptor);
}

// Only root may give a file away, and some file systems have neither owners nor modes.
void copy_ownership(const struct stat& from, int descriptor) {
  [[maybe_unused]] const bool kept = ::fchown(descriptor, from.st_uid, from.st_gid) == 0 ||
                                     ::fchown(descriptor, static_cast<uid_t>(-1), from.st_gid) == 0;
  ::fchmod(descriptor, from.st_mode & 07777);
}

}  // namespace

AtomicFile::AtomicFile(std::string path, mode_t mode) : path_(std::move(path)) {
  struct stat existing = {};
  const bool exists = ::stat(path_.c_str(), &existing) == 0;
  if (!exists && (errno != ENOENT || path_.empty())) refuse(errno);
  if (exists && !S_ISREG(existing.st_mode)) {
    descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) refuse(errno);
    return;
  }
  if (exists && ::access(path_.c_str(), W_OK) != 0) refuse(errno);
  destination_ = follow_links(path_).string();
  remove_abandoned_temporaries(folder_of(destination_));
  if (exists) mode = existing.st_mode & 0777;
  if (!create_unnamed(mode)) create_named(mode);
  if (exists) copy_ownership(existing, descriptor_);
}

// NFS, among others, has no O_TMPFILE. Naming the file later needs /proc.
bool AtomicFile::create_unnamed(mode_t mode) {
  descriptor_ = ::open(folder_of(destination_).c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
  if (descriptor_ < 0) return false;
  if (::access(link_to(descriptor_).c_str(), F_OK) != 0) {
    ::close(std::exchange(descriptor_, -1));
    return false;
  }
  ::flock(descriptor_, LOCK_EX);
  return true;
}

// Not mkstemp, whose mode ignores the umask and the folder's default ACL.
void AtomicFile::create_named(mode_t mode) {
  while (true) {
    const std::string name = new_temporary_name(destination_);
    descriptor_ = ::open(name.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor_ < 0) refuse(errno);
    ::flock(descriptor_, LOCK_EX);
    // Before the lock, another writer may have taken it for abandoned.
    if (::access(name.c_str(), F_OK) == 0 || errno != ENOENT) {
      temporary_ = name;
      return;
    }
    ::close(std::exchange(descriptor_, -1));
  }
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) refuse(errno);
    if (written > 0) bytes.remove_prefix(written);
  }
}

void AtomicFile::commit() {
  if (destination_.empty()) {
    if (::close(std::exchange(descriptor_, -1)) != 0) refuse(errno);
    return;
  }
  if (::fsync(descriptor_) != 0 && errno != EINVAL) refuse(errno);
  // NFS reports a quota on closing. It is a copy that closes, so that the lock lasts to the rename.
  const int copy = ::fcntl(descriptor_, F_DUPFD_CLOEXEC, 0);
  if (copy < 0 || ::close(copy) != 0) refuse(errno);
  if (temporary_.empty()) {
    const std::string name = new_temporary_name(destination_);
    if (::linkat(AT_FDCWD, link_to(descriptor_).c_str(), AT_FDCWD, name.c_str(),
                 AT_SYMLINK_FOLLOW) != 0)
      refuse(errno);
    temporary_ = name;
  }
  if (::rename(temporary_.c_str(), destination_.c_str()) != 0) refuse(errno);
  temporary_.clear();
  ::close(std::exchange(descriptor_, -1));
  sync_folder_of(destination_);
}

void AtomicFile::refuse(int error) const {
  fail(cause::unwritable,
       fmt::format("cannot write {}: {}", path_, std::generic_category().message(error)));
}

void write_file_atomically(const std::string& path, std::string_view bytes, mode_t mode) {
  AtomicFile file(path, mode);
  file.write(bytes);
  file.commit();
}

}  // namespace fdtdk::system
