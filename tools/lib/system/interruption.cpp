#include "system/interruption.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace fdtdk::system {
namespace {

std::atomic<bool> deferring;
std::atomic<int> pending_signal;

void end_by(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void on_signal(int signal) {
  if (!deferring || pending_signal.exchange(signal) != 0) end_by(signal);
}

}  // namespace

void DeferredInterruption::prepare() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action = {};
    ::sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_DFL) continue;
    action.sa_handler = on_signal;
    action.sa_flags = SA_RESTART;
    ::sigaction(signal, &action, nullptr);
  }
}

DeferredInterruption::DeferredInterruption() {
  deferring = true;
}

DeferredInterruption::~DeferredInterruption() {
  deferring = false;
  if (is_pending()) end_by(pending_signal);
}

bool DeferredInterruption::is_pending() {
  return pending_signal != 0;
}

}  // namespace fdtdk::system
