// Several steps in a sweep must give what one step at a time gives.

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "kernels/device_test.hpp"
#include "kernels/fdtd/methods.hpp"
#include "kernels/fdtd/random_scene.hpp"
#include "kernels/fdtd/scattered_scene.hpp"
#include "kernels/random.hpp"
#include "support/scratch_folder.hpp"

namespace fdtdk::test {
namespace {

using namespace fdtd;

class Blocking : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (!can_block(device)) GTEST_SKIP() << "this GPU has only the plain method";
  }

  /// `make` takes the options, and gives a scene with the monitors of a random one.
  template <class Make>
  double difference(SceneOptions options, int steps, const Make& make) {
    options.method = Method::plain;
    Simulation plain = make(options);
    options.method = Method::blocked;
    Simulation blocked = make(options);
    EXPECT_EQ(plain.method(), Method::plain);
    EXPECT_EQ(blocked.method(), Method::blocked);
    plain.run(steps);
    blocked.run(steps);
    return worst_error(blocked, plain);
  }

  void compare_scattered_scenes(unsigned seeds, int steps) {
    double worst[2] = {};
    for (unsigned seed = 0; seed < seeds; ++seed) {
      const int half = seed % 3 == 2 ? 1 : 0;
      const double error =
          difference({true, static_cast<Precision>(half)}, steps, [&](const SceneOptions& options) {
            const Grid grid = scattered_grid(seed, options);
            Simulation simulation(device, grid);
            scatter(simulation, seed);
            return simulation;
          });
      EXPECT_LE(error, half == 1 ? 5e-3 : 1e-6) << "seed " << seed;
      worst[half] = std::max(worst[half], error);
    }
    std::printf("blocked against plain: %.1e of the peak in fp32, %.1e in fp16\n", worst[0],
                worst[1]);
  }
};

TEST_F(Blocking, EqualsThePlainMethodWhereEveryCellHasEverything) {
  const Index sizes[] = {{2, 2, 2},    {1, 40, 9},   {33, 1, 70},  {35, 100, 1}, {16, 31, 48},
                         {17, 32, 49}, {15, 57, 89}, {49, 44, 22}, {3, 3, 259}};
  unsigned seed = 100;
  for (const Index& cells : sizes) {
    for (int kind = 0; kind < 4; ++kind) {
      ++seed;
      const double error = difference(
          {kind % 2 == 1, static_cast<Precision>(kind / 2)}, 18,
          [&](const SceneOptions& options) { return random_scene(device, cells, seed, options); });
      EXPECT_LE(error, kind < 2 ? 1e-6 : 5e-3)
          << cells.x << " x " << cells.y << " x " << cells.z << ", kind " << kind;
    }
  }
}

TEST_F(Blocking, EqualsThePlainMethodWhereFeaturesCrossTileBorders) {
  compare_scattered_scenes(device.is_gpu() ? 60 : 18, 43);
}

// Short enough for the sanitizers.
TEST_F(Blocking, EqualsThePlainMethodInTheFirstSteps) {
  compare_scattered_scenes(3, 14);
}

// The first height and the last leave a GPU's blocks spare warps, which move the planes.
TEST_F(Blocking, EqualsThePlainMethodOnLowSlabsInTheFirstSteps) {
  for (const std::int64_t height : {19, 47, 111}) {
    const auto precision = height < 100 ? Precision::fp32 : Precision::fp16;
    const double error = difference({true, precision}, 14, [&](const SceneOptions& options) {
      Grid grid({31, 57, height}, Boundary::absorber(5));
      grid.faces[2] = Boundary::pml(7);
      grid.time_step = 0.5;
      grid.precision = precision;
      grid.method = options.method;
      Simulation simulation(device, grid);
      scatter(simulation, 7);
      return simulation;
    });
    EXPECT_LE(error, height < 100 ? 1e-6 : 5e-3) << "height " << height;
  }
}

