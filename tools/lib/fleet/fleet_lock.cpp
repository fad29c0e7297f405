#include "fleet/fleet_lock.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <ctime>
#include <filesystem>
#include <random>
#include <thread>

#include "base/causes.hpp"
#include "base/file_descriptor.hpp"
#include "base/text.hpp"
#include "system/files.hpp"

namespace fdtdk::fleet {
namespace {

// All the names of a file share one lock, also before the file exists.
std::string lock_name(std::filesystem::path file) {
  constexpr int most_links = 40;
  std::error_code ignored;
  for (int i = 0; i < most_links && std::filesystem::is_symlink(file, ignored); ++i) {
    file = file.parent_path() / std::filesystem::read_symlink(file, ignored);
  }
  return file.string() + ".lock";
}

}  // namespace

FleetLock::FleetLock(const std::string& path) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::seconds longest_turn(60);
  constexpr std::time_t largest_clock_skew = 3600;  // seconds
  struct stat status = {};
  if (::stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) return;
  lock_ = lock_name(path);
  std::minstd_rand random(std::random_device{}());
  std::time_t taken = 0;
  Clock::time_point first_seen = Clock::now();
  while (!try_lock(path)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5 + random() % 100));
    if (::lstat(lock_.c_str(), &status) != 0) continue;
    if (status.st_mtime != taken) first_seen = Clock::now();
    taken = status.st_mtime;
    // Waiters that removed a stale lock themselves could remove each other's new ones.
    if (Clock::now() - first_seen > longest_turn ||
        std::time(nullptr) - taken > largest_clock_skew) {
      fail(cause::unwritable, "cannot write " + path + ": another ptxcheck fleet has locked it",
           {"if that one was killed, remove " + shell_quote(lock_)});
    }
  }
}

bool FleetLock::try_lock(const std::string& path) {
  sigset_t stops;
  sigemptyset(&stops);
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ}) sigaddset(&stops, number);
  ::pthread_sigmask(SIG_BLOCK, &stops, &earlier_mask_);
  const FileDescriptor file(::open(lock_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file) return true;
  const int error = errno;
  ::pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr);
  errno = error;
  if (error != EEXIST) system::fail_to_write(path);
  return false;
}

FleetLock::~FleetLock() {
  if (lock_.empty()) return;
  ::unlink(lock_.c_str());
  ::pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr);
}

}  // namespace fdtdk::fleet
