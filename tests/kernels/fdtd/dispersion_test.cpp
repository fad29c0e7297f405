// Real materials on default settings. Lengths are in micrometres.

#include <cstdio>

#include "kernels/device_test.hpp"
#include "kernels/fdtd/exact_solutions.hpp"
#include "kernels/fdtd/line_scene.hpp"
#include "kernels/fdtd/methods.hpp"
#include "kernels/random.hpp"

namespace fdtdk::test {
namespace {

using namespace fdtd;

/// Sellmeier's terms, as pairs of a strength and a wavelength.
Material sellmeier(const std::vector<std::pair<double, double>>& terms) {
  Material material;
  for (const auto& [strength, wavelength] : terms)
    material.poles.push_back(Pole::lorentz(strength, 1 / wavelength, 0));
  return material;
}
Material sellmeier_silicon() {
  return sellmeier({{10.6684293, 0.301516485}, {0.0030434748, 1.13475115}, {1.54133408, 1104}});
}
Material silica() {
  return sellmeier({{0.6961663, 0.0684043}, {0.4079426, 0.1162414}, {0.8974794, 9.896161}});
}
Material nitride() {
  return sellmeier({{3.0249, 0.1353406}, {40314, 1239.842}});
}

class Dispersion : public DeviceTest {
 protected:
  /// A standing wave in a ring of 20 nm cells, near 1550 nm. It returns the wave number too.
  std::pair<Resonance, double> ring(const Material& material, int axis, double cell = 0.02) {
    const double index = std::sqrt(permittivity_of(material, 1 / 1.55)).real();
    const std::int64_t cells = std::llround(1.55 / index / cell);
    const LineScene line(axis, cells, cell, Boundary::periodic());
    Simulation simulation(device, line.grid);
    simulation.draw({}, material);
    std::vector<float> profile(cells);
    for (std::int64_t i = 0; i < cells; ++i)
      profile[i] = static_cast<float>(
          std::cos(2 * pi * static_cast<double>(i) / static_cast<double>(cells)));
    simulation.add_source(
        {line.polarisation, line.grid.all(), gaussian_pulse(1 / 1.55, 4), profile});
    simulation.run(simulation.steps_in(40));
    const std::int64_t stride = simulation.steps_in(0.4);
    const RecordingId probe = simulation.add_probe(line.polarisation, {}, stride);
    simulation.run(60 * stride);
    return {fit_resonance(simulation.result(probe).values.values, 0,
                          static_cast<double>(stride) * simulation.time_step()),
            2 * pi / (static_cast<double>(cells) * cell)};
  }

