#include "image/device/cells.cuh"
#include "image/fluid/cells.hpp"

namespace fdtdk::image::detail {

extern "C" __global__ void fdtdk_fluid_spectrum(const FluidSpectrum operation) {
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
