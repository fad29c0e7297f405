// A CUDA runtime program lends the solver its stream and its memory, and never waits by itself.

#include <cstdio>
#include <fdtdk/fdtd.hpp>
#include <stdexcept>

namespace {

using namespace fdtdk::fdtd;

constexpr int side = 32;
constexpr int cells = side * side * side;

__host__ __device__ float permittivity(int cell) {
  return 1 + static_cast<float>(cell % 7);
}

// So slow that work on any other stream would see the zeros before it.
__global__ void fill_late(float* values) {
  for (const long long start = clock64(); clock64() - start < 200000000;) {
  }
  for (int cell = static_cast<int>(threadIdx.x); cell < cells; cell += 256)
    values[cell] = permittivity(cell);
}

__global__ void negate(float* values) {
  values[blockIdx.x * blockDim.x + threadIdx.x] *= -1;
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

void drive(Simulation& simulation) {
  simulation.add_source({Component::ez, Box::at({16, 16, 16}), gaussian_pulse(0.1, 3)});
  simulation.run(60);
}

}  // namespace

int main() try {
  cudaStream_t stream = nullptr;
  float* memory = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check(cudaMalloc(&memory, cells * sizeof(float)));
  check(cudaMemsetAsync(memory, 0, cells * sizeof(float), stream));

  const Grid grid({side, side, side});
  Simulation shared(fdtdk::Device::gpu(), grid, stream);
  fill_late<<<1, 256, 0, stream>>>(memory);
  shared.set_permittivity(Component::ez, {memory, cells});
  drive(shared);
  shared.copy_field(Component::ez, grid.all(), {memory, cells});
  negate<<<cells / 256, 256, 0, stream>>>(memory);
  std::vector<float> found(cells);
  check(
      cudaMemcpyAsync(found.data(), memory, cells * sizeof(float), cudaMemcpyDeviceToHost, stream));
  check(cudaStreamSynchronize(stream));
  check(cudaGetLastError());

  std::vector<float> values(cells);
  for (int cell = 0; cell < cells; ++cell) values[cell] = permittivity(cell);
  Simulation own(fdtdk::Device::gpu(), grid);
  own.set_permittivity(Component::ez, values);
  drive(own);
  std::vector<float> expected = own.field(Component::ez).values;
  for (float& value : expected) value = -value;
  if (found != expected || expected == std::vector<float>(cells))
    throw std::runtime_error("the fields differ");
  std::puts("The fields agree.");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "shared_stream: %s\n", error.what());
  return 1;
}
