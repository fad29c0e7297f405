// Plane waves on layers, against Fresnel's and Airy's formulas.

#include <complex>
#include <cstdio>

#include "kernels/device_test.hpp"
#include "kernels/fdtd/exact_solutions.hpp"
#include "kernels/fdtd/line_scene.hpp"

namespace fdtdk::test {
namespace {

using namespace fdtd;

struct Spectra {
  std::vector<double> reflected, transmitted;
};

class Layers : public DeviceTest {
 protected:
  /// The source is at 1/5 of the length, and the monitors at 1/4 and 4/5.
  Spectra measure(const LineScene& line, const Object& layer, const Waveform& pulse,
                  const std::vector<double>& frequencies) {
    const double length = line.grid.size()[line.axis];
    const auto run = [&](const std::vector<Object>& objects) {
      Simulation simulation(device, line.grid);
      simulation.draw(objects);
      simulation.add_plane_wave({line.plane(length / 5), line.polarisation, pulse});
      const FluxId before = simulation.add_flux(line.plane(length / 4), frequencies);
      const FluxId after = simulation.add_flux(line.plane(4 * length / 5), frequencies);
      EXPECT_EQ(simulation.run_until_decayed(1e-11, 1000000), Stop::decayed);
      return std::pair(simulation.result(before), simulation.result(after));
    };
    const Flux incident = run({}).first;
    const auto [before, after] = run({layer});
    Spectra spectra = {(before - incident).power(), after.power()};
    const std::vector<double> power = incident.power();
    for (std::size_t i = 0; i < frequencies.size(); ++i) {
      spectra.reflected[i] /= -power[i];
      spectra.transmitted[i] /= power[i];
    }
    return spectra;
  }

  /// The largest error of R or T, for a slab whose faces lie between nodes.
  double slab_error(const Material& material, double thickness, int resolution, int axis = 0,
                    double offset = 0.3) {
    const LineScene line(axis, 6L * resolution, 1.0 / resolution);
    const std::vector<double> frequencies = evenly(0.6, 1.4, 41);
    const double front = 3 + offset / resolution;
    const Spectra spectra = measure(line, {line.layer(front, front + thickness), material},
                                    gaussian_pulse(1, 0.6), frequencies);
    double worst = 0;
    for (std::size_t i = 0; i < frequencies.size(); ++i) {
      const Complex n = std::sqrt(permittivity_of(material, frequencies[i]));
      const Complex r = (1.0 - n) / (1.0 + n);
      const Complex pass = std::exp(Complex(0, 2 * pi * frequencies[i] * thickness) * n);
      const Complex echoes = 1.0 - r * r * pass * pass;
      worst = std::max(
          {worst, std::abs(spectra.reflected[i] - std::norm(r * (1.0 - pass * pass) / echoes)),
           std::abs(spectra.transmitted[i] - std::norm((1.0 - r * r) * pass / echoes))});
    }
    return worst;
  }
};

TEST_F(Layers, ReflectAsFresnelSaysAlongEachAxis) {
  const std::pair<int, double> cases[] = {{20, 0.304234}, {40, 0.307551}};
  for (int axis = 0; axis < 3; ++axis) {
    for (const auto& [cells_a_wavelength, expected] : cases) {
      LineScene line(axis, 600);
      line.grid.time_step = 0.5;
      const double period = 3.5 * cells_a_wavelength;
      const Spectra spectra = measure(line, {line.layer(300, 900), 3.5 * 3.5},
                                      gaussian_pulse(1 / period, period), {1 / period});
      const double sum = spectra.reflected[0] + spectra.transmitted[0];
      std::printf("Fresnel, %d cells: R = %.6f, R + T - 1 = %.1e\n", cells_a_wavelength,
                  spectra.reflected[0], sum - 1);
      EXPECT_NEAR(spectra.reflected[0], expected, 5e-4);
      EXPECT_NEAR(sum, 1, 1e-3);
    }
  }
}

TEST_F(Layers, OfALorentzMediumConvergeToTheirReflectanceAtSecondOrder) {
  const Material medium(2, 0, {Pole::lorentz(0.8, 1, 0.15), Pole::lorentz(0.5, 2.5, 0.3)});
  const double coarse = slab_error(medium, 0.4, 80);
  const double fine = slab_error(medium, 0.4, 160);
  std::printf("Lorentz slab: off by %.1e and %.1e, a ratio of %.2f\n", coarse, fine, coarse / fine);
  EXPECT_LT(fine, 1e-3);
  EXPECT_NEAR(coarse / fine, 4, 0.3);
  for (const int axis : {1, 2}) EXPECT_NEAR(slab_error(medium, 0.4, 80, axis), coarse, 1e-5);
}

TEST_F(Layers, OfADrudeMetalOrAConductorMatchToo) {
  const double metal = slab_error({1, 0, {Pole::drude(2.5, 0.2)}}, 0.1, 160);
  const double conductor = slab_error({2.25, 8}, 0.3, 160);
  const double both = slab_error({2.25, 3, {Pole::drude(1.2, 0.3)}}, 0.3, 160);
  std::printf("Drude slab: off by %.1e. Conducting: %.1e. Both: %.1e\n", metal, conductor, both);
  EXPECT_LT(std::max({metal, conductor, both}), 1e-3);
}

TEST_F(Layers, OnCellsThatAreFineOnlyAroundThemKeepTheirAccuracy) {
  const std::vector<double> frequencies = evenly(0.6, 1.4, 9);
  const auto reflectance = [&](const LineScene& line) {
    const double middle = line.grid.centre()[line.axis];
    return measure(line, {line.layer(middle - 0.05, middle + 0.05), 12}, gaussian_pulse(1, 0.6),
                   frequencies)
        .reflected;
  };
  for (int axis = 0; axis < 3; ++axis) {
    LineScene graded(axis, 300);
    graded.grid.spacing[axis].clear();
    for (int i = 0; i < 300; ++i)
      graded.grid.spacing[axis].push_back(0.025 -
                                          0.0225 * std::exp(-std::pow((i - 149.5) / 60, 4)));
    const std::vector<double> found = reflectance(graded);
    const std::vector<double> expected = reflectance(LineScene(axis, 2000, 0.0025));
    for (std::size_t i = 0; i < found.size(); ++i) EXPECT_NEAR(found[i], expected[i], 3e-3);
  }
}

}  // namespace
}  // namespace fdtdk::test