/// The fields and snapshots after a sweep with a current, one without, and one with a monitor.
std::vector<float> after_three_sweeps(const Device& device, const Grid& grid, bool is_lossy) {
  Simulation simulation(device, grid);
  Random random(3);
  const std::vector<float> amounts = random.values(grid.all(), 0, 0.125);
  if (is_lossy) {
    simulation.set_conductivity(Component::ey, amounts);
    simulation.set_pole(Component::ez, Pole::lorentz(0.25, 0.125, 0.03125), amounts);
  }
  const Waveform kick([](double) { return 1; }, 0.5);
  for (const Component along : electric)
    simulation.add_source({along, grid.all(), kick, random.values(grid.all(), -1, 1)});
  simulation.run(8);
  const RecordingId snapshots = simulation.add_snapshots(Component::ex, grid.all(), 1);
  simulation.run(4);
  std::vector<float> values = all_fields(simulation);
  const std::vector<float> samples = simulation.result(snapshots).values.values;
  values.insert(values.end(), samples.begin(), samples.end());
  return values;
}

// Few enough tiles for racecheck. Four warps have others that move their planes, and ten do not.
TEST_F(Blocking, EqualsThePlainMethodInEachKindOfTile) {
  for (const Precision precision : {Precision::fp32, Precision::fp16}) {
    const bool is_half = precision == Precision::fp16;
    for (const auto& [warps, is_general] : {std::pair(4, false), {10, false}, {4, true}}) {
      Grid grid({4, 9, warps * (is_half ? 8 : 4) - 1},
                is_general ? Boundary::pml(1) : Boundary::absorber(1));
      grid.faces[2] = Boundary::pml(3);
      grid.time_step = 0.5;
      grid.precision = precision;
      grid.method = Method::plain;
      const std::vector<float> expected = after_three_sweeps(device, grid, is_general);
      grid.method = Method::blocked;
      EXPECT_LE(peak_error(after_three_sweeps(device, grid, is_general), expected),
                is_half ? 5e-3 : 1e-6)
          << warps << (is_general ? " general warps" : " warps");
    }
  }
}

// One tile around z computes the same quads at both of its ends. The taller grids have several.
TEST_F(Blocking, EqualsThePlainMethodAroundACyclicZ) {
  if (!can_block_callers_losses(device)) GTEST_SKIP() << "only the plain method has this here";
  for (const std::int64_t height : {32, 88, 112, 184}) {
    for (const bool is_lossy : {false, true}) {
      Grid grid({4, 9, height}, Boundary::pec());
      grid.faces[2] = Boundary::periodic();
      grid.stretching[2].resize(2 * height);
      std::fill_n(grid.stretching[2].begin(), 12, Stretching{1, 0.5, 0.125});
      std::fill_n(grid.stretching[2].rbegin(), 20, Stretching{1, 0.25, 0.125});
      grid.time_step = 0.5;
      grid.precision = Precision::fp16;
      grid.method = Method::plain;
      const std::vector<float> expected = after_three_sweeps(device, grid, is_lossy);
      grid.method = Method::blocked;
      EXPECT_LE(peak_error(after_three_sweeps(device, grid, is_lossy), expected), 5e-3)
          << height << (is_lossy ? " lossy cells" : " cells");
    }
  }
}

TEST_F(Blocking, GivesWayOnAGpuWherePolesFillTheGrid) {
  if (!device.is_gpu()) GTEST_SKIP() << "poles do not slow the CPU's sweeps";
  const auto run = [&](Method method, Method before_poles) {
    Grid grid({200, 200, 160}, Boundary::pec());
    grid.method = method;
    Simulation simulation(device, grid);
    simulation.add_source({Component::ez, Box::at({100, 100, 80}), continuous_wave(0.1)});
    simulation.run(10);
    EXPECT_EQ(simulation.method(), before_poles);
    const std::vector<float> weights(std::size_t{200} * 200 * 160, 0.5F);
    simulation.set_pole(Component::ez, Pole::lorentz(0.5, 0.125, 0.03125), weights);
    simulation.run(10);
    EXPECT_EQ(simulation.method(), Method::plain);
    return simulation.field(Component::ez).values;
  };
  EXPECT_LE(peak_error(run(Method::automatic, Method::blocked), run(Method::plain, Method::plain)),
            1e-6);
}