  double index_error(const Material& material, int axis, double cell) {
    const auto [found, wave_number] = ring(material, axis, cell);
    return wave_number / (2 * pi * found.frequency) /
               std::sqrt(permittivity_of(material, found.frequency)).real() -
           1;
  }
};

TEST_F(Dispersion, OfSellmeierMediaGivesTheirIndexAtSecondOrder) {
  const std::pair<const char*, Material> media[] = {
      {"silicon", sellmeier_silicon()}, {"silica", silica()}, {"nitride", nitride()}};
  for (int axis = 0; axis < 3; ++axis) {
    const double coarse = index_error(media[axis].second, axis, 0.02);
    const double fine = index_error(media[axis].second, axis, 0.01);
    std::printf("%s: index off by %.3f%% and %.3f%%\n", media[axis].first, 100 * coarse,
                100 * fine);
    EXPECT_LT(std::abs(coarse), 0.004);
    EXPECT_NEAR(coarse / fine, 4, 0.5);
  }
}

TEST_F(Dispersion, KeepsTheLossOfAPoleBeyondTheRateOfTheSteps) {
  for (const Pole& pole : {Pole::lorentz(2, 20, 3), Pole::lorentz(2, 1e4, 1e6)}) {
    const Material material(1, 0, {pole});
    const Resonance found = ring(material, 0).first;
    const Complex permittivity = permittivity_of(material, found.frequency);
    EXPECT_NEAR(found.quality * permittivity.imag() / permittivity.real(), 1, 0.02)
        << pole.frequency;
  }
}

// A closed box keeps any growing wave, and a kick of noise starts them all.
TEST_F(Dispersion, OfAnyPassiveMaterialIsStableAtTheDefaultStep) {
  const Material media[] = {sellmeier_silicon(),
                            silica(),
                            nitride(),
                            {1, 0, {Pole::drude(12, 0)}},
                            {1, 0, {Pole::drude(3000, 500)}},
                            {1, 2, {Pole::lorentz(50, 5000, 0), Pole::lorentz(3, 28.9, 0)}},
                            {0.13, 0, {Pole::drude(11, 0.1), Pole::lorentz(2, 1.3, 0.4)}}};
  int number = 0;
  for (const Material& material : media) {
    for (const Method method : {Method::plain, Method::blocked}) {
      if (method == Method::blocked && !can_block(device)) continue;
      Grid grid({6, 6, 6}, Boundary::periodic(), 0.02);
      grid.method = method;
      grid.precision = static_cast<Precision>(number++ / 2 % 2);
      Simulation simulation(device, grid);
      Random random(5);
      simulation.add_source({Component::hz,
                             grid.all(),
                             {[](double) { return 1; }, 1e-3},
                             random.values(grid.all(), -1, 1)});
      simulation.draw({{Sphere{grid.centre(), 0.03}, 1}}, material);
      simulation.run(1);
      const double first = simulation.energy(grid.all());
      simulation.run(1500);
      EXPECT_LT(simulation.energy(grid.all()), 20 * first) << number;
      EXPECT_FLOAT_EQ(simulation.permittivity(Component::ex, Box::at({})).values[0],
                      static_cast<float>(material.permittivity.x));
    }
  }
}

TEST_F(Dispersion, ShortensADefaultStepOnlyForAPermittivityBelowThatOfVacuum) {
  const LineScene line(0, 300, 0.02);
  Simulation simulation(device, line.grid);
  const double usual = simulation.time_step();
  simulation.add_plane_wave({line.plane(1), line.polarisation, gaussian_pulse(1, 1)});
  const RecordingId probe = simulation.add_probe(line.polarisation, line.grid.cell_at({5}));
  simulation.draw({}, sellmeier_silicon());
  EXPECT_EQ(simulation.time_step(), usual);
  simulation.draw({}, 4);
  simulation.set_permittivity(line.polarisation, std::vector<float>(300, 0.25));
  EXPECT_DOUBLE_EQ(simulation.time_step(), usual / 2);
  EXPECT_FLOAT_EQ(simulation.permittivity(Component::ez, Box::at({9})).values[0], 4);
  EXPECT_EQ(simulation.run_until_decayed(1e-8, 2000), Stop::decayed);
  const Recording<float> seen = simulation.result(probe);
  for (std::size_t i = 0; i < seen.times.size(); ++i)
    ASSERT_NEAR(seen.values.values[i], gaussian_pulse(1, 1)(seen.times[i] - 2).real(), 5e-3);
  EXPECT_TRUE(throws("invalid-argument", "give the materials before the first step",
                     [&] { simulation.draw({}, 0.1); }));
}

TEST_F(Dispersion, AveragesADielectricOfPolesAsWellAsAConstantOne) {
  const double f = 1 / 1.55;
  const auto transmission = [&](const Material& core, const Material& cladding,
                                const decltype(Object::shape)& shape) {
    Grid grid({70, 20, 1}, Boundary::pml(10), 0.04);
    grid.faces[1] = Boundary::periodic();
    const auto power = [&](const std::vector<Object>& objects) {
      Simulation simulation(device, grid);
      simulation.draw(objects, cladding);
      simulation.add_plane_wave({grid.plane(Axis::x, 0.6), Component::ey, gaussian_pulse(f, 4)});
      const FluxId flux = simulation.add_flux(grid.plane(Axis::x, 2.2), {f});
      simulation.run_until_decayed(1e-7, 8000);
      return simulation.result(flux).power()[0];
    };
    return power({{shape, core}}) / power({});
  };
  const decltype(Object::shape) shapes[] = {Cylinder{{1.41, 0.407}, 0.213},
                                            Block{{1.41, 0.41}, {0.47, 0.23}}};
  for (const auto& shape : shapes) {
    const double by_poles = transmission(sellmeier_silicon(), silica(), shape);
    const double constant = transmission(permittivity_of(sellmeier_silicon(), f).real(),
                                         permittivity_of(silica(), f).real(), shape);
    std::printf("grating of poles: T = %.5f, of constants %.5f\n", by_poles, constant);
    EXPECT_NEAR(by_poles, constant, 1e-3);
  }
}

TEST_F(Dispersion, KeepsALossOfATenthOfADecibelACentimetre) {
  constexpr double index = 3.48;
  constexpr int cells = 44;
  for (const Method method : {Method::plain, Method::blocked}) {
    if (method == Method::blocked && !can_block(device)) continue;
    for (const double db_per_cm : {0.1, 1.0}) {
      const double conductivity = index * db_per_cm * 1e-4 * std::log(10) / 10;
      Grid grid({cells, 1, 1}, Boundary::periodic(), 0.02);
      grid.time_step = 0.011;
      grid.method = method;
      Simulation simulation(device, grid);
      simulation.draw({}, {index * index, conductivity});
      std::vector<float> profile(cells);
      for (int i = 0; i < cells; ++i) profile[i] = static_cast<float>(std::cos(4 * pi * i / cells));
      simulation.add_source(
          {Component::ez, grid.all(), gaussian_pulse(2 / (cells * 0.02 * index), 3), profile});
      const auto power_after = [&](std::int64_t steps) {
        simulation.run(steps);
        const RecordingId probe = simulation.add_probe(Component::ez, {});
        simulation.run(4000);
        const std::vector<float> values = simulation.result(probe).values.values;
        double sum = 0;
        for (int i = 0; i < 4000; ++i)
          sum += std::pow(std::pow(std::sin(pi * i / 4000), 2) * values[i], 2);
        return sum;
      };
      const double before = power_after(4000);
      const double rate = std::log(before / power_after(40000)) / (44000 * 0.011);
      std::printf("%g dB/cm acts as %.4f dB/cm\n", db_per_cm,
                  db_per_cm * rate * index * index / conductivity);
      EXPECT_NEAR(rate * index * index / conductivity, 1, 0.03);
    }
  }
}

TEST_F(Dispersion, IsKnownToAOneWaySource) {
  const Waveform pulse = gaussian_pulse(1 / 1.55, 2);
  const Waveform real_pulse([=](double time) { return pulse(time).real(); }, pulse.end());
  const std::pair<Material, Waveform> cases[] = {{sellmeier_silicon(), pulse},
                                                 {silica(), real_pulse},
                                                 {{1, 0, {Pole::drude(0.3, 0)}}, real_pulse},
                                                 {{2, 2}, pulse}};
  int axis = 0;
  for (const auto& [material, waveform] : cases) {
    const LineScene line(axis++ % 3, 200, 0.02);
    Simulation simulation(device, line.grid);
    simulation.add_plane_wave({line.plane(2), line.polarisation, waveform});
    simulation.draw({}, material);
    const FluxId ahead = simulation.add_flux(line.plane(2.2), {1 / 1.55});
    const FluxId behind = simulation.add_flux(line.plane(1.8), {1 / 1.55});
    simulation.run_until_decayed(1e-8, 6000);
    const double leak = 10 * std::log10(std::abs(simulation.result(behind).power()[0] /
                                                 simulation.result(ahead).power()[0]));
    std::printf("a plane wave leaks %.1f dB\n", leak);
    EXPECT_LT(leak, -40) << axis;
  }
}

// The band is what the source's index is worked out for, and what is refused here.
TEST_F(Dispersion, OfAPulseAfterMillionsOfStepsIsKnownToo) {
  const LineScene line(0, 200, 0.02);
  const Waveform pulse = gaussian_pulse(24, 2);
  const double delay = 3e6 * Simulation(device, line.grid).time_step();
  EXPECT_TRUE(throws("invalid-argument", "reaches the frequency 24", [&] {
    Simulation simulation(device, line.grid);
    simulation.add_plane_wave(
        {line.plane(2),
         line.polarisation,
         {[=](double time) { return pulse(time - delay); }, delay + pulse.end()}});
    simulation.run(1);
  }));
}

}  // namespace
}  // namespace fdtdk::test
