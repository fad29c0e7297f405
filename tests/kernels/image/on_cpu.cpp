#include <omp.h>

#include <atomic>
#include <cstdlib>
#include <new>

#include "kernels/image/image_test.hpp"

namespace {
std::atomic<long> allocations = 0;
}

// Counts for the library too. Inlining would make GCC see free() on the result of new.
[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocations;
  if (void* memory = std::malloc(size + 1)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

namespace fdtdk::test {

void DeviceTest::SetUp() {}

long allocation_count() {
  return allocations;
}

namespace {

class ImageOnCpu : public ImageOperationTest {
 protected:
  /// Each operation feeds the next.
  double run_everything() {
    assign(cpu, in, a);
    apply(cpu, Unary::sin, a, a);
    gaussian(cpu, a, a, 1);
    correlate(cpu, a, a, stencil);
    gradient(cpu, a, u);
    combine(cpu, 0.1, u, 0, 0, u);
    invert(cpu, u, v);
    compose(cpu, u, v, v, {Interpolation::cubic});
    warp(cpu, a, u, b);
    splat(cpu, b, u, a, {Interpolation::cubic});
    downsample(cpu, a, coarse);
    resample(cpu, coarse, a);
    inpaint(cpu, a, in, b, settings);
    jacobian_determinant(cpu, v, a);
    divergence(cpu, u, a);
    dot_channels(cpu, a, b, a);
    return dot(cpu, a, b);
  }

  const Grid grid{131, 97};
  const Image in = noise(grid);
  Image a = blank(grid), b = blank(grid), u = blank(grid, 2), v = blank(grid, 2);
  Image coarse = blank(grid.coarsened(2));
  const Stencil stencil = {{2, 1, 1}, {0.5, 0.5}};
  const TotalVariation settings = {20, 1, 1e-3, 5, 2, {}, {}};
};

TEST_F(ImageOnCpu, AllocatesNothingOnceWarm) {
  const long cold = allocations;
  run_everything();
  const long warm = allocations;
  const std::size_t scratch = cpu.scratch_bytes();
  run_everything();
  EXPECT_EQ(allocations, warm);
  EXPECT_GT(warm, cold);
  EXPECT_EQ(cpu.scratch_bytes(), scratch);
}

TEST_F(ImageOnCpu, LongFiltersKeepAFlatImageFlat) {
  const Image ones = image_of({2, 2}, {1, 1, 1, 1});
  Image out = blank(ones.grid());
  correlate(cpu, ones, out, {{255, 255, 1}, std::vector<float>(65025, 1.0F / 65025)});
  EXPECT_LT(largest_difference(out, ones), 3e-6);
  gaussian(cpu, ones, out, 8000);
  EXPECT_LT(largest_difference(out, ones), 3e-6);
}

TEST_F(ImageOnCpu, ThreadsDoNotChangeTheResult) {
  const int usual = omp_get_max_threads();
  omp_set_num_threads(1);
  const double alone = run_everything();
  for (const int threads : {2, 7}) {
    omp_set_num_threads(threads);
    EXPECT_EQ(run_everything(), alone) << threads;
  }
  omp_set_num_threads(usual);
}

}  // namespace
}  // namespace fdtdk::test
