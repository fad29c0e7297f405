// A transform of many thousands of samples must lose none of them to rounding.

#include <cmath>
#include <complex>
#include <fdtdk/buffer.hpp>
#include <fdtdk/fdtd.hpp>

#include "kernels/device_test.hpp"
#include "support/scratch_folder.hpp"

namespace fdtdk::test {
namespace {

using namespace fdtd;

class LongSums : public DeviceTest {
 protected:
  static constexpr double dt = 0.5;
  const double pi = std::acos(-1.0);
  /// That of the lowest mode between two walls, on this grid.
  const double resonance = std::asin(dt * std::sin(pi / 80)) / (pi * dt);

  /// Its field falls to 1/e in 12,000 steps.
  Simulation cavity() const {
    Grid grid({40, 1, 1}, Boundary::periodic());
    grid.faces[0] = Boundary::pec();
    grid.time_step = dt;
    Simulation simulation(device, grid);
    simulation.draw({}, Material(1, 2 / (12000 * dt)));
    simulation.add_dft(Component::ez, Box::at({20, 0, 0}), {resonance});
    simulation.add_dft(Component::ez, Box::at({20, 0, 0}), {resonance}, 1);
    simulation.add_probe(Component::ez, {20, 0, 0});
    excite(simulation);
    return simulation;
  }

  void excite(Simulation& simulation) const {
    simulation.add_source({Component::ez, Box::at({17, 0, 0}), gaussian_pulse(resonance, 200)});
  }

  static std::vector<std::complex<float>> transforms_of(const Simulation& simulation) {
    return {simulation.result(DftId{0}).values[0], simulation.result(DftId{1}).values[0]};
  }
};

TEST_F(LongSums, HoldTheWholeRingDownOfAResonance) {
  Simulation simulation = cavity();
  simulation.run(200000);
  const Recording<float> probe = simulation.result(RecordingId{0});
  std::complex<double> exact = 0;
  for (std::size_t i = 0; i < probe.times.size(); ++i)
    exact += std::polar(dt, 2 * pi * resonance * probe.times[i]) * double{probe.values.values[i]};
  const std::vector<std::complex<float>> transforms = transforms_of(simulation);
  Buffer<std::complex<float>> copied(device, 1);
  for (std::size_t i = 0; i < transforms.size(); ++i) {
    EXPECT_LT(std::abs(std::complex<double>(transforms[i]) / exact - 1.0), 2e-6) << i;
    simulation.copy_result(DftId{i}, copied.view());
    EXPECT_EQ(copied.download()[0], transforms[i]);
  }
}

TEST_F(LongSums, GiveTheSameBitsAfterACheckpointOrAReset) {
  const ScratchFolder folder;
  Simulation whole = cavity();
  whole.run(101);
  whole.save_checkpoint(folder / "early");
  whole.run(4400);
  whole.save_checkpoint(folder / "late");
  whole.run(4500);
  const std::vector<std::complex<float>> expected = transforms_of(whole);

  Simulation resumed = cavity();
  for (const char* name : {"late", "early"}) {
    resumed.load_checkpoint(folder / name);
    resumed.run(9001 - resumed.steps_done());
    EXPECT_EQ(transforms_of(resumed), expected) << name;
  }
  whole.reset();
  excite(whole);
  whole.run(9001);
  EXPECT_EQ(transforms_of(whole), expected);
}

}  // namespace
}  // namespace fdtdk::test
