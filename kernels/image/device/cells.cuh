#pragma once

#include "image/cell.hpp"

namespace fdtdk::image::detail {

/// The body of an operation's kernel, as Engine::run launches it.
template <class Operation>
FDTDK_CELL void for_each_cell(const Operation& operation) {
  const Extent& extent = operation.extent;
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x >= extent.size[0]) return;
  // CUDA allows only 65535 blocks along y and z.
#pragma unroll 1
  for (int z = blockIdx.z; z < extent.size[2]; z += gridDim.z) {
#pragma unroll 1
    for (int y = blockIdx.y * blockDim.y + threadIdx.y; y < extent.size[1];
         y += gridDim.y * blockDim.y) {
      operation(extent.cell(x, y, z));
    }
  }
}

}  // namespace fdtdk::image::detail
