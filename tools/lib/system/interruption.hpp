#pragma once

namespace fdtdk::system {

/// Puts off the end that Ctrl-C, SIGTERM or a hang-up would bring, while this object lives, so that
/// jobs can be cancelled first. A second signal is not put off.
class DeferredInterruption {
 public:
  /// Call it before any program is run, since machine::run_process passes signals on to the
  /// handlers that it finds at its first use. Without one of these objects, they change nothing.
  static void prepare();

  DeferredInterruption();
  DeferredInterruption(const DeferredInterruption&) = delete;
  DeferredInterruption& operator=(const DeferredInterruption&) = delete;
  /// Ends the process, if a signal came.
  ~DeferredInterruption();

  static bool is_pending();
};

}  // namespace fdtdk::system
