// What the solver has for fdtdz: a PML of the caller's grading, and the absorption mask.

#include <cmath>

#include "kernels/device_test.hpp"
#include "kernels/fdtd/methods.hpp"
#include "kernels/fdtd/random_scene.hpp"
#include "kernels/fdtd/scattered_scene.hpp"
#include "kernels/random.hpp"
#include "support/scratch_folder.hpp"

namespace fdtdk::test {
namespace {

using namespace fdtd;

/// A sigma within `low` and `high` cells of the ends, and a kappa there if `has_kappa`.
std::vector<Stretching> random_stretching(Random& random, std::int64_t cells, int low, int high,
                                          bool has_kappa) {
  std::vector<Stretching> all(2 * cells);
  for (std::int64_t i = 0; i < 2 * cells; ++i) {
    if (i / 2 >= low && i / 2 < cells - high) continue;
    all[i] = {has_kappa ? random.between(1, 2) : 1, random.between(0.25, 1),
              random.between(0, 0.25)};
  }
  return all;
}

/// Rates within `width` cells of the sides.
std::vector<float> random_mask(Random& random, const Index& cells, std::int64_t width) {
  std::vector<float> rates = random.values({{}, {3, cells.x, cells.y}}, 0, 1);
  for (std::int64_t i = 0; i < 3 * cells.x * cells.y; ++i) {
    const std::int64_t x = i / cells.y % cells.x;
    const std::int64_t y = i % cells.y;
    if (std::min({x, y, cells.x - 1 - x, cells.y - 1 - y}) >= width) rates[i] = 0;
  }
  return rates;
}

void kick_everywhere(Simulation& simulation, Random& random) {
  const Box all = simulation.grid().all();
  for (const Component along : electric)
    simulation.add_source({along, all, {[](double) { return 1; }, 0.5}, random.values(all, -1, 1)});
}

class CallersLosses : public DeviceTest {
 protected:
  /// A scattered scene with a mask, and a stretching along one axis, which is most often periodic.
  static Simulation scene(const Device& on, unsigned seed, Method method) {
    Random random(seed);
    Grid grid = scattered_grid(
        seed, {true, seed % 3 == 2 ? Precision::fp16 : Precision::fp32, nullptr, method});
    const int axis = seed % 4 == 3 ? static_cast<int>(random.below(2)) : 2;
    if (seed % 5 != 4 && grid.spacing[2].size() == 1) grid.cells.z += (8 - grid.cells.z % 8) % 8;
    grid.faces[axis] = seed % 7 == 6 ? Boundary::pec() : Boundary::periodic();
    const auto low = static_cast<int>(random.below(12));
    const auto high = static_cast<int>(random.below(12));
    grid.stretching[axis] = random_stretching(random, grid.cells[axis], low, high, seed % 2 == 1);
    grid.absorption_mask = random_mask(random, grid.cells, 1 + random.below(6));
    Simulation simulation(on, grid);
    scatter(simulation, seed);
    return simulation;
  }

