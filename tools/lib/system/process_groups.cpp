#include "system/process_groups.hpp"

#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <ctime>

namespace fdtdk::system {
namespace {

using namespace std::chrono_literals;

constexpr pid_t free_slot = 0;
constexpr pid_t reserved_slot = -1;

// A signal handler reads these, so they take no lock.
std::array<std::atomic<pid_t>, 1024> leaders;
std::atomic<int> running_handlers;
std::array<struct sigaction, NSIG> replaced_actions;

void nap(std::chrono::nanoseconds time) {
  const timespec span = {0, static_cast<long>(time.count())};
  ::nanosleep(&span, nullptr);
}

void signal_groups(int signal) {
  for (const auto& slot : leaders) {
    if (const pid_t leader = slot.load(); leader > 0) ::kill(-leader, signal);
  }
}

bool all_have_ended() {
  for (const auto& slot : leaders) {
    if (const pid_t leader = slot.load(); leader > 0 && !has_ended(leader)) return false;
  }
  return true;
}

void end_groups_and_pass_on(int signal, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  ++running_handlers;
  signal_groups(SIGTERM);
  for (int round = 0; round < 100 && !all_have_ended(); ++round) nap(10ms);
  signal_groups(SIGKILL);

  const struct sigaction& before = replaced_actions[signal];
  if (before.sa_handler == SIG_DFL) {
    ::sigaction(signal, &before, nullptr);
    ::raise(signal);  // delivered as this handler returns
    return;
  }
  if ((before.sa_flags & SA_SIGINFO) != 0) {
    before.sa_sigaction(signal, info, context);
  } else {
    before.sa_handler(signal);
  }
  --running_handlers;
  errno = saved_errno;
}

bool install_handlers() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    ::sigaction(signal, nullptr, &replaced_actions[signal]);
    if (replaced_actions[signal].sa_handler == SIG_IGN) continue;  // as under nohup
    struct sigaction action = {};
    action.sa_sigaction = end_groups_and_pass_on;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    ::sigaction(signal, &action, nullptr);
  }
  // A parent that ignores SIGCHLD passes that on, and every exit status would be lost.
  struct sigaction child = {};
  ::sigaction(SIGCHLD, nullptr, &child);
  if (child.sa_handler == SIG_IGN) std::signal(SIGCHLD, SIG_DFL);
  return true;
}

// A child that the handler ended has not failed, and its caller must not go on to report that.
void wait_for_handlers() {
  while (running_handlers.load() > 0) nap(10ms);
}

}  // namespace

WatchedGroup::WatchedGroup() {
  [[maybe_unused]] static const bool installed = install_handlers();
  for (;; nap(10ms)) {
    wait_for_handlers();
    for (auto& slot : leaders) {
      pid_t expected = free_slot;
      if (!slot.compare_exchange_strong(expected, reserved_slot)) continue;
      slot_ = &slot;
      return;
    }
  }
}

WatchedGroup::~WatchedGroup() {
  slot_->store(free_slot);
  wait_for_handlers();
}

bool has_ended(pid_t child) {
  siginfo_t info = {};
  const int result = ::waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT);
  return result != 0 || info.si_pid != 0;
}

bool wait_for_end(pid_t child, std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (std::chrono::microseconds pause = 50us; !has_ended(child);) {
    if (std::chrono::steady_clock::now() >= deadline) return false;
    nap(pause);
    if (pause < 10ms) pause *= 2;
  }
  return true;
}

}  // namespace fdtdk::system
