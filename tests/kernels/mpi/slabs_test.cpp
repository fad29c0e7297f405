// Any number of ranks must give what one process gives.

#include "kernels/fdtd/scattered_scene.hpp"
#include "kernels/mpi/world.hpp"

namespace fdtdk::test {
namespace {

using namespace fdtd;

// A slab's axes may be turned otherwise, which changes the order of a product.
constexpr double tolerances[] = {1e-6, 5e-3};

TEST(Slabs, GiveTheSingleResultWhereFeaturesCrossTheirBorders) {
  for (unsigned number = 0; number < 6; ++number) {
    const unsigned seed = number + 6 * world().size;
    const int half = number % 3 == 2 ? 1 : 0;
    for (const Method method : world().methods()) {
      const Grid grid = scattered_grid(seed, {true, static_cast<Precision>(half), nullptr, method});
      Simulation divided = world().distribute(grid);
      Simulation single(world().device, grid);
      for (Simulation* simulation : {&divided, &single}) {
        scatter(*simulation, seed);
        simulation->run(19);
      }
      EXPECT_EQ(divided.method(), method);
      EXPECT_LE(worst_error(divided, single), tolerances[half])
          << "seed " << seed << ", method " << static_cast<int>(method);
    }
  }
}

TEST(Slabs, GiveTheSingleResultWhenTheyAreAsThinAsCanBe) {
  unsigned seed = 50 * world().size;
  for (const Method method : world().methods()) {
    const std::int64_t least = std::int64_t{method == Method::plain ? 2 : 5} * world().size;
    for (const Index& cells : {Index{least, 5, 33}, Index{least + 1, 1, 40}, Index{3, 2 * least, 2},
                               Index{1, 1, 3 * least}}) {
      for (int repeat = 0; repeat < 3; ++repeat) {
        const SceneOptions options = {true, Precision::fp32, nullptr, method};
        Simulation divided = random_scene([](const Grid& grid) { return world().distribute(grid); },
                                          cells, ++seed, options);
        Simulation single = random_scene(world().device, cells, seed, options);
        divided.run(14);
        single.run(14);
        EXPECT_LE(worst_error(divided, single), tolerances[0]) << "seed " << seed;
      }
    }
  }
}

TEST(Slabs, DrawAndLaunchWavesAndStopTogether) {
  Grid grid({70, 36, 1});
  grid.faces[1] = Boundary::periodic();
  Simulation divided = world().distribute(grid);
  Simulation single(world().device, grid);
  std::vector<std::vector<double>> powers;
  for (Simulation* simulation : {&divided, &single}) {
    simulation->draw({{Sphere{{36, 3, 0}, 7}, Material(2.25)}});
    simulation->add_plane_wave({grid.plane(Axis::x, 17), Component::ez, gaussian_pulse(0.05, 10)});
    const FluxId flux = simulation->add_flux(Box{{23, 0, 0}, {52, 18, 1}}, {0.04, 0.05});
    EXPECT_EQ(simulation->run_until_decayed(1e-2, 5000), Stop::decayed);
    powers.push_back(simulation->result(flux).power());
  }
  EXPECT_EQ(divided.steps_done(), single.steps_done());
  EXPECT_EQ(divided.permittivity(Component::ez, grid.all()).values,
            single.permittivity(Component::ez, grid.all()).values);
  EXPECT_LE(peak_error(all_fields(divided), all_fields(single)), 1e-5);
  EXPECT_NEAR(divided.energy(grid.all()) / single.energy(grid.all()), 1, 1e-5);
  EXPECT_NEAR(powers[0][1] / powers[1][1], 1, 1e-3);
}

// The metal needs the stabilised update, and lies in the last slab alone.
TEST(Slabs, AgreeOnTheUpdateOfPolesAndOnTheSourcesIndex) {
  Grid grid({80, 12, 1}, Boundary::pml(6), 0.02);
  grid.faces[1] = Boundary::periodic();
  Simulation divided = world().distribute(grid);
  Simulation single(world().device, grid);
  for (Simulation* simulation : {&divided, &single}) {
    simulation->draw({{Block{{0.5, 0.1}, {0.63, 0.13}}, {2, 0.1, {Pole::lorentz(3, 3, 0.1)}}},
                      {Block{{1.37, 0.23}, {0.07, 0.09}}, {1, 0, {Pole::drude(9, 0.1)}}}});
    simulation->add_plane_wave({grid.plane(Axis::x, 0.4), Component::ey, gaussian_pulse(0.7, 0.6)});
    simulation->run(300);
  }
  EXPECT_LE(peak_error(all_fields(divided), all_fields(single)), 1e-5);
  EXPECT_NEAR(divided.energy(grid.all()) / single.energy(grid.all()), 1, 1e-5);
  EXPECT_EQ(divided.permittivity(Component::ex, grid.all()).values,
            single.permittivity(Component::ex, grid.all()).values);
}

TEST(Slabs, ShareCheckpointsWithOneProcess) {
  const std::string path = world().folder + "checkpoint";
  for (unsigned seed = 0; seed < 3; ++seed) {
    const Grid grid = scattered_grid(seed, {true, static_cast<Precision>(seed / 2)});
    Simulation divided = world().distribute(grid);
    Simulation single(world().device, grid);
    scatter(divided, seed);
    scatter(single, seed);
    divided.run(15);
    divided.save_checkpoint(path);
    single.load_checkpoint(path);
    EXPECT_EQ(worst_error(single, divided), 0);

    single.run(6);
    MPI_Barrier(MPI_COMM_WORLD);
    if (world().is_last()) single.save_checkpoint(path);
    MPI_Barrier(MPI_COMM_WORLD);
    divided.load_checkpoint(path);
    divided.run(7);
    single.run(7);
    EXPECT_LE(worst_error(divided, single), tolerances[seed / 2]);
  }
}

// The one transform lies on one rank, and the other on all.
TEST(Slabs, KeepTheCarriedSumsOfALongRunInACheckpoint) {
  const std::string path = world().folder + "long-checkpoint";
  const Grid grid({64, 1, 1}, Boundary::periodic());
  Simulation divided = world().distribute(grid);
  Simulation resumed = world().distribute(grid);
  Simulation single(world().device, grid);
  for (Simulation* simulation : {&divided, &resumed, &single}) {
    simulation->add_source({Component::ez, Box::at({9, 0, 0}), gaussian_pulse(0.03, 30)});
    for (const Box& box : {Box::at({3, 0, 0}), grid.all()})
      simulation->add_dft(Component::ez, box, {0.031, 0.039}, 1);
  }
  single.run(4090);
  if (world().is_last()) single.save_checkpoint(path);
  MPI_Barrier(MPI_COMM_WORLD);
  divided.load_checkpoint(path);
  divided.run(10);
  divided.save_checkpoint(path);
  resumed.load_checkpoint(path);
  resumed.run(9);
  single.run(19);
  for (const DftId dft : {DftId{0}, DftId{1}}) {
    EXPECT_LE(peak_error(parts_of(resumed.result(dft).values), parts_of(single.result(dft).values)),
              1e-5);
  }
}

}  // namespace
}  // namespace fdtdk::test
