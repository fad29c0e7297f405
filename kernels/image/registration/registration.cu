#include "image/device/cells.cuh"
#include "image/registration/cells.hpp"

namespace fdtdk::image::detail {

extern "C" __global__ void fdtdk_morphology(const Morphology operation) {
  for_each_cell(operation);
}
extern "C" __global__ void fdtdk_affine_field(const AffineField operation) {
  for_each_cell(operation);
}
extern "C" __global__ void fdtdk_mismatch(const Mismatch operation) {
  for_each_cell(operation);
}
extern "C" __global__ void fdtdk_image_force(const ImageForce operation) {
  for_each_cell(operation);
}
extern "C" __global__ void fdtdk_speed(const Speed operation) {
  for_each_cell(operation);
}
extern "C" __global__ void fdtdk_stride(const Stride operation) {
  for_each_cell(operation);
}

}  // namespace fdtdk::image::detail
