#include "binary/source.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <mutex>
#include <system_error>

#include "base/causes.hpp"

namespace fdtdk::binary {
namespace {

template <class Bytes>
class MemorySource final : public Source {
 public:
  explicit MemorySource(Bytes bytes) : bytes_(std::move(bytes)) {}
  std::uint64_t size() const override { return bytes_.size(); }
  void read(std::uint64_t offset, std::size_t length, char* into) const override {
    bytes_.copy(into, length, offset);
  }

 private:
  Bytes bytes_;
};

class FileSource final : public Source {
 public:
  FileSource(FileDescriptor file, std::uint64_t size) : file_(std::move(file)), size_(size) {}
  std::uint64_t size() const override { return size_; }
  void read(std::uint64_t offset, std::size_t length, char* into) const override {
    if (length > cache_size / 2) return read_directly(offset, length, into);
    const std::scoped_lock lock(mutex_);
    if (offset < cache_start_ || offset + length > cache_start_ + cached_) {
      cached_ = 0;
      const std::size_t available = std::min<std::uint64_t>(cache_size, size_ - offset);
      read_directly(offset, available, cache_.data());
      cache_start_ = offset;
      cached_ = available;
    }
    std::copy_n(cache_.data() + (offset - cache_start_), length, into);
  }

 private:
  // Headers come in runs of small reads, and a system call for each would take most of the time.
  static constexpr std::size_t cache_size = 4096;

  void read_directly(std::uint64_t offset, std::size_t length, char* into) const {
    while (length > 0) {
      const ssize_t count = ::pread(file_.get(), into, length, static_cast<off_t>(offset));
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) fail_with_errno("cannot read at offset " + std::to_string(offset));
      if (count == 0) {
        fail(cause::unreadable, "the file ends early, at offset " + std::to_string(offset));
      }
      into += count;
      offset += count;
      length -= count;
    }
  }

  FileDescriptor file_;
  std::uint64_t size_;
  mutable std::mutex mutex_;
  mutable std::array<char, cache_size> cache_ = {};
  mutable std::uint64_t cache_start_ = 0;
  mutable std::size_t cached_ = 0;
};

}  // namespace

void fail_with_errno(const std::string& action) {
  const int code = errno;
  fail(cause::unreadable, action + ": " + std::generic_category().message(code));
}

std::shared_ptr<const Source> borrow_bytes(std::string_view bytes) {
  return std::make_shared<MemorySource<std::string_view>>(bytes);
}

std::shared_ptr<const Source> own_bytes(std::string bytes) {
  return std::make_shared<MemorySource<std::string>>(std::move(bytes));
}

std::shared_ptr<const Source> adopt_file(FileDescriptor file, std::uint64_t size) {
  return std::make_shared<FileSource>(std::move(file), size);
}

std::shared_ptr<const Source> open_file(const std::string& path) {
  // Without O_NONBLOCK, opening a FIFO would wait for a writer.
  FileDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status = {};
  if (!file || ::fstat(file.get(), &status) != 0) fail_with_errno("cannot open the file");
  if (!S_ISREG(status.st_mode)) fail(cause::unreadable, "this is not a regular file");
  return adopt_file(std::move(file), status.st_size);
}

}  // namespace fdtdk::binary
