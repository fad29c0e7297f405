// Where a test may force the blocked method.

#pragma once

#include <fdtdk/device.hpp>

namespace fdtdk::test {

inline bool can_block(const Device& device) {
  return !device.is_gpu() || device.sm() >= 80;
}

/// With an absorption mask or a stretched periodic z, whose kernels the PTX cache leaves out.
inline bool can_block_callers_losses(const Device& device) {
  return FDTDK_TEST_ONLY_CACHED_PTX ? !device.is_gpu() : can_block(device);
}

}  // namespace fdtdk::test
