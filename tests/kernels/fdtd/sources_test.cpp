#include <cstdio>

#include "kernels/device_test.hpp"
#include "kernels/fdtd/analysis.hpp"
#include "kernels/fdtd/line_scene.hpp"

namespace fdtdk::test {
namespace {

using namespace fdtd;

using Sources = DeviceTest;

TEST_F(Sources, FollowAmpereAndFaradayInTheirFirstSteps) {
  Grid grid({9, 8, 7}, Boundary::pec());
  grid.time_step = 0.5;
  Simulation simulation(device, grid);
  simulation.draw({}, 2);
  simulation.add_source(
      {Component::ez, Box::at({4, 3, 2}), [](double time) { return 16 * time; }, {3}});
  simulation.add_source({Component::hz, Box::at({7, 6, 5}), [](double time) { return 4 * time; }});
  const auto at = [&](Component component, Index cell) {
    return simulation.field(component, Box::at(cell)).values.at(0);
  };

  simulation.run(1);  // J is 12 at time 1/4
  EXPECT_EQ(at(Component::ez, {4, 3, 2}), -3);
  EXPECT_EQ(simulation.field(Component::ez).values.at((4 * 8 + 3) * 7 + 2), -3);
  simulation.run(1);  // H circles the current, by the right hand. M is 2 at time 1/2.
  EXPECT_EQ(at(Component::hy, {4, 3, 2}), 1.5);
  EXPECT_EQ(at(Component::hy, {3, 3, 2}), -1.5);
  EXPECT_EQ(at(Component::hx, {4, 3, 2}), -1.5);
  EXPECT_EQ(at(Component::hz, {7, 6, 5}), -1);
  EXPECT_EQ(simulation.time(), 1);
}

TEST_F(Sources, LaunchAPlaneWaveOfAmplitudeOneToTheChosenSideOnly) {
  for (int number = 0; number < 18; ++number) {
    LineScene line(number % 3, 400, 0.01);
    line.polarisation = electric[(line.axis + 1 + number / 3 % 2) % 3];
    const auto direction = static_cast<Direction>(number / 6);
    const Waveform pulse = gaussian_pulse(1, 1);
    Simulation simulation(device, line.grid);
    simulation.add_plane_wave({line.plane(2), line.polarisation, pulse, direction});
    simulation.draw({}, 2.25);  // The source follows.
    const RecordingId probes[] = {
        simulation.add_probe(line.polarisation, line.grid.cell_at(line.point(2.2))),
        simulation.add_probe(line.polarisation, line.grid.cell_at(line.point(1.8)))};
    simulation.run(simulation.steps_in(11));
    for (const int side : {0, 1}) {
      const bool is_lit = direction == Direction::both || static_cast<int>(direction) == side;
      const Recording<float> seen = simulation.result(probes[side]);
      double error = 0;
      for (std::size_t i = 0; i < seen.times.size(); ++i) {
        error = std::max(error, std::abs(seen.values.values[i] -
                                         (is_lit ? pulse(seen.times[i] - 0.3).real() : 0)));
      }
      EXPECT_LT(error, is_lit ? 3e-3 : 1e-4) << number << " " << side;
    }
  }
}

TEST_F(Sources, LaunchAPlaneWaveEvenlyBetweenElectricAndMagneticWalls) {
  Grid grid({80, 3, 2});
  grid.faces[1] = Boundary::pmc();
  grid.faces[2] = Boundary::pec();
  Simulation simulation(device, grid);
  simulation.add_plane_wave({grid.plane(Axis::x, 20), Component::ez, continuous_wave(0.05)});
  simulation.run(200);
  const std::vector<float> across =
      simulation.field(Component::ez, grid.plane(Axis::x, 50).region).values;
  EXPECT_LT(peak_error(across, std::vector<float>(6, across[0])), 1e-5);
}

TEST_F(Sources, FocusABeamToItsWaistIn3D) {
  constexpr double waist = 1.5;
  const Grid grid({70, 92, 92}, Boundary::pml(8), 0.1);
  Simulation simulation(device, grid);
  const Point focus = {5, 4.6, 4.65};
  simulation.add_beam(
      {grid.plane(Axis::x, 1.5), focus, waist, {1, 0, 0}, {0, 0, 1}, 0.8, continuous_wave(0.8)});
  simulation.run(simulation.steps_in(12.5));
  const DftId spot = simulation.add_dft(Component::ez, grid.box({5, 4.6, 4.6}, {5, 7, 4.6}), {0.8});
  const FluxId ahead = simulation.add_flux(grid.plane(Axis::x, 3), {0.8});
  const FluxId behind = simulation.add_flux(grid.plane(Axis::x, 1), {0.8});
  const double start = simulation.time();
  simulation.run(simulation.steps_in(5));
  const double half_span = (simulation.time() - start) / 2;
  const std::vector<float> amplitudes = magnitude(simulation.result(spot)).values;
  EXPECT_NEAR(amplitudes[0] / half_span, 1, 0.03);
  EXPECT_NEAR(amplitudes[15] / amplitudes[0], std::exp(-1), 0.02);
  const double power = simulation.result(ahead).power()[0];
  EXPECT_NEAR(power / (half_span * half_span) / (pi * waist * waist / 2), 1, 0.04);
  EXPECT_LT(std::abs(simulation.result(behind).power()[0]) / power, 1e-3);
}

TEST_F(Sources, WithPhasesRefuseTheOtherConventionOfPhasors) {
  const Grid grid({80, 80, 1}, Boundary::pml(10), 0.05);
  const Waveform pulse = gaussian_pulse(0.8, 2);
  const Waveform conjugate([=](double time) { return std::conj(pulse(time)); }, pulse.end());
  const Plane plane = grid.plane(Axis::x, 1);
  Simulation simulation(device, grid);
  EXPECT_TRUE(throws("invalid-argument", "turns as exp(+i omega t)", [&] {
    simulation.add_beam({plane, {2, 2}, 1, {1, 0.4}, {0, 0, 1}, 0.8, conjugate});
  }));
  // Without phases only the real part counts, which is the same.
  Simulation usual(device, grid);
  Simulation lossy(device, grid);
  lossy.draw({}, Material(2, 0.01));
  EXPECT_NO_THROW(lossy.add_plane_wave({plane, Component::ez, conjugate}));
  simulation.add_plane_wave({plane, Component::ez, conjugate});
  usual.add_plane_wave({plane, Component::ez, pulse});
  simulation.run(200), usual.run(200);
  EXPECT_EQ(simulation.field(Component::ez, grid.all()).values,
            usual.field(Component::ez, grid.all()).values);
}

TEST_F(Sources, AimATiltedBeamAtItsFocusInBothPolarisations) {
  const Grid grid({280, 200, 1}, Boundary::pml(10), 0.05);
  for (const Point& polarisation : {Point{0, 0, 1}, Point{1, 0, 0}}) {
    Simulation simulation(device, grid);
    simulation.draw({}, 1.44);
    simulation.add_beam({grid.plane(Axis::y, 8),
                         {8, 3},
                         1.5,
                         {0.4, -1},
                         polarisation,
                         0.8,
                         gaussian_pulse(0.8, 2)});
    const Component seen = polarisation.z == 1 ? Component::ez : Component::hz;
    const DftId row = simulation.add_dft(seen, grid.plane(Axis::y, 3).region, {0.8}, 4);
    const FluxId below = simulation.add_flux(grid.plane(Axis::y, 7), {0.8}, 4);
    const FluxId above = simulation.add_flux(grid.plane(Axis::y, 9), {0.8}, 4);
    EXPECT_EQ(simulation.run_until_decayed(1e-6, 5000), Stop::decayed);
    const std::vector<float> amplitudes = magnitude(simulation.result(row)).values;
    EXPECT_NEAR(0.05 * static_cast<double>(std::max_element(amplitudes.begin(), amplitudes.end()) -
                                           amplitudes.begin()),
                8, 0.11);
    EXPECT_LT(std::abs(simulation.result(above).power()[0]),
              -1e-3 * simulation.result(below).power()[0]);
  }
}

TEST_F(Sources, LaunchAGivenModeOneWayAndWithoutLoss) {
  // The even TE mode of a slab of index 2 and width 0.5, at frequency 1.
  double low = 0;
  double high = 2 * pi;
  const auto outside = [](double inside) { return std::sqrt(3 * 4 * pi * pi - inside * inside); };
  while (high - low > 1e-12) {
    const double middle = (low + high) / 2;
    (middle * std::tan(middle / 4) > outside(middle) ? high : low) = middle;
  }
  const double index = std::sqrt(4 - low * low / (4 * pi * pi));

  const Grid grid({200, 160, 1}, Boundary::pml(12), 0.025);
  PlaneSource source = {grid.plane(Axis::x, 1.5), {}, gaussian_pulse(1, 3)};
  for (std::int64_t y = 0; y < 160; ++y) {
    const double away = std::abs(grid.position(Component::ez, {0, y, 0}).y - 2);
    const double e = away < 0.25 ? std::cos(low * away)
                                 : std::cos(low / 4) * std::exp(-outside(low) * (away - 0.25));
    source.fields[Component::ez].emplace_back(e);
    source.fields[Component::hy].emplace_back(-index * e);
  }
  Simulation simulation(device, grid);
  simulation.draw({{Block{grid.centre(), {unbounded, 0.5}}, 4}});
  simulation.add_plane_source(source);
  const FluxId behind = simulation.add_flux(grid.plane(Axis::x, 1), {1}, 4);
  const FluxId near = simulation.add_flux(grid.plane(Axis::x, 1.6), {1}, 4);
  const FluxId far = simulation.add_flux({Axis::x, grid.box({4.5, 1.2}, {4.5, 2.8})}, {1}, 4);
  EXPECT_EQ(simulation.run_until_decayed(1e-8, 10000), Stop::decayed);
  const double launched = simulation.result(near).power()[0];
  EXPECT_LT(std::abs(simulation.result(behind).power()[0]) / launched, 1e-4);
  EXPECT_NEAR(simulation.result(far).power()[0] / launched, 1, 1e-3);
}

// The grid's own TM mode of a 220 nm silicon slab, whose H over E is far from its index.
TEST_F(Sources, WorkOutTheIndexOfAGivenMode) {
  constexpr double cell = 0.04;
  constexpr double k = 2 * pi / 1.55;
  constexpr int rows = 60;
  const Grid grid({60, rows, 1}, Boundary::pml(10), cell);
  const auto leak = [&](bool gives_index) {
    Simulation simulation(device, grid);
    simulation.draw({{Block{grid.centre(), {unbounded, 0.22}}, 3.476 * 3.476}}, 1.444 * 1.444);
    PlaneSource mode = {grid.plane(Axis::x, 1), {}, gaussian_pulse(1 / 1.55, 2)};
    const std::vector<float> ex = simulation.permittivity(Component::ex, mode.plane.region).values;
    const std::vector<float> ey = simulation.permittivity(Component::ey, mode.plane.region).values;
    constexpr double shift = 15 / (cell * cell);
    std::vector<double> h(rows, 1);
    std::vector<double> next(rows);
    for (int pass = 0; pass < 8000; ++pass) {  // a power iteration
      for (int j = 0; j < rows; ++j) {
        const double up = j + 1 < rows ? (h[j + 1] - h[j]) / ex[j + 1] : 0;
        const double down = j > 0 ? (h[j] - h[j - 1]) / ex[j] : 0;
        next[j] = ey[j] * (k * k * h[j] + (up - down) / (cell * cell)) + shift * h[j];
      }
      for (int j = 0; j < rows; ++j) h[j] = next[j] / next[rows / 2];
    }
    const double index = std::sqrt(next[rows / 2] - shift) / k;
    for (int j = 0; j < rows; ++j) {
      mode.fields[Component::hz].emplace_back(h[j]);
      mode.fields[Component::ey].emplace_back(index * h[j] / ey[j]);
    }
    if (gives_index) mode.index = index;
    simulation.add_plane_source(mode);
    const FluxId ahead = simulation.add_flux(grid.plane(Axis::x, 1.6), {1 / 1.55});
    const FluxId behind = simulation.add_flux(grid.plane(Axis::x, 0.6), {1 / 1.55});
    EXPECT_EQ(simulation.run_until_decayed(1e-9, 10000), Stop::decayed);
    return 10 * std::log10(std::abs(simulation.result(behind).power()[0] /
                                    simulation.result(ahead).power()[0]));
  };
  const double by_default = leak(false);
  const double given = leak(true);
  std::printf("a slab's mode leaks %.1f dB, and %.1f dB with its index given\n", by_default, given);
  EXPECT_LT(by_default, std::min(given + 1, -45.0));
}

// The recipe of docs/fdtdz.md, against fdtdz's update along a periodic z, with Ex and Hy alone.
TEST_F(Sources, ReproduceFdtdzByTheRecipe) {
  constexpr int cells = 24;
  constexpr int at = 9;
  constexpr double dt = 0.5;
  constexpr double rate = 0.05;
  constexpr double field = 0.7;
  std::vector<float> epsilon(cells);
  for (int z = 0; z < cells; ++z) epsilon[z] = 2 + 0.125F * static_cast<float>(z % 5);
  std::vector<double> waveform(40);
  for (std::size_t n = 0; n < waveform.size(); ++n)
    waveform[n] = std::sin(0.3 * static_cast<double>(n) + 1);

  std::vector<double> e(cells);
  std::vector<double> h(cells);
  std::vector<float> expected;
  for (std::size_t n = 0; n < waveform.size(); ++n) {
    for (int z = 0; z < cells; ++z) {
      const double curl = h[(z + cells - 1) % cells] - h[z];
      e[z] = (e[z] * (1 / dt - rate / 2) + curl / epsilon[z]) / (1 / dt + rate / 2);
    }
    e[at] += waveform[n] * field;
    if (n >= 17 && (n - 17) % 5 == 0) expected.insert(expected.end(), e.begin(), e.end());
    for (int z = 0; z < cells; ++z) h[z] -= dt * (e[(z + 1) % cells] - e[z]);
  }

  Grid grid({1, 1, cells}, Boundary::periodic());
  grid.time_step = dt;
  Simulation simulation(device, grid);
  simulation.set_permittivity(Component::ex, epsilon);
  std::vector<float> conductivity = epsilon;
  for (float& value : conductivity) value *= static_cast<float>(rate);
  simulation.set_conductivity(Component::ex, conductivity);
  const Waveform held([=](double time) { return waveform[static_cast<std::size_t>(time / dt)]; },
                      (static_cast<double>(waveform.size()) - 0.25) * dt);
  const auto current = static_cast<float>(-epsilon[at] * (1 / dt + rate / 2) * field);
  simulation.add_source({Component::ex, Box::at({0, 0, at}), held, {current}});
  simulation.add_source({Component::ey, Box::at({0, 0, at}), held, {0}});
  const RecordingId snapshots = simulation.add_snapshots(Component::ex, grid.all(), 5, 17 + 1);
  simulation.run(40);
  EXPECT_LT(peak_error(simulation.result(snapshots).values.values, expected), 1e-5);
}

TEST(Waveforms, HaveTheirShapes) {
  EXPECT_NEAR(gaussian_pulse(0.25, 2)(11).real(), std::exp(-0.125), 1e-12);
  EXPECT_EQ(gaussian_pulse(0.25, 2).end(), 20);
  EXPECT_NEAR(continuous_wave(0.25, 2)(9).real(), 1, 1e-12);
  EXPECT_NEAR(std::abs(continuous_wave(0.25, 2)(4)), 0.5, 1e-12);
  const Waveform sampled = sampled_waveform({0, 4, 2}, 0.5);
  EXPECT_EQ(sampled(0.125), 1.0);
  EXPECT_EQ(sampled(1), 2.0);
  EXPECT_EQ(sampled(1.01), 0.0);
}

}  // namespace
}  // namespace fdtdk::test
