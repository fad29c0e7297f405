#include "system/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "base/text.hpp"
#include "system/files.hpp"
#include "system/process_groups.hpp"

namespace fdtdk::system {
namespace {

using namespace std::chrono_literals;
using End = ProcessResult::End;

class Pipe {
 public:
  Pipe() {
    if (::pipe2(ends_.data(), O_CLOEXEC) != 0) return;
    // If this process was started without a standard stream, an end may have taken its number.
    for (int& end : ends_) {
      if (end > STDERR_FILENO) continue;
      const int low = end;
      end = ::fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
      ::close(low);
    }
    ::fcntl(reader(), F_SETFL, O_NONBLOCK);
  }
  ~Pipe() {
    close_end(0);
    close_end(1);
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;

  int reader() const { return ends_[0]; }
  int writer() const { return ends_[1]; }
  void close_writer() { close_end(1); }

  /// Takes what is there, up to the largest size that a pipe is given.
  void read_into(std::string& text, std::size_t limit) {
    std::array<char, 1 << 16> buffer;
    for (int round = 0; round < 16 && reader() >= 0; ++round) {
      const ssize_t count = ::read(reader(), buffer.data(), buffer.size());
      if (count == 0) close_end(0);
      if (count <= 0) return;
      text.append(buffer.data(), std::min(static_cast<std::size_t>(count), limit - text.size()));
    }
  }

 private:
  void close_end(int which) {
    if (ends_[which] >= 0) ::close(ends_[which]);
    ends_[which] = -1;
  }

  std::array<int, 2> ends_ = {-1, -1};
};

struct Pipes {
  Pipe out, err;
  Pipe failure;  ///< Carries errno, if the child cannot become the program.

  bool are_open() const { return out.writer() >= 0 && err.writer() >= 0 && failure.writer() >= 0; }
};

std::vector<std::string> changed_environment(const ProcessOptions& options) {
  std::vector<std::string> settings;
  for (char** setting = environ; *setting != nullptr; ++setting) {
    const std::string name(split(*setting, '=').front());
    if (options.environment.count(name) == 0) settings.emplace_back(*setting);
  }
  for (const auto& [name, value] : options.environment) {
    if (value) settings.push_back(name + "=" + *value);
  }
  return settings;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (std::size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
  return pointers;
}

// Another thread may have held the allocator's lock at the fork, so this allocates nothing.
[[noreturn]] void become(const std::function<void()>& body, const std::string& folder,
                         const Pipes& pipes, pid_t parent) noexcept {
  ::setpgid(0, 0);
  for (int signal = 1; signal < NSIG; ++signal) {
    const bool ignored = std::signal(signal, SIG_DFL) == SIG_IGN;
    if (ignored && signal == SIGHUP) std::signal(signal, SIG_IGN);
  }
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);  // for a parent that dies with no time to clean up
  if (::getppid() != parent) ::_exit(127);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);

