#include "image/device/cells.cuh"
#include "image/differences.hpp"

namespace fdtdk::image::detail {

extern "C" __global__ void fdtdk_image_gradient(const Gradient operation) {
  for_each_cell(operation);
}
extern "C" __global__ void fdtdk_image_divergence(const Divergence operation) {
  for_each_cell(operation);
}
extern "C" __global__ void fdtdk_image_jacobian(const JacobianDeterminant operation) {
  for_each_cell(operation);
}

}  // namespace fdtdk::image::detail