TEST_F(Blocking, IsTriedWithoutATraceWhereTheMethodsAreClose) {
  if (!device.is_gpu()) GTEST_SKIP() << "the CPU tries no method";
  const auto run = [&](Method method) {
    Grid grid({200, 200, 200}, Boundary::pml(10), 0.02);
    grid.method = method;
    Simulation simulation(device, grid);
    simulation.draw({{Sphere{grid.centre(), 0.2}, Material(2, 0, {Pole::drude(7, 0.05)})}});
    // Each new source makes it choose again, the second among fields and oscillators.
    for (const Component component : {Component::ez, Component::hx}) {
      simulation.add_source({component, Box::at({88, 100, 100}), continuous_wave(1, 0.5)});
      simulation.run(41);
    }
    return simulation.field(Component::ez, {{70, 70, 70}, {130, 130, 130}}).values;
  };
  EXPECT_EQ(peak_error(run(Method::automatic), run(Method::plain)), 0);
}

TEST_F(Blocking, GivesTheSameBitsHoweverTheRunIsDivided) {
  const ScratchFolder folder;
  for (unsigned seed = 0; seed < 8; ++seed) {
    const Grid grid =
        scattered_grid(seed, {true, static_cast<Precision>(seed % 2), nullptr, Method::blocked});
    Simulation whole(device, grid);
    Simulation pieces(device, grid);
    Simulation restored(device, grid);
    for (Simulation* simulation : {&whole, &pieces, &restored}) scatter(*simulation, seed);
    whole.run(28);
    for (const int steps : {1, 2, 3, 5}) pieces.run(steps);
    pieces.save_checkpoint(folder / "checkpoint");
    restored.load_checkpoint(folder / "checkpoint");
    restored.run(17);
    EXPECT_EQ(worst_error(restored, whole), 0) << "seed " << seed;
  }
}

TEST_F(Blocking, StopsAtTheStepWhoseWaveformFails) {
  Grid grid({9, 9, 9}, Boundary::pec());
  grid.method = Method::blocked;
  grid.time_step = 0.5;
  Simulation simulation(device, grid);
  simulation.add_source(
      {Component::hx, Box::at({4, 4, 4}), [](double time) { return time < 2.9 ? 1 : NAN; }});
  EXPECT_TRUE(throws("invalid-argument", "the waveform of source 0 is nan at time 3",
                     [&] { simulation.run(20); }));
  EXPECT_EQ(simulation.steps_done(), 6);
}

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs
TEST_F(Blocking, IsChosenForALargeGridUnlessTheEnvironmentSaysOtherwise) {
  const char* setting = std::getenv("FDTDK_FDTD_METHOD");
  const std::string outer = setting == nullptr ? "" : setting;
  const auto method_of = [&](const char* name, Index cells) {
    ::setenv("FDTDK_FDTD_METHOD", name, 1);
    return Simulation(device, Grid(cells, Boundary::pec())).method();
  };
  const Index large = device.is_gpu() ? Index{300, 300, 300} : Index{2400, 4, 32};
  EXPECT_EQ(method_of("", large), Method::blocked);
  EXPECT_EQ(method_of("plain", large), Method::plain);
  EXPECT_EQ(method_of("automatic", {8, 8, 8}), Method::plain);
  EXPECT_EQ(method_of("blocked", {8, 8, 8}), Method::blocked);
  EXPECT_TRUE(throws("invalid-argument",
                     "FDTDK_FDTD_METHOD is 'fast', and must be automatic, plain or blocked",
                     [&] { method_of("fast", {8, 8, 8}); }));
  ::setenv("FDTDK_FDTD_METHOD", outer.c_str(), 1);
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace
}  // namespace fdtdk::test
