// When a run ends: as the fields decay, at its limit, or as they grow.

#include <algorithm>
#include <cmath>

#include "kernels/device_test.hpp"
#include "kernels/fdtd/line_scene.hpp"
#include "kernels/fdtd/random_scene.hpp"
#include "support/scratch_folder.hpp"

namespace fdtdk::test {
namespace {

using namespace fdtd;

class Stopping : public DeviceTest {
 protected:
  /// A metal-insulator-metal guide, whose backward waves a PML amplifies.
  Simulation gap_guide(Boundary ends, double collisions, const Waveform& waveform) {
    Grid grid({60, 24, 1}, ends, 0.02);
    grid.faces[1] = Boundary::pec();
    Simulation simulation(device, grid);
    simulation.draw({{Block{grid.centre(), {unbounded, 0.08}}, 1}},
                    {1, 0, {Pole::drude(1, collisions)}});
    simulation.add_source({Component::hz, Box::at({30, 13, 0}), waveform});
    return simulation;
  }
};

TEST_F(Stopping, ComesForAShortTiltedBeam) {
  const Grid grid({100, 100, 1}, Boundary::pml(10), 0.05);
  Simulation simulation(device, grid);
  simulation.add_beam({grid.plane(Axis::x, 1),
                       grid.centre(),
                       1,
                       {1, 0.3, 0},
                       {0, 1, 0},
                       1,
                       gaussian_pulse(1, 0.5)});
  EXPECT_EQ(simulation.run_until_decayed(1e-6, 2000), Stop::decayed);
}

TEST_F(Stopping, ComesInFp16AtTheFloorOfItsRoundingAndNoSooner) {
  const auto run = [&](Precision precision) {
    Grid grid({120, 80, 1}, Boundary::pml(10), 0.05);
    grid.precision = precision;
    Simulation simulation(device, grid);
    simulation.draw({{Cylinder{grid.centre(), 0.6}, Material(4)}});
    simulation.add_plane_wave({grid.plane(Axis::x, 1), Component::ez, gaussian_pulse(1 / 1.55, 3)});
    const DftId field =
        simulation.add_dft(Component::ez, grid.plane(Axis::y, 2).region, {1 / 1.55});
    EXPECT_EQ(simulation.run_until_decayed(1e-8, 10000), Stop::decayed);
    return magnitude(simulation.result(field)).values;
  };
  EXPECT_LT(peak_error(run(Precision::fp16), run(Precision::fp32)), 5e-3);
}

// The energy of a uniform E falls as exp(-2 conductivity time). The late kick dies away between two
// multiples of 256 steps.
TEST_F(Stopping, ComesWithinAFewPercentOfALongDecayAlsoInPieces) {
  for (const auto& [decay_steps, start] : {std::pair(2200, 0), {4300, 0}, {9000, 0}, {100, 9000}}) {
    const auto last_step = [&, length = decay_steps, delay = start](std::int64_t piece) {
      Grid grid({40, 1, 1}, Boundary::periodic());
      grid.time_step = 0.5;
      Simulation simulation(device, grid);
      simulation.draw({}, Material(1, std::log(1e6) / 2 / (0.5 * length)));
      const Waveform kick([=](double time) { return time > 0.5 * delay ? 1 : 0; }, 0.5 * delay + 1);
      simulation.add_source({Component::ez, grid.all(), kick});
      while (simulation.run_until_decayed(1e-6, piece) != Stop::decayed)
        if (simulation.steps_done() > 20000) break;
      return simulation.steps_done();
    };
    const std::int64_t whole = last_step(20000);
    EXPECT_GE(whole, start + decay_steps);
    EXPECT_LE(whole, (start + decay_steps) * 33 / 32 + 64);
    EXPECT_EQ(last_step(77), whole);
  }
}

// The slab's oscillators hold far more energy than the wave that they give off.
TEST_F(Stopping, WaitsForTheOscillatorsOfANarrowLine) {
  const double pi = std::acos(-1.0);
  const LineScene line(0, 88, 0.025, Boundary::pml(10));
  Simulation simulation(device, line.grid);
  simulation.draw({{line.layer(1, 1.2), {1, 0, {Pole::lorentz(1e-4, 1, 1e-3)}}}});
  const double dt = simulation.time_step();
  const double centre = std::asin(pi * dt) / (pi * dt);  // as the time steps place it
  const SourceId wave =
      simulation.add_plane_wave({line.plane(0.5), line.polarisation, gaussian_pulse(1, 1.5)});
  const DftId behind = simulation.add_dft(line.polarisation, Box::at({68, 0, 0}), {centre});
  EXPECT_EQ(simulation.run_until_decayed(1e-6, 100000), Stop::decayed);
  const std::complex<double> field = simulation.result(behind).values[0];
  // Airy's formula, for a permittivity of 1 + 0.1i.
  EXPECT_NEAR(std::norm(field / simulation.spectrum(wave, {centre})[0]), 0.8839, 0.02);
}

// This is the weak pole of silicon's Sellmeier fit, which a short pulse excites.
TEST_F(Stopping, DoesNotWaitForALosslessLineThatNothingMeasures) {
  const LineScene line(0, 88, 0.025, Boundary::pml(10));
  const auto run = [&](double measured) {
    Simulation simulation(device, line.grid);
    simulation.draw({{line.layer(1, 1.1), {11.7, 0, {Pole::lorentz(0.003, 1 / 1.1347, 0)}}}});
    simulation.add_plane_wave({line.plane(0.5), line.polarisation, gaussian_pulse(1 / 1.55, 1)});
    simulation.add_flux(line.plane(1.7), {measured});
    return simulation.run_until_decayed(1e-6, 4000);
  };
  EXPECT_EQ(run(1 / 1.31), Stop::decayed);
  EXPECT_EQ(run(1 / 1.13), Stop::step_limit);
}

TEST_F(Stopping, EvaluatesASlowlyRisingPulseAFewTimesAStep) {
  const Waveform pulse = gaussian_pulse(1, 100);
  const LineScene line(0, 40, 0.025, Boundary::pml(10));
  Simulation simulation(device, line.grid);
  std::int64_t calls = 0;
  simulation.add_source({line.polarisation,
                         Box::at({20, 0, 0}),
                         {[&](double time) { return ++calls, pulse(time); }, pulse.end()}});
  simulation.run(1);
  calls = 0;
  simulation.run(simulation.steps_in(500));
  EXPECT_LT(calls, 10 * simulation.steps_done());
}

TEST_F(Stopping, SaysWhenItGivesUp) {
  for (const Precision precision : {Precision::fp32, Precision::fp16}) {
    Grid grid({12, 10, 1}, Boundary::pec());
    grid.precision = precision;
    Simulation simulation(device, grid);
    simulation.add_source({Component::ez, Box::at({4, 4, 0}), gaussian_pulse(0.07, 10)});
    EXPECT_EQ(simulation.run_until_decayed(1e-6, 5000), Stop::step_limit);
    EXPECT_EQ(simulation.steps_done(), 5000);
  }
}

TEST_F(Stopping, ComesBeforeAnUnstableWaveOutgrowsTheSources) {
  const Waveform pulse = gaussian_pulse(0.5, 2);
  struct Case {
    Waveform waveform;
    double most;  ///< Times the energy that the source has given.
    const char* sign;
  };
  const Case cases[] = {
      {pulse, 1, "times the energy that they had decayed to"},
      {[=](double time) { return pulse(time); }, 1, "times the energy that they had decayed to"},
      {continuous_wave(0.5), 100, "times the energy that the same steady sources gave"}};
  for (const Case& item : cases) {
    Simulation simulation = gap_guide(Boundary::pml(15), 0.2, item.waveform);
    double given = 0;
    while (simulation.time() < 20) {
      simulation.run(16);
      given = std::max(given, simulation.energy(simulation.grid().all()));
    }
    EXPECT_TRUE(throws("diverged", item.sign, [&] {
      while (simulation.time() < 100) {
        simulation.run(50);
        ASSERT_LT(simulation.energy(simulation.grid().all()), item.most * given);
      }
    }));
    Simulation sound = gap_guide(Boundary::absorber(15), 0.2, item.waveform);
    EXPECT_EQ(sound.run(simulation.steps_done()), Stop::finished);
  }
}

TEST_F(Stopping, ComesWithinAPulseIfTheGrowthIsFast) {
  EXPECT_TRUE(throws("diverged", "times the most energy that the sources can give",
                     [&] { gap_guide(Boundary::pml(15), 0, gaussian_pulse(0.4, 60)).run(3000); }));
}

TEST_F(Stopping, SeesGrowthAcrossManyShortJobs) {
  const ScratchFolder folder;
  EXPECT_TRUE(throws("diverged", "times the energy that", [&] {
    for (int job = 0; job < 100; ++job) {
      Simulation simulation = gap_guide(Boundary::pml(15), 0.2, gaussian_pulse(0.5, 2));
      if (job > 0) simulation.load_checkpoint(folder / "job");
      simulation.run(64);
      simulation.save_checkpoint(folder / "job");
    }
  }));
}

// On its resonance, a lossless cavity's energy rises with the square of the time.
TEST_F(Stopping, LetsAResonanceBuildUpAndASourceComeLate) {
  Grid grid({20, 1, 1}, Boundary::periodic());
  grid.faces[0] = {Boundary::pec(), Boundary::pml(5)};
  grid.time_step = 0.5;
  Simulation simulation(device, grid);
  simulation.draw({{Block{{11.5}, {3}}, {1, 0, {Pole::drude(3, 0)}}}});
  const Waveform tone = continuous_wave(0.0498);
  simulation.add_source({Component::ez, Box::at({5, 0, 0}),
                         [=](double time) { return (time < 3000 ? 1e-4 : 1) * tone(time); }});
  EXPECT_EQ(simulation.run(30000), Stop::finished);
}

}  // namespace
}  // namespace fdtdk::test
