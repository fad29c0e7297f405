// What goes wrong on one rank must end the call on all, with its message.

#include <cmath>
#include <optional>
#include <stdexcept>

#include "kernels/mpi/world.hpp"
#include "support/expect_error.hpp"

namespace fdtdk::test {
namespace {

using namespace fdtd;

Grid long_grid() {
  return {{48, 6, 6}, Boundary::pec()};
}

Simulation driven_by(Waveform waveform) {
  Simulation simulation = world().distribute(long_grid());
  simulation.add_source({Component::ez, Box::at({5, 3, 3}), std::move(waveform)});
  return simulation;
}

/// As the last rank's message reads here.
std::string from_last(const std::string& message) {
  return world().is_last() ? message : "rank " + std::to_string(world().size - 1) + ": " + message;
}

TEST(Failure, OfAnArgumentOnAllRanksLeavesTheSimulationWhole) {
  Simulation simulation = driven_by(continuous_wave(0.1));
  EXPECT_TRUE(throws("invalid-argument", "the monitor's region",
                     [&] { simulation.add_probe(Component::ez, {48, 3, 3}); }));
  EXPECT_EQ(simulation.run(8), Stop::finished);
  EXPECT_GT(simulation.energy(long_grid().all()), 0);
}

TEST(Failure, OfAWaveformOnOneRankStopsAllAtItsStep) {
  Simulation simulation =
      driven_by([](double time) { return world().is_last() && time > 3 ? NAN : 1; });
  EXPECT_TRUE(throws("invalid-argument", from_last("the waveform of source 0 is nan"),
                     [&] { simulation.run(50); }));
  EXPECT_EQ(simulation.steps_done(), 5);
}

TEST(Failure, OfTheCallersOwnCodeOnOneRankReachesAll) {
  Simulation simulation = driven_by(continuous_wave(0.1));
  const auto run = [&] {
    simulation.run(100, [](std::int64_t, std::int64_t) {
      return world().is_last() ? throw std::domain_error("the disk is full") : true;
    });
  };
  if (world().is_last()) {
    EXPECT_THROW(run(), std::domain_error);
  } else {
    EXPECT_TRUE(throws("rank-failed", from_last("the disk is full"), run));
  }
}

TEST(Failure, ToWriteACheckpointReachesAll) {
  const Simulation simulation = driven_by(continuous_wave(0.1));
  EXPECT_TRUE(throws("unwritable", "absent/checkpoint",
                     [&] { simulation.save_checkpoint(world().folder + "absent/checkpoint"); }));
}

TEST(Failure, OutsideTheSimulationDoesNotLeaveTheOthersWaiting) {
  std::optional<Simulation> simulation = driven_by(continuous_wave(0.1));
  if (world().is_last()) return simulation.reset();
  const std::string message =
      "rank " + std::to_string(world().size - 1) + " has destroyed its part";
  EXPECT_TRUE(throws("rank-failed", message, [&] { simulation->run(10); }));
  EXPECT_TRUE(throws("rank-failed", message, [&] { simulation->field(Component::ez); }));
}

TEST(Ranks, ThatDisagreeAreTold) {
  Grid grid = long_grid();
  grid.cells.y += world().is_last() ? 1 : 0;
  EXPECT_TRUE(
      throws("invalid-argument", "differ in their grid", [&] { world().distribute(grid); }));

  Simulation simulation = driven_by(continuous_wave(0.1));
  EXPECT_TRUE(throws("invalid-argument", "make different calls", [&] {
    simulation.field(Component::ez, grid.box({}, {4, world().is_last() ? 4.0 : 5.0, 4}));
  }));
  simulation.draw({}, Material(world().is_last() ? 2 : 3));
  EXPECT_TRUE(throws("invalid-argument", "differ in their materials", [&] { simulation.run(1); }));
}

TEST(Ranks, ThatAreTooManyAreRefused) {
  EXPECT_TRUE(throws("invalid-argument", "ranks need 2 cells each along x, where the grid has 3",
                     [] { world().distribute(Grid({3, 3, 3}, Boundary::pec())); }));
  EXPECT_TRUE(throws("invalid-argument", "the communicator is null",
                     [] { mpi::distribute(MPI_COMM_NULL, world().device, long_grid()); }));
}

TEST(Progress, OnOneRankCancelsAll) {
  Simulation simulation = driven_by(continuous_wave(0.1));
  const ProgressCallback until_20 = [](std::int64_t done, std::int64_t) { return done < 20; };
  EXPECT_EQ(simulation.run(100000, world().rank == 0 ? until_20 : ProgressCallback()),
            Stop::cancelled);
  EXPECT_GE(simulation.steps_done(), 20);
  EXPECT_LT(simulation.steps_done(), 64);
}

}  // namespace
}  // namespace fdtdk::test
