#include "system/scratch.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "system/files.hpp"

namespace fdtdk::system {
namespace {

namespace fs = std::filesystem;

// Its own session keeps it clear of a signal to our group, and Slurm sends SIGTERM to all.
[[noreturn]] void sweep_at_end_of(int lifeline, const std::string& path) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) std::signal(signal, SIG_IGN);
  ::setsid();
  char byte = 0;
  while (::read(lifeline, &byte, 1) < 0 && errno == EINTR) {
  }
  remove_folder(path);
  ::_exit(0);
}

}  // namespace

std::string temporary_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

std::string make_unique_folder(const std::string& parent, const std::string& prefix) {
  std::string path = (fs::absolute(parent) / (prefix + "XXXXXX")).string();
  if (::mkdtemp(path.data()) == nullptr) fail_to_write("in the folder " + parent);
  return path;
}

void remove_folder(const std::string& path) {
  std::error_code error;
  for (fs::recursive_directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;
    if (fs::is_directory(entry->symlink_status(ignored))) {
      fs::permissions(*entry, fs::perms::owner_all, ignored);
    }
  }
  fs::remove_all(path, error);
}

Scratch::Scratch(const std::string& parent) : path_(make_unique_folder(parent, ".ptxcheck-")) {
  start_sweeper();
}

// Where no process is to be had, only a kill leaves the folder behind.
void Scratch::start_sweeper() {
  int ends[2];
  if (::pipe2(ends, O_CLOEXEC) != 0) return;
  const FileDescriptor listening(ends[0]);
  lifeline_ = FileDescriptor(ends[1]);
  sweeper_ = ::fork();
  if (sweeper_ != 0) return;
  ::close(lifeline_.get());
  sweep_at_end_of(listening.get(), path_);
}

Scratch::~Scratch() {
  remove_folder(path_);
  if (sweeper_ <= 0) return;
  ::kill(sweeper_, SIGKILL);
  while (::waitpid(sweeper_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace fdtdk::system
