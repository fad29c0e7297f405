#include "scan/spool.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "base/causes.hpp"
#include "base/text.hpp"
#include "scan/limits.hpp"
#include "system/scratch.hpp"

namespace fdtdk::scan {
namespace {

[[noreturn]] void fail_to_write() {
  const int code = errno;
  const std::string action =
      "cannot write a temporary file in " + system::temporary_folder() + " (set TMPDIR)";
  errno = code;
  binary::fail_with_errno(action);
}

FileDescriptor open_nameless_file() {
  std::string path = system::temporary_folder();
  FileDescriptor file(::open(path.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
  if (file) return file;
  path += "/ptxcheck-XXXXXX";  // NFS and Lustre have no O_TMPFILE
  file = FileDescriptor(::mkstemp(path.data()));
  if (!file) fail_to_write();
  ::unlink(path.c_str());
  return file;
}

bool is_all_zeros(std::string_view bytes) {
  return bytes.empty() ||
         (bytes[0] == '\0' && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

}  // namespace

void Spool::write(std::string_view bytes, std::uint64_t offset) {
  if (is_all_zeros(bytes)) return;  // a hole takes no disk
  while (!bytes.empty()) {
    const ssize_t count =
        ::pwrite(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_to_write();
    bytes.remove_prefix(count);
    offset += count;
  }
}

void Spool::append(std::string_view bytes) {
  if (!file_ && size_ + bytes.size() > memory_limit_) {
    file_ = open_nameless_file();
    write(memory_, 0);
    std::string().swap(memory_);
  }
  if (file_) {
    write(bytes, size_);
  } else {
    memory_ += bytes;
  }
  size_ += bytes.size();
}

binary::Region Spool::finish() && {
  if (!file_) return binary::Region(binary::own_bytes(std::move(memory_)));
  if (::ftruncate(file_.get(), static_cast<off_t>(size_)) != 0) fail_to_write();
  return binary::Region(binary::adopt_file(std::move(file_), size_));
}

binary::Region spool_pipe(const std::string& path) {
  const FileDescriptor pipe(path == "-" ? ::dup(STDIN_FILENO)
                                        : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!pipe) binary::fail_with_errno("cannot open the pipe");
  Spool spool;
  std::string buffer(1 << 16, '\0');
  while (const ssize_t count = ::read(pipe.get(), buffer.data(), buffer.size())) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) binary::fail_with_errno("cannot read the pipe");
    spool.append(std::string_view(buffer).substr(0, count));
    if (spool.size() > limits::piped_input) {
      fail(cause::limit_exceeded,
           "the pipe gives more than the limit of " + format_size(limits::piped_input));
    }
  }
  return std::move(spool).finish();
}

}  // namespace fdtdk::scan
