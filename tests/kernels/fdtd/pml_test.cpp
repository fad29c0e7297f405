// What a face reflects is what a run differs by from one in a domain too large to reflect in time.

#include <cstdio>

#include "kernels/device_test.hpp"
#include "kernels/fdtd/analysis.hpp"
#include "kernels/fdtd/random_scene.hpp"

namespace fdtdk::test {
namespace {

using namespace fdtd;

class Absorption : public DeviceTest {
 protected:
  // The other axes are long enough that the grid lies in memory as it is given.
  std::vector<float> plane_wave(int axis, bool to_high_face, int margin, Boundary face,
                                Precision precision) {
    constexpr int behind = 300;
    const int length = behind + 20 + margin + face.cells;
    const auto mirrored = [&](int position) { return to_high_face ? position : length - position; };
    Grid grid({14, 2, 30}, Boundary::periodic());
    grid.cells[axis] = length;
    grid.faces[axis] = Boundary::pec();
    grid.precision = precision;
    (to_high_face ? grid.faces[axis].high : grid.faces[axis].low) = face;
    Simulation simulation(device, grid);
    const Component component = electric[(axis + 1) % 3];
    simulation.add_source({component, grid.plane(static_cast<Axis>(axis), mirrored(behind)).region,
                           gaussian_pulse(1.0 / 40, 20)});
    Index at;
    at[axis] = mirrored(behind + 20);
    const auto probe = simulation.add_probe(component, at);
    simulation.run(700);
    return simulation.result(probe).values.values;
  }

  double normal_reflection(int axis, bool to_high_face, Boundary face,
                           Precision precision = Precision::fp32) {
    return decibels(peak_error(plane_wave(axis, to_high_face, 10, face, precision),
                               plane_wave(axis, to_high_face, 200, Boundary::pec(), precision)));
  }

  // The probe is two cells from the PML along every axis.
  std::vector<float> dipole(std::int64_t margin, int direction) {
    const std::int64_t centre = 22 + margin;
    const std::int64_t at = centre + 10L * direction;
    Simulation simulation(device, Grid({2 * centre, 2 * centre, 2 * centre}, Boundary::pml(10)));
    simulation.add_source(
        {Component::ez, Box::at({centre, centre, centre}), gaussian_pulse(1.0 / 20, 10)});
    const auto probe = simulation.add_probe(Component::ez, {at, at, at});
    simulation.run(280);
    return simulation.result(probe).values.values;
  }
};

TEST_F(Absorption, OfAPmlIsPast80DecibelsOnEveryFace) {
  for (int axis = 0; axis < 3; ++axis) {
    for (const bool high : {false, true}) {
      const double reflection = normal_reflection(axis, high, Boundary::pml(10));
      std::printf("PML on the %s face of axis %d: %.1f dB\n", high ? "high" : "low", axis,
                  reflection);
      EXPECT_LT(reflection, -80);
    }
  }
}

TEST_F(Absorption, OfAConductorIsNone) {
  EXPECT_NEAR(normal_reflection(0, true, Boundary::pec()), 0, 1);
}

TEST_F(Absorption, WithAlphaGivesUpSomeOfTheLowFrequencies) {
  const double reflection = normal_reflection(0, true, Boundary::pml(10, 0.05));
  EXPECT_LT(reflection, -50);
  EXPECT_GT(reflection, -80);
}

TEST_F(Absorption, InFp16ReachesTheFloorOfItsRounding) {
  const double reflection = normal_reflection(0, true, Boundary::pml(10), Precision::fp16);
  std::printf("PML in fp16: %.1f dB\n", reflection);
  EXPECT_LT(reflection, -45);
}

TEST_F(Absorption, OfAGradedLossIsPast70DecibelsOnEveryFace) {
  for (int axis = 0; axis < 3; ++axis) {
    for (const bool high : {false, true}) {
      const double reflection = normal_reflection(axis, high, Boundary::absorber(50));
      std::printf("absorber on the %s face of axis %d: %.1f dB\n", high ? "high" : "low", axis,
                  reflection);
      EXPECT_LT(reflection, -70);
    }
  }
}

TEST_F(Absorption, OfADipoleNearACornerIsPast60Decibels) {
  for (const int direction : {-1, 1}) {
    const double reflection = decibels(peak_error(dipole(0, direction), dipole(64, direction)));
    std::printf("PML corner %+d: %.1f dB\n", direction, reflection);
    EXPECT_LT(reflection, -60);
  }
}

}  // namespace
}  // namespace fdtdk::test
