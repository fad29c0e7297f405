// Runs in pieces, checkpoints, fp16 and divergence.

#include <cstdio>

#include "kernels/device_test.hpp"
#include "kernels/fdtd/analysis.hpp"
#include "kernels/fdtd/random_scene.hpp"
#include "support/scratch_folder.hpp"

namespace fdtdk::test {
namespace {

using namespace fdtd;

class Runs : public DeviceTest {
 protected:
  ScratchFolder folder;
  const std::string checkpoint = folder / "run.checkpoint";
};

TEST_F(Runs, InPiecesCancelledOrResumedEqualAnUnbrokenOne) {
  const Stream stream(device);
  const Index sizes[] = {{19, 9, 34}, {21, 14, 1}, {7, 36, 5}, {1, 1, 50}, {12, 11, 10}};
  for (unsigned seed = 0; seed < 10; ++seed) {
    const auto scene = [&](StreamHandle queue) {
      return random_scene(device, sizes[seed / 2], seed,
                          {seed != 8, static_cast<Precision>(seed % 2), queue});
    };
    Simulation whole = scene(nullptr);
    EXPECT_EQ(whole.run(300), Stop::finished);

    Simulation pieces = scene(stream);
    EXPECT_EQ(pieces.run(300, [](std::int64_t done, std::int64_t /*total*/) { return done < 3; }),
              Stop::cancelled);
    pieces.run(0);
    pieces.run(37 - pieces.steps_done());
    pieces.save_checkpoint(checkpoint);
    std::int64_t left = -1;
    pieces.run(263,
               [&](std::int64_t done, std::int64_t total) { return (left = total - done) >= 0; });
    EXPECT_EQ(left, 0);
    EXPECT_EQ(worst_error(pieces, whole), 0) << seed;

    // Into a new simulation, and back in time.
    Simulation resumed = scene(nullptr);
    for (Simulation* simulation : {&resumed, &pieces}) {
      simulation->load_checkpoint(checkpoint);
      EXPECT_EQ(simulation->steps_done(), 37);
      simulation->run(263);
      EXPECT_EQ(worst_error(*simulation, whole), 0) << seed;
    }
  }
}

// Every later release must go on from this file. Never write it again.
TEST_F(Runs, GoOnFromACheckpointOfVersion1) {
  const auto scene = [&] { return random_scene(device, {7, 6, 5}, 12); };
  Simulation stored = scene();
  stored.load_checkpoint(FDTDK_TEST_DATA_DIR "/version-1.checkpoint");
  stored.run(20);
  Simulation whole = scene();
  whole.run(40);
  EXPECT_LT(worst_error(stored, whole), 1e-5);
}

TEST_F(Runs, RefuseACheckpointThatIsDamagedOrOfAnotherSceneAndGoOn) {
  const auto scene = [&](Index size = {9, 8, 7}) { return random_scene(device, size, 3); };
  Simulation saved = scene();
  saved.run(20);
  saved.save_checkpoint(checkpoint);
  const std::string good = bytes_of(checkpoint);

  Simulation simulation = scene();
  simulation.run(10);
  const auto load = [&](const std::string& bytes) {
    return [&, bytes] {
      std::ofstream(folder / "bad", std::ios::binary) << bytes;
      simulation.load_checkpoint(folder / "bad");
    };
  };
  const auto with = [&](std::size_t at, char byte) {
    return std::string(good).replace(at, 1, 1, byte);
  };
  EXPECT_TRUE(throws("unreadable", "is not a checkpoint", load("")));
  EXPECT_TRUE(throws("unreadable", "checksum is wrong", load(good.substr(0, good.size() / 2))));
  EXPECT_TRUE(
      throws("unreadable", "checksum is wrong", load(with(999, static_cast<char>(~good[999])))));
  EXPECT_TRUE(throws("unsupported-format", "has version 6", load(with(8, 6))));
  EXPECT_TRUE(
      throws("unreadable", "No such file", [&] { simulation.load_checkpoint(folder / "none"); }));
  EXPECT_TRUE(
      throws("unreadable", "Is a directory", [&] { simulation.load_checkpoint(folder / ""); }));
  simulation.run(10);
  EXPECT_EQ(worst_error(simulation, saved), 0);

  const auto differs = [&](const char* part) {
    return throws("invalid-argument", part, [&] { simulation.load_checkpoint(checkpoint); });
  };
  simulation.add_probe(Component::ex, {3, 3, 3});
  EXPECT_TRUE(differs("differs in its monitors"));
  simulation.add_source({Component::ex, Box::at({3, 3, 3}), continuous_wave(0.1)});
  EXPECT_TRUE(differs("differs in its sources"));
  simulation.draw({});
  EXPECT_TRUE(differs("differs in its materials"));
  simulation = scene({8, 9, 7});
  EXPECT_TRUE(differs("differs in its grid"));
}

TEST_F(Runs, InFp16StayCloseToFp32AtAnyAmplitude) {
  const auto fields = [&](Precision precision, double amplitude) {
    Grid grid({64, 60, 32}, Boundary::absorber(12));
    grid.faces[2] = Boundary::pml(8);
    grid.precision = precision;
    Simulation simulation(device, grid);
    simulation.draw(
        {{Block{grid.centre(), {unbounded, 12, 6}}, 12}, {Cylinder{grid.centre(), 3}, 2.1}}, 2.1);
    const Waveform wave = continuous_wave(1.0 / 40);
    simulation.add_source({Component::ey, grid.box({16, 24, 13}, {16, 36, 19}),
                           [=](double time) { return amplitude * wave(time); }});
    simulation.run(1000);
    return all_fields(simulation);
  };
  const std::vector<float> exact = fields(Precision::fp32, 1);
  for (const double amplitude : {1.0, 1e-12, 1e12}) {
    const std::vector<float> half = fields(Precision::fp16, amplitude);
    double error = 0;
    double norm = 0;
    for (std::size_t i = 0; i < exact.size(); ++i) {
      error += std::pow(half[i] / amplitude - exact[i], 2);
      norm += std::pow(exact[i], 2);
    }
    std::printf("fp16 after 1,000 steps at amplitude %g: relative L2 error %.2f%%\n", amplitude,
                100 * std::sqrt(error / norm));
    EXPECT_LT(std::sqrt(error / norm), 0.0065);
    EXPECT_GT(error / norm, 1e-9);
  }
}

TEST_F(Runs, ThatOverflowStopAndKeepTheirLastCheckpoint) {
  Simulation simulation(device, Grid({9, 8, 7}, Boundary::pec()));
  simulation.add_source(
      {Component::ez, Box::at({4, 4, 4}), [](double time) { return time < 5 ? 1 : 3e38; }});
  simulation.run(5);
  simulation.save_checkpoint(checkpoint);
  const std::string good = bytes_of(checkpoint);
  EXPECT_TRUE(throws("diverged", "by step 256, the fields are no longer finite",
                     [&] { simulation.run(100000); }));
  EXPECT_TRUE(throws("diverged", "no longer finite", [&] { simulation.field(Component::ez); }));
  EXPECT_TRUE(
      throws("diverged", "no longer finite", [&] { simulation.save_checkpoint(checkpoint); }));
  EXPECT_EQ(bytes_of(checkpoint), good);
}

// Between metal walls, a thin gap guides a backward wave, which a PML amplifies.
TEST_F(Runs, ThatGrowWithoutBoundStopAndTheAdviceFixesThem) {
  const auto run = [&](Boundary ends, Precision precision) {
    Grid grid({80, 24, 1}, ends, 0.02);
    grid.faces[1] = Boundary::pec();
    grid.precision = precision;
    Simulation simulation(device, grid);
    simulation.draw({{Block{grid.centre(), {unbounded, 0.08}}, 1}}, {1, 0, {Pole::drude(1, 0)}});
    simulation.add_source({Component::hz, Box::at({40, 13, 0}), gaussian_pulse(0.8, 1)});
    return simulation.run(12000);
  };
  for (const Precision precision : {Precision::fp32, Precision::fp16}) {
    // Only a GPU's fp16 can overflow between two checks.
    const bool overflows = precision == Precision::fp16 && device.is_gpu();
    const std::string sign = overflows ? "" : "times the energy that";
    EXPECT_TRUE(throws("diverged", sign, [&] { run(Boundary::pml(20), precision); }));
    EXPECT_TRUE(
        throws("diverged", "fix: where a metal", [&] { run(Boundary::pml(20), precision); }));
    EXPECT_EQ(run(Boundary::absorber(20), precision), Stop::finished);
  }
}

TEST_F(Runs, InFp16StayBoundedBesideAPml) {
  // Its static field reaches into the PML.
  const Waveform charging([](double time) { return std::exp(-std::pow(time / 10 - 4, 2)); }, 80);
  for (const auto& [layers, across] : {std::pair{8, 6}, {30, 6}, {8, 22}}) {
    Grid grid({across, across, 2 * layers + 6}, across == 6 ? Boundary::pec() : Boundary::pml(8));
    grid.faces[2] = Boundary::pml(layers);
    grid.precision = Precision::fp16;
    Simulation simulation(device, grid);
    const Box cell = Box::at({across / 2 - 1, across / 2, layers + 1});
    simulation.add_source({Component::ey, cell, charging});
    simulation.add_source({Component::ez, cell, charging});
    simulation.run(1000);
    const double early = simulation.energy(grid.all());
    simulation.run(across == 6 ? 100000 : 20000);
    EXPECT_NEAR(simulation.energy(grid.all()) / early, 1, 0.5) << layers << " " << across;
  }
}

// A PML with no alpha amplifies the tail of a slow, weakly guided wave.
TEST_F(Runs, ThatGrowInAPmlOfTheCallersStopAndTheAdviceFixesThem) {
  const auto run = [&](double alpha, double kappa) {
    Grid grid({200, 1, 24}, Boundary::pec());
    grid.faces[1] = grid.faces[2] = Boundary::periodic();
    for (int half = 0; half < 48; ++half) {
      const double depth = std::max(std::abs(half - 24) - 12, 0) / 12.0;
      grid.stretching[2].push_back({depth > 0 ? kappa : 1, 2 * std::pow(depth, 3), alpha});
    }
    Simulation simulation(device, grid);
    simulation.draw({{Block{grid.centre(), {unbounded, unbounded, 4}}, 12}}, 2);
    simulation.add_source({Component::ey, Box::at({70, 0, 12}), gaussian_pulse(0.01, 40)});
    return simulation.run(20000);
  };
  EXPECT_TRUE(throws("diverged", "times the energy that", [&] { run(0, 1); }));
  EXPECT_TRUE(throws("diverged", "give it an alpha above 0", [&] { run(0, 1); }));
  EXPECT_EQ(run(0.3, 8), Stop::finished);
}

TEST_F(Runs, DoNotTakeAWaveThatLeavesStretchedCellsForGrowth) {
  Grid grid({1, 1, 1200}, Boundary::periodic());
  for (int half = 0; half < 2400; ++half) {
    const double kappa = 1 + 9 * std::pow(std::sin(std::min(half, 1200) * pi / 1200), 2);
    grid.stretching[2].push_back({kappa, half > 2360 ? 0.02 * (half - 2360) : 0, 0});
  }
  Simulation simulation(device, grid);
  simulation.add_source({Component::ex, Box::at({0, 0, 300}), gaussian_pulse(0.01, 60)});
  simulation.run(750);
  const double within = simulation.energy(grid.all());
  simulation.run(1500);
  EXPECT_GT(simulation.energy(grid.all()), 4 * within);
}

}  // namespace
}  // namespace fdtdk::test
