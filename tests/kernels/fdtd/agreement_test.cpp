// The fused GPU kernel and the CPU's row loops share only the mathematics of a cell.

#include <cstdio>
#include <fdtdk/buffer.hpp>

#include "kernels/device_test.hpp"
#include "kernels/fdtd/random_scene.hpp"
#include "support/scratch_folder.hpp"

namespace fdtdk::test {
namespace {

using namespace fdtd;

using Agreement = DeviceTest;
using Huge = DeviceTest;
using Refusal = DeviceTest;

void compare_on_sizes_around_every_tile_border(const Device& device, int steps) {
  const Index sizes[] = {{2, 2, 2},    {1, 40, 9},   {33, 1, 70},   {35, 300, 1}, {16, 14, 64},
                         {17, 15, 65}, {15, 29, 63}, {37, 31, 131}, {5, 130, 7},  {49, 44, 22},
                         {3, 3, 259},  {17, 3, 700}, {40, 33, 1}};
  unsigned seed = 0;
  double worst[2] = {};
  for (const Index& cells : sizes) {
    for (int kind = 0; kind < 4; ++kind) {
      const SceneOptions options = {kind % 2 == 1, static_cast<Precision>(kind / 2)};
      Simulation on_gpu = random_scene(device, cells, ++seed, options);
      Simulation on_cpu = random_scene(Device::cpu(), cells, seed, options);
      on_gpu.run(steps);
      on_cpu.run(steps);
      const double error = worst_error(on_gpu, on_cpu);
      EXPECT_LT(error, kind < 2 ? 1e-5 : 5e-3)
          << cells.x << " x " << cells.y << " x " << cells.z << ", kind " << kind;
      worst[kind / 2] = std::max(worst[kind / 2], error);
    }
  }
  std::printf("GPU against CPU: %.1e of the peak in fp32, %.1e in fp16\n", worst[0], worst[1]);
}

TEST_F(Agreement, WithTheCpuOnceWavesHaveSpread) {
  compare_on_sizes_around_every_tile_border(device, 41);
}

// Short enough for racecheck, and with the same tiles.
TEST_F(Agreement, WithTheCpuInTheFirstSteps) {
  compare_on_sizes_around_every_tile_border(device, 7);
}

TEST_F(Agreement, LetsEachDeviceGoOnFromTheOthersCheckpoint) {
  const ScratchFolder folder;
  Simulation on_gpu = random_scene(device, {19, 23, 30}, 5);
  Simulation on_cpu = random_scene(Device::cpu(), {19, 23, 30}, 5);
  for (const auto& [from, to] : {std::pair(&on_gpu, &on_cpu), std::pair(&on_cpu, &on_gpu)}) {
    from->run(20);
    from->save_checkpoint(folder / "checkpoint");
    to->load_checkpoint(folder / "checkpoint");
    EXPECT_EQ(worst_error(*to, *from), 0);
  }
}

TEST_F(Refusal, OfTheGpusMemoryOnTheCpu) {
  Simulation simulation(Device::cpu(), Grid({4, 4, 4}, Boundary::pec()));
  const Buffer<float> values(device, 64);
  EXPECT_TRUE(throws("invalid-argument", "is in the memory of GPU 0, and the work is on the CPU",
                     [&] { simulation.set_permittivity(Component::ex, values.view()); }));
}

// Past 2^32 values in one allocation, a 32-bit offset would wrap.
TEST_F(Huge, GridsGiveTheSameFieldInTheirLastCorner) {
  if (device.free_memory() < (std::uint64_t{56} << 30))
    GTEST_SKIP() << "this needs 56 GiB of GPU memory";
  const auto corner_field = [&](std::int64_t n) {
    Simulation simulation(device, Grid({n, n, n}));
    simulation.add_source(
        {Component::ex, Box::at({n - 14, n - 14, n - 14}), gaussian_pulse(0.2, 1)});
    simulation.run(24);
    return simulation.field(Component::hz, {{n - 30, n - 30, n - 30}, {n, n, n}}).values;
  };
  EXPECT_LT(peak_error(corner_field(940), corner_field(80)), 1e-6);
}

}  // namespace
}  // namespace fdtdk::test
