#include "image/device/cells.cuh"
#include "image/fluid/cells.hpp"

namespace fdtdk::image::detail {

extern "C" __global__ void fdtdk_fluid_spectrum(const FluidSpectrum operation) {
  for_each_cell(operation);
}

}  // namespace fdtdk::image::detail
