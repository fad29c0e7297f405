#pragma once

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace fdtdk::detail {

/// Within its scope, this thread takes subnormal numbers for 0. They lie ahead of every front that
/// spreads through a grid, and some processors compute them a hundred times slower.
class FlushSubnormals {
#if defined(__x86_64__)
 public:
  FlushSubnormals() { _mm_setcsr(saved_ | flush_results_and_inputs); }
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;
  ~FlushSubnormals() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned flush_results_and_inputs = 0x8040;
  unsigned saved_ = _mm_getcsr();
#endif
};

}  // namespace fdtdk::detail
