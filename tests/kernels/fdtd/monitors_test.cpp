#include "kernels/device_test.hpp"
#include "kernels/fdtd/analysis.hpp"
#include "kernels/fdtd/line_scene.hpp"

namespace fdtdk::test {
namespace {

using namespace fdtd;
using Shape = std::vector<std::int64_t>;

using Monitors = DeviceTest;

TEST_F(Monitors, RecordWhatTheFieldsAreAndTransformIt) {
  const Grid grid({30, 24, 1}, Boundary::pec(), 0.5);
  Simulation simulation(device, grid);
  simulation.add_source({Component::ez, Box::at({9, 8, 0}), gaussian_pulse(0.2, 3)});
  const Box box = {{11, 5, 0}, {14, 9, 1}};
  const std::vector<double> frequencies = evenly(0, 0.4, 150);
  const RecordingId probe = simulation.add_probe(Component::hy, {12, 7, 0});
  const RecordingId snapshots = simulation.add_snapshots(Component::hy, box, 500);
  const DftId dft = simulation.add_dft(Component::hy, box, frequencies);
  simulation.run(2500);  // more than waits on the device

  const Recording<float> frames = simulation.result(snapshots);
  EXPECT_EQ(frames.values.shape, (Shape{5, 3, 4, 1}));
  EXPECT_EQ(frames.values.slice(4).values, simulation.field(Component::hy, box).values);
  EXPECT_DOUBLE_EQ(frames.times.back(), simulation.time() - simulation.time_step() / 2);
  const Recording<float> series = simulation.result(probe);
  EXPECT_EQ(series.values.shape, Shape{2500});
  EXPECT_EQ(series.values.values[1499], frames.values.slice(2).values[6]);

  const Array<std::complex<float>> spectra = simulation.result(dft);
  EXPECT_EQ(spectra.shape, (Shape{150, 3, 4, 1}));
  double error = 0;
  double peak = 0;
  for (std::size_t f = 0; f < frequencies.size(); ++f) {
    std::complex<double> sum;
    for (std::size_t i = 0; i < series.times.size(); ++i) {
      sum += std::polar(simulation.time_step(), 2 * pi * frequencies[f] * series.times[i]) *
             double{series.values.values[i]};
    }
    error = std::max(error, std::abs(sum - std::complex<double>(spectra.values[f * 12 + 6])));
    peak = std::max(peak, std::abs(sum));
  }
  EXPECT_LT(error / peak, 1e-5);
}

TEST_F(Monitors, TakeSnapshotsFromAFirstStep) {
  const Grid grid({12, 10, 1}, Boundary::pec());
  Simulation simulation(device, grid);
  simulation.add_source({Component::ez, Box::at({5, 5, 0}), continuous_wave(0.1)});
  const RecordingId all = simulation.add_snapshots(Component::ez, grid.all(), 1);
  const RecordingId late = simulation.add_snapshots(Component::ez, grid.all(), 3, 11);
  simulation.run(19);
  const Recording<float> frames = simulation.result(late);
  ASSERT_EQ(frames.times.size(), 3U);
  for (std::size_t i = 0; i < 3; ++i) {
    EXPECT_EQ(frames.times[i], simulation.result(all).times[10 + 3 * i]);
    EXPECT_EQ(frames.values.slice(i).values,
              simulation.result(all).values.slice(10 + 3 * i).values);
  }
  EXPECT_TRUE(throws("invalid-argument", "due after step 19, and the next step is 20",
                     [&] { simulation.add_snapshots(Component::ez, grid.all(), 3, 19); }));
}

TEST_F(Monitors, TakeSnapshotsThatAreLargerThanTheStagingMemory) {
  const Grid grid({3, 700, 1600}, Boundary::pec());
  Simulation simulation(device, grid);
  simulation.add_source({Component::ex, Box::at({2, 699, 1598}), [](double) { return 1; }});
  const RecordingId snapshots = simulation.add_snapshots(Component::ex, grid.all(), 1);
  simulation.run(1);
  std::vector<float> expected(std::size_t{3} * 700 * 1600);
  expected.end()[-2] = -0.55F;
  EXPECT_EQ(peak_error(simulation.result(snapshots).values.values, expected), 0);
}

TEST_F(Monitors, FindTheEnergyOfAPulseAndStopWhenItHasLeft) {
  const LineScene line(1, 1000, 0.02);
  Simulation simulation(device, line.grid);
  simulation.draw({}, 2.25);
  simulation.add_plane_wave({line.plane(1), line.polarisation, gaussian_pulse(1, 1)});
  const EnergyId energy = simulation.add_energy(line.grid.all(), 100);
  EXPECT_EQ(simulation.run_until_decayed(1e-6, simulation.steps_in(15)), Stop::step_limit);
  // The integral of n E^2 over time.
  EXPECT_NEAR(simulation.energy(line.grid.all()) / (1.5 * std::sqrt(pi) / 2), 1, 0.01);
  EXPECT_EQ(simulation.run_until_decayed(1e-6, 1000000), Stop::decayed);
  EXPECT_NEAR(simulation.time(), 5 + 18.4 * 1.5 + 3.4, 1);
  const Recording<double> history = simulation.result(energy);
  EXPECT_DOUBLE_EQ(history.times[6], 700 * simulation.time_step());
  EXPECT_NEAR(history.values.values[6] / (1.5 * std::sqrt(pi) / 2), 1, 0.01);
}

TEST_F(Monitors, FindTheSamePowerThroughEveryBoxAroundADipole) {
  Grid grid({44, 40, 18}, Boundary::pml(8));
  grid.faces[1].high = Boundary::pmc();
  grid.faces[2] = Boundary::periodic();
  grid.spacing[0].resize(44, 1);
  for (int i = 18; i < 26; ++i) grid.spacing[0][i] = 0.7;
  Simulation simulation(device, grid);
  simulation.add_source({Component::ey, Box::at({22, 30, 9}), gaussian_pulse(0.03, 60)});
  const Box boxes[] = {{{19, 27, 6}, {26, 34, 12}},
                       {{12, 14, 0}, {30, 40, 18}},
                       {{18, 20, 3}, {33, 36, 18}},
                       {{26, 20, 2}, {33, 36, 14}}};
  for (const Box& box : boxes) simulation.add_flux(box, {0.03}, 4);
  simulation.run(1500);
  const double power = simulation.result(FluxId{0}).power()[0];
  EXPECT_GT(power, 0);
  EXPECT_NEAR(simulation.result(FluxId{1}).power()[0] / power, 1, 1e-3);
  EXPECT_NEAR(simulation.result(FluxId{2}).power()[0] / power, 1, 1e-3);
  EXPECT_NEAR(simulation.result(FluxId{3}).power()[0] / power, 0, 1e-3);
}

}  // namespace
}  // namespace fdtdk::test