  void compare_methods(unsigned seeds, int steps) {
    for (unsigned seed = 0; seed < seeds; ++seed) {
      const bool is_half = seed % 3 == 2;
      Simulation plain = scene(device, seed, Method::plain);
      Simulation blocked = scene(device, seed, Method::blocked);
      plain.run(steps);
      blocked.run(steps);
      EXPECT_LE(worst_error(blocked, plain), is_half ? 5e-3 : 1e-6) << "seed " << seed;
      if (!device.is_gpu()) continue;
      EXPECT_TRUE(is_half || all_fields(blocked) == all_fields(plain)) << "seed " << seed;
      // There, ghosts stand for the other end of z.
      Simulation on_cpu = scene(Device::cpu(), seed, Method::plain);
      on_cpu.run(steps);
      EXPECT_LE(worst_error(plain, on_cpu), is_half ? 5e-3 : 1e-5) << "seed " << seed;
    }
  }
};

TEST_F(CallersLosses, GiveTheSameWithBothMethods) {
  if (!can_block_callers_losses(device)) GTEST_SKIP() << "only the plain method has these here";
  compare_methods(device.is_gpu() ? 21 : 8, 23);
}

// After the first sweep all tiles are simple. The heights give one tile around z, or several.
TEST_F(CallersLosses, GiveTheSameWithBothMethodsInSimpleTiles) {
  if (!can_block_callers_losses(device)) GTEST_SKIP() << "only the plain method has these here";
  for (const std::int64_t height : {48, 56, 96, 112, 176}) {
    for (const Precision precision : {Precision::fp32, Precision::fp16}) {
      const auto fields = [&](Method method) {
        Random random(static_cast<unsigned>(height));
        Grid grid({19, 63, height}, Boundary::pec());
        grid.faces[2] = Boundary::periodic();
        grid.stretching[2] = random_stretching(random, height, 8, 11, false);
        grid.absorption_mask = random_mask(random, grid.cells, 2);
        grid.time_step = 0.5;
        grid.precision = precision;
        grid.method = method;
        Simulation simulation(device, grid);
        kick_everywhere(simulation, random);
        simulation.run(14);
        return all_fields(simulation);
      };
      const double tolerance = precision == Precision::fp16 ? 5e-3 : device.is_gpu() ? 0 : 1e-6;
      EXPECT_LE(peak_error(fields(Method::blocked), fields(Method::plain)), tolerance) << height;
    }
  }
}

TEST_F(CallersLosses, ResumeFromACheckpointOfTheOtherMethod) {
  if (!can_block_callers_losses(device)) GTEST_SKIP() << "only the plain method has these here";
  const ScratchFolder folder;
  const std::string path = folder / "state";
  for (const unsigned seed : {0U, 3U, 4U}) {
    Simulation whole = scene(device, seed, Method::plain);
    whole.run(9);
    whole.save_checkpoint(path);
    whole.run(9);
    Simulation resumed = scene(device, seed, Method::blocked);
    resumed.load_checkpoint(path);
    resumed.run(9);
    EXPECT_LE(worst_error(resumed, whole), 1e-6) << "seed " << seed;
  }
}

// The grid is large enough for a GPU's sweeps to pay.
TEST_F(CallersLosses, AreBlockedByDefaultOnlyWhereTheirKernelsAre) {
  if (!device.is_gpu() || !can_block(device)) GTEST_SKIP() << "this needs a GPU that can block";
  const auto run = [&](Method method) {
    Random random(1);
    Grid grid({400, 400, 96}, Boundary::pec());
    grid.absorption_mask = random_mask(random, grid.cells, 10);
    grid.method = method;
    Simulation simulation(device, grid);
    simulation.add_source({Component::ez, Box::at({12, 12, 48}), continuous_wave(0.1)});
    simulation.run(40);
    return simulation;
  };
  const Simulation automatic = run(Method::automatic);
  EXPECT_EQ(peak_error(automatic.field(Component::ez).values,
                       run(Method::plain).field(Component::ez).values),
            0);
  if (can_block_callers_losses(device)) {
    EXPECT_EQ(automatic.method(), Method::blocked);
  } else {
    EXPECT_EQ(automatic.method(), Method::plain);
    EXPECT_TRUE(throws("invalid-argument", "the PTX cache lacks", [&] { run(Method::blocked); }));
  }
}

TEST_F(CallersLosses, BelongToACheckpointsScene) {
  const ScratchFolder folder;
  const std::string path = folder / "state";
  const auto make = [&](float rate, double sigma) {
    Grid grid({4, 4, 4}, Boundary::pec());
    grid.absorption_mask.assign(48, rate);
    grid.stretching[1].assign(8, {1, sigma, 0});
    Simulation simulation(device, grid);
    Random random(1);
    kick_everywhere(simulation, random);
    return simulation;
  };
  make(1, 1).save_checkpoint(path);
  EXPECT_TRUE(
      throws("invalid-argument", "differs in its grid", [&] { make(2, 1).load_checkpoint(path); }));
  EXPECT_TRUE(
      throws("invalid-argument", "differs in its grid", [&] { make(1, 2).load_checkpoint(path); }));
}

// Each shape turns the stepper's axes another way.
TEST_F(CallersLosses, AMaskIsAConductivityOfItsRateTimesThePermittivity) {
  for (const Index cells :
       {Index{9, 10, 33}, Index{33, 9, 10}, Index{10, 33, 9}, Index{20, 21, 1}}) {
    const auto fields = [&](bool as_mask) {
      Random random(5);
      Grid grid(cells, Boundary::periodic());
      const std::vector<float> rates = random_mask(random, cells, 3);
      if (as_mask) grid.absorption_mask = rates;
      Simulation simulation(device, grid);
      for (int axis = 0; axis < 3; ++axis) {
        // It shortens the time step, which the mask must follow.
        std::vector<float> values = random.values(grid.all(), 0.5, 2);
        simulation.set_permittivity(electric[axis], values);
        for (std::size_t i = 0; i < values.size(); ++i)
          values[i] *= rates[axis * cells.x * cells.y + i / cells.z];
        if (!as_mask) simulation.set_conductivity(electric[axis], values);
        simulation.add_source({magnetic[axis],
                               grid.all(),
                               {[](double) { return 1; }, 0.5},
                               random.values(grid.all(), -1, 1)});
      }
      simulation.run(30);
      return all_fields(simulation);
    };
    EXPECT_LT(peak_error(fields(true), fields(false)), 1e-5) << cells.x << " x " << cells.y;
  }
}

TEST_F(CallersLosses, AStretchingWithTheGradingOfAPmlIsThatPml) {
  constexpr int cells = 24;
  constexpr int depth = 6;
  for (int axis = 0; axis < 3; ++axis) {
    const auto fields = [&](bool as_stretching) {
      Grid grid({cells, cells, cells}, Boundary::pec());
      if (!as_stretching) grid.faces[axis] = Boundary::pml(depth, 0.125);
      for (int i = 0; as_stretching && i < 2 * cells; ++i) {
        const double within = std::max({depth - i / 2.0, i / 2.0 - (cells - depth), 0.0}) / depth;
        grid.stretching[axis].push_back({1, 40.0 / depth * std::pow(within, 4), 0.125});
      }
      Simulation simulation(device, grid);
      Random random(2);
      kick_everywhere(simulation, random);
      simulation.run(20);
      return all_fields(simulation);
    };
    EXPECT_LT(peak_error(fields(true), fields(false)), 1e-6) << "axis " << axis;
  }
}

TEST_F(CallersLosses, AreRefusedWhereTheyMakeNoSense) {
  const auto refuses = [&](const std::string& message, const auto& change) {
    Grid grid({4, 5, 6}, Boundary::periodic());
    grid.stretching[2].resize(12);
    change(grid);
    return throws("invalid-argument", message, [&] { Simulation(device, grid); });
  };
  EXPECT_TRUE(refuses("has 6 values, and needs two for each of the 6 cells",
                      [](Grid& grid) { grid.stretching[2].resize(6); }));
  EXPECT_TRUE(refuses("stretching 3 along z has kappa 0",
                      [](Grid& grid) { grid.stretching[2][3].kappa = 0; }));
  EXPECT_TRUE(refuses("sigma -1", [](Grid& grid) { grid.stretching[2][3].sigma = -1; }));
  EXPECT_TRUE(refuses("no PML or PMC", [](Grid& grid) { grid.faces[2] = Boundary::pml(2); }));
  EXPECT_TRUE(refuses("within the Courant limit of 0.40825", [](Grid& grid) {
    grid.stretching[2][3].kappa = 0.5;
    grid.time_step = 0.5;
  }));
  EXPECT_TRUE(refuses("absorption_mask has 20 values, and needs 3 x 4 x 5",
                      [](Grid& grid) { grid.absorption_mask.resize(20); }));
  EXPECT_TRUE(refuses("absorption_mask is -1 at (1, 0, 2)", [](Grid& grid) {
    grid.absorption_mask.resize(60);
    grid.absorption_mask[22] = -1;
  }));
}

}  // namespace
}  // namespace fdtdk::test
