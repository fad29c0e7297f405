#include "fix/output/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/causes.hpp"
#include "system/files.hpp"

namespace fdtdk::fix {

OutputFile::OutputFile(const std::string& path, std::string name)
    : name_(std::move(name)),
      file_(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) {
  if (!file_) system::fail_to_write(name_);
}

void OutputFile::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count =
        ::pwrite(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(position_));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) system::fail_to_write(name_);
    bytes.remove_prefix(count);
    position_ += count;
  }
}

void OutputFile::write(const binary::Patches& patches) {
  for (const binary::Patch& patch : patches) {
    position_ = patch.offset;
    patch.bytes.for_each_chunk([this](std::string_view chunk) { append(chunk); });
  }
}

void OutputFile::take_permissions(const struct stat& original) {
  mode_t mode = original.st_mode & 07777;
  if (::fchown(file_.get(), original.st_uid, original.st_gid) != 0) {
    mode &= ~static_cast<mode_t>(S_ISUID);  // which would hand our own rights to others
    if (::fchown(file_.get(), static_cast<uid_t>(-1), original.st_gid) != 0) {
      mode &= ~static_cast<mode_t>(S_ISGID);
    }
  }
  ::fchmod(file_.get(), mode);  // some file systems have no modes
}

void OutputFile::take_times(const struct stat& original) {
  const timespec times[] = {original.st_atim, original.st_mtim};
  ::futimens(file_.get(), times);
}

void OutputFile::sync() {
  if (::fsync(file_.get()) != 0 && errno != EINVAL) system::fail_to_write(name_);
}

void OutputFile::close() {
  if (::close(file_.release()) != 0) system::fail_to_write(name_);
}

}  // namespace fdtdk::fix
