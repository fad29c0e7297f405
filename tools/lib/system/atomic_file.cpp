#include "system/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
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

// Makes a rename outlast a crash. Some file systems cannot, which does the file no harm.
void sync_folder_of(const fs::path& file) {
  const fs::path folder = file.has_parent_path() ? file.parent_path() : ".";
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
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
  create_temporary(exists ? existing.st_mode & 0777 : mode);
  if (exists) copy_ownership(existing, descriptor_);
}

// Not mkstemp, whose mode ignores the umask and the folder's default ACL.
void AtomicFile::create_temporary(mode_t mode) {
  const fs::path folder = fs::path(destination_).parent_path();
  for (int attempt = 0; descriptor_ < 0; ++attempt) {
    temporary_ = (folder / fmt::format(".fdtdk-{}-{}.tmp", ::getpid(), attempt)).string();
    descriptor_ = ::open(temporary_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor_ < 0 && errno != EEXIST) refuse(errno);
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
  const bool replaces = !temporary_.empty();
  if (replaces && ::fsync(descriptor_) != 0 && errno != EINVAL) refuse(errno);
  if (::close(std::exchange(descriptor_, -1)) != 0) refuse(errno);  // where NFS reports a quota
  if (!replaces) return;
  if (::rename(temporary_.c_str(), destination_.c_str()) != 0) refuse(errno);
  temporary_.clear();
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