  ::close(STDIN_FILENO);
  if (::open("/dev/null", O_RDONLY) >= 0 && ::dup2(pipes.out.writer(), STDOUT_FILENO) >= 0 &&
      ::dup2(pipes.err.writer(), STDERR_FILENO) >= 0 &&
      (folder.empty() || ::chdir(folder.c_str()) == 0)) {
    body();
  }
  const int error = errno;
  [[maybe_unused]] const ssize_t written = ::write(pipes.failure.writer(), &error, sizeof error);
  ::_exit(127);
}

/// The child's id, or minus errno.
pid_t start(const std::function<void()>& body, const std::string& folder, Pipes& pipes,
            WatchedGroup& group) {
  const pid_t parent = ::getpid();

  // No handler may run in the child, or in this thread before the child is watched.
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::sigprocmask(SIG_SETMASK, &all, &before);
  const pid_t child = ::fork();
  const int error = errno;
  if (child == 0) become(body, folder, pipes, parent);
  if (child > 0) {
    ::setpgid(child, child);
    group.watch(child);
  }
  ::sigprocmask(SIG_SETMASK, &before, nullptr);
  for (Pipe* pipe : {&pipes.out, &pipes.err, &pipes.failure}) pipe->close_writer();
  return child > 0 ? child : -error;
}

// Until the child ends, and not until the pipes do: a daemon that it started may hold them.
bool collect_output(pid_t child, Pipes& pipes, std::chrono::milliseconds patience,
                    std::size_t limit, ProcessResult& result) {
  const auto started = std::chrono::steady_clock::now();
  for (;;) {
    const bool ended = has_ended(child);
    pipes.out.read_into(result.out, limit);
    pipes.err.read_into(result.err, limit);
    const auto left = patience - std::chrono::duration_cast<std::chrono::milliseconds>(
                                     std::chrono::steady_clock::now() - started);
    if (ended || left <= 0ms) return ended;
    const auto slice = std::min(left, 50ms);
    if (pipes.out.reader() < 0 && pipes.err.reader() < 0) {
      wait_for_end(child, slice);
    } else {
      pollfd streams[] = {{pipes.out.reader(), POLLIN, 0}, {pipes.err.reader(), POLLIN, 0}};
      ::poll(streams, 2, static_cast<int>(slice.count()));
    }
  }
}

ProcessResult not_started(int error) {
  return {End::not_started, error, {}, {}};
}

/// `body` runs in the child, and returns only if it has failed and set errno.
ProcessResult supervise(const std::function<void()>& body, const ProcessOptions& options) {
  ProcessResult result;
  std::optional<WatchedGroup> group(std::in_place);
  Pipes pipes;
  if (!pipes.are_open()) return not_started(EMFILE);
  const pid_t child = start(body, options.folder, pipes, *group);
  if (child < 0) return not_started(-child);

  const bool in_time =
      collect_output(child, pipes, options.time_limit, options.output_limit, result);
  if (!in_time) {
    ::kill(-child, SIGTERM);
    collect_output(child, pipes, 1s, options.output_limit, result);
  }
  ::kill(-child, SIGKILL);
  wait_for_end(child, 1s);
  group.reset();
  int status = 0;
  ::waitpid(child, &status, WNOHANG);

  if (int error = 0; ::read(pipes.failure.reader(), &error, sizeof error) > 0) {
    return not_started(error);
  }
  result.end = !in_time ? End::timed_out : WIFSIGNALED(status) ? End::signalled : End::exited;
  if (in_time) result.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
  return result;
}

}  // namespace

ProcessResult run_process(const std::vector<std::string>& command, const ProcessOptions& options) {
  if (command.empty()) return not_started(EINVAL);
  std::vector<std::string> resolved = command;
  const auto program = find_program(command[0]);
  if (!program && !contains(command[0], "/")) return not_started(ENOENT);
  resolved[0] = program.value_or(absolute_path(command[0]));

  std::vector<std::string> environment = changed_environment(options);
  const std::vector<char*> arguments = pointers_to(resolved);
  const std::vector<char*> settings = pointers_to(environment);
  return supervise([&] { ::execve(arguments[0], arguments.data(), settings.data()); }, options);
}

ProcessResult run_in_child(const std::function<void()>& work,
                           std::chrono::milliseconds time_limit) {
  ProcessOptions options;
  options.time_limit = time_limit;
  const auto body = [&] {
    work();
    ::_exit(0);
  };
  return supervise(body, options);
}

std::string ProcessResult::describe_end() const {
  if (end == End::exited) return "exited with status " + std::to_string(code);
  if (end == End::signalled) return "was ended by signal " + std::to_string(code);
  if (end == End::timed_out) return "did not finish in time";
  return "could not be started: " + std::generic_category().message(code);
}

std::optional<std::string> find_program(const std::string& name) {
  if (!contains(name, "/")) return find_program_in(folders_in("PATH"), name);
  return is_program(name) ? std::optional(absolute_path(name)) : std::nullopt;
}

}  // namespace fdtdk::system
