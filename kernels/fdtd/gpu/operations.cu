// One thread for each cell of an operation.

#include "fdtd/update/operations.hpp"

namespace fdtdk::fdtd {
namespace {

template <class Operation>
__device__ void run(const Operation& operation) {
  const long long index = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (index < operation.extent.count()) operation(operation.extent.cell(index), index);
}

}  // namespace

extern "C" __global__ void fdtdk_copy(const Copy operation) {
  run(operation);
}
extern "C" __global__ void fdtdk_clamped_copy(const ClampedCopy operation) {
  run(operation);
}
extern "C" __global__ void fdtdk_wrap(const Wrap operation) {
  run(operation);
}
extern "C" __global__ void fdtdk_sample(const Sample operation) {
  run(operation);
}
extern "C" __global__ void fdtdk_inject(const Inject operation) {
  run(operation);
}
extern "C" __global__ void fdtdk_polarise(const Polarise operation) {
  run(operation);
}
extern "C" __global__ void fdtdk_transform(const Transform operation) {
  run(operation);
}
extern "C" __global__ void fdtdk_reduce_energy(const EnergyReduction operation) {
  run(operation);
}
extern "C" __global__ void fdtdk_reduce_pole_energy(const PoleEnergyReduction operation) {
  run(operation);
}

}  // namespace fdtdk::fdtd
