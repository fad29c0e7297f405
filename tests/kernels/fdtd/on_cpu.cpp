#include <omp.h>

#include <algorithm>
#include <fdtdk/module.hpp>

#include "kernels/device_test.hpp"
#include "kernels/fdtd/random_scene.hpp"

namespace fdtdk::test {

void DeviceTest::SetUp() {}

namespace {

TEST(Threads, DoNotChangeTheResult) {
  const auto run_with = [](int threads) {
    omp_set_num_threads(threads);
    fdtd::Simulation simulation = random_scene(Device::cpu(), {11, 67, 70}, 1);
    simulation.run(30);
    return simulation;
  };
  const fdtd::Simulation alone = run_with(1);
  for (const int threads : {2, 5, 13})
    EXPECT_EQ(worst_error(run_with(threads), alone), 0) << threads;
}

// The grid is written in three pieces: two threads take one each, and five share each.
TEST(Threads, DoNotChangeALargeDrawing) {
  using namespace fdtd;
  const auto run_with = [](int threads) {
    omp_set_num_threads(threads);
    Grid grid({134, 128, 126}, Boundary::pml(8), 0.02);
    grid.faces[0] = Boundary::periodic();
    Simulation simulation(Device::cpu(), grid);
    simulation.draw({{Sphere{{1.25, 1.3, 1.2}, 0.3}, Material(2, 0.5, {Pole::drude(7, 0.05)})},
                     {Cylinder{{2.5, 1.2, 1.3}, 0.4, 0.5}, Material(9, 3)}},
                    Material(1.5, 0, {Pole::lorentz(1, 9, 0)}));
    simulation.add_source({Component::ey, grid.plane(Axis::z, 1.2).region, gaussian_pulse(1, 0.5)});
    simulation.run(8);
    return simulation.field(Component::ey, grid.all()).values;
  };
  const std::vector<float> shared = run_with(5);
  EXPECT_NE(*std::max_element(shared.begin(), shared.end()), 0);
  EXPECT_TRUE(run_with(2) == shared);
}

TEST(Devices, SayWhatWasChosenAndWhy) {
  const Device best = Device::best();
  EXPECT_EQ(best.description().find(best.is_gpu() ? "GPU 0, " : "CPU, because "), 0U)
      << best.description();
  EXPECT_EQ(Device::cpu().description(), "CPU");
}

TEST(Devices, NeverFallBackFromAGpuThatWasAskedFor) {
  const Device best = Device::best();
  // Without a GPU, the error gives the same reason as the choice of the CPU.
  const std::string reason =
      best.is_gpu() ? "there is no GPU 9999" : best.description().substr(sizeof "CPU, because");
  const bool is_stub = reason.find("does not belong") != std::string::npos;
  EXPECT_TRUE(throws(is_stub ? "driver-mismatch" : "no-gpu", reason, [] { Device::gpu(9999); }));
  EXPECT_TRUE(throws("no-gpu", "device code needs a GPU", [] { Module(Device::cpu(), ""); }));
}

}  // namespace
}  // namespace fdtdk::test
