#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <random>

#include "kernels/device_test.hpp"
#include "kernels/fdtd/random_scene.hpp"

namespace fdtdk::test {
namespace {

using namespace fdtd;

using Refusal = DeviceTest;

constexpr Index few_cells = {9, 8, 7};
constexpr const char* invalid = "invalid-argument";

Grid with_fixed_step() {
  Grid grid(few_cells, Boundary::pec());
  grid.time_step = 0.55;
  return grid;
}

TEST_F(Refusal, OfABadGrid) {
  const auto with_step = [](double time_step) {
    Grid grid(few_cells, Boundary::pec());
    grid.time_step = time_step;
    return grid;
  };
  const auto with_x = [](Faces faces, std::vector<double> spacing) {
    Grid grid(few_cells, Boundary::pec());
    grid.faces[0] = faces;
    grid.spacing[0] = std::move(spacing);
    grid.time_step = 0.5;
    return grid;
  };
  const std::pair<Grid, const char*> cases[] = {
      {Grid({1, 1, 1}), "flat along every axis"},
      {with_x({Boundary::periodic(), Boundary::pec()}, {1}), "only one face of x is periodic"},
      {with_x(Boundary::pec(), {1, 1}), "has 2 values, and needs 1 or one for each of the 9 cells"},
      {with_x(Boundary::pec(), {0}), "spacing 0 along x is 0"},
      {with_x(Boundary::pec(), {1, 1, 1, 1, 0.5, 1, 1, 1, 1}), "Courant limit of 0.40825"},
      {Grid({30, 0, 30}), "0 cells along y"},
      {Grid({30, 30, 20}), "the layers along z take 10 and 10 of the 20 cells"},
      {Grid(few_cells, Boundary::pml(0)), "needs at least 1"},
      {Grid(few_cells, Boundary::pml(2, -1)), "alpha -1"},
      {with_step(0.58), "Courant limit of 0.57735\n  fix: use a time step of 0.55"},
      {with_step(std::nan("")), "the time step is nan"}};
  for (const auto& item : cases)
    EXPECT_TRUE(throws(invalid, item.second, [&] { Simulation(device, item.first); }));
}

TEST_F(Refusal, OfAGridTooLargeForTheDevice) {
  EXPECT_TRUE(throws("out-of-memory", "20000 x 20000 x 20000 cells needs",
                     [&] { Simulation(device, Grid({20000, 20000, 20000})); }));
  EXPECT_TRUE(throws("out-of-memory", " bytes) free",
                     [&] { Simulation(device, Grid({20000, 20000, 20000})); }));
  EXPECT_TRUE(throws("out-of-memory", "fits no device",
                     [&] { Simulation(device, Grid({1 << 30, 1 << 30, 1 << 30})); }));
}

// Even the tables and the plan of these would take tens of gigabytes.
TEST_F(Refusal, OfAGridTooLargeComesBeforeAnyWorkOnIt) {
  constexpr int longest = 1 << 30;
  const Index sizes[] = {
      {longest, 900, 900}, {900, longest, 900}, {900, 900, longest}, {longest, 90000, 1}};
  for (const Index& size : sizes) {
    EXPECT_TRUE(throws("out-of-memory", " cells needs ", [&] { Simulation(device, Grid(size)); }));
  }
}

TEST_F(Refusal, OfABadPermittivity) {
  Simulation simulation(device, with_fixed_step());
  std::vector<float> values(few_cells.x * few_cells.y * few_cells.z, 1);
  const auto set = [&] { simulation.set_permittivity(Component::ey, values); };
  EXPECT_TRUE(
      throws(invalid, "not Hx", [&] { simulation.set_permittivity(Component::hx, values); }));
  const std::pair<float, const char*> cases[] = {
      {0, "Ey is 0"},
      {-1, "must be finite and positive"},
      {std::numeric_limits<float>::infinity(), "is inf at (1, 2, 3)"},
      {std::nanf(""), "is nan"},
      {0.5, "use a time step of 0.3889"}};
  for (const auto& [value, message] : cases) {
    values[(few_cells.y + 2) * few_cells.z + 3] = value;
    EXPECT_TRUE(throws(invalid, message, set));
  }
  values.pop_back();
  EXPECT_TRUE(throws(invalid, "has 503 values, and the grid of (9, 8, 7) has 504", set));
}

TEST_F(Refusal, OfABadSourceOrRegion) {
  Simulation simulation(device, Grid(few_cells, Boundary::pec()));
  const Waveform pulse = gaussian_pulse(0.1, 5);
  const Box inside = Box::at({1, 1, 1});
  const std::pair<CurrentSource, const char*> cases[] = {
      {{Component::ez, Box::at({1, 8, 1}), pulse}, "leaves the grid of (9, 8, 7) along y"},
      {{Component::ez, {{2, 2, 2}, {2, 3, 3}}, pulse}, "is empty along x"},
      {{Component::ez, Box::at({0, 1, 1}), pulse}, "lies in the conductor at x = 0"},
      {{Component::ez, {{0, 1, 1}, {2, 2, 2}}, pulse, {1, 0}}, "would do nothing"},
      {{Component::ez, inside, {}}, "no waveform"},
      {{Component::ez, inside, pulse, {1, 2}}, "has 2 values, and its region has 1"},
      {{Component::ez, inside, pulse, {std::nanf("")}}, "profile is nan"}};
  for (const auto& item : cases)
    EXPECT_TRUE(throws(invalid, item.second, [&] { simulation.add_source(item.first); }));
  EXPECT_TRUE(throws(invalid, "leaves the grid",
                     [&] { simulation.field(Component::ex, Box::at({-1, 0, 0})); }));
  EXPECT_TRUE(throws(invalid, "has no source", [&] { simulation.run(1); }));
  EXPECT_TRUE(throws(invalid, "cannot run -1 steps", [&] { simulation.run(-1); }));
  EXPECT_TRUE(throws(invalid, "positive frequency", [] { gaussian_pulse(0, 1); }));
  simulation.add_source({Component::ez, inside, pulse, {0}});
  EXPECT_TRUE(
      throws(invalid, "no source whose profile differs from 0", [&] { simulation.run(1); }));
}

TEST_F(Refusal, OfABadDrawingKeepsTheLastOne) {
  Simulation simulation(device, with_fixed_step());
  simulation.draw({}, 3);
  const Sphere ball = {{4, 4, 4}, 2};
  const std::pair<Object, const char*> cases[] = {
      {{ball, -5}, "the permittivity of object 1 is -5, and must be finite and positive"},
      {{ball, 0.5}, "past the Courant limit"},
      {{ball, {1, -1}}, "the conductivity of object 1 is -1"},
      {{ball, {1, 0, {Pole::lorentz(1, 0.1, -1)}}}, "damping -1"},

      {{Sphere{{4, 4, 4}, 0}, 2}, "object 1 measures 0 along x"},
      {{Block{{4, 4, 4}, {1, 1}}, 2}, "object 1 measures 0 along z"},
      {{Cylinder{{4, NAN, 4}, 1}, 2}, "the centre of object 1 is (4, nan, 4)"},
      {{Sphere{{-3, 4, 4}, 2}, 2}, "lies outside the grid"}};
  for (const auto& item : cases)
    EXPECT_TRUE(throws(invalid, item.second, [&] { simulation.draw({{ball, 2}, item.first}); }));
  EXPECT_FLOAT_EQ(simulation.permittivity(Component::ex, Box::at({4, 4, 4})).values[0], 3);

  const std::vector<float> negative(few_cells.x * few_cells.y * few_cells.z, -1);
  EXPECT_TRUE(throws(invalid, "conductivity of Ex is -1 at (0, 0, 0)",
                     [&] { simulation.set_conductivity(Component::ex, negative); }));
  EXPECT_TRUE(throws(invalid, "array of Ex is -1",
                     [&] { simulation.set_pole(Component::ex, Pole::drude(1, 0), negative); }));
}

TEST_F(Refusal, OfASourceOrAFluxWithinALayer) {
  const Waveform pulse = gaussian_pulse(0.05, 20);
  for (int axis = 0; axis < 3; ++axis) {
    Grid grid({20, 20, 20}, Boundary::pml(4));
    grid.faces[axis].high = Boundary::absorber(6);
    const auto plane = [&](double at) { return grid.plane(static_cast<Axis>(axis), at); };
    const Component within = electric[(axis + 1) % 3];
    Simulation simulation(device, grid);
    EXPECT_TRUE(throws(invalid, "= 3, within the PML",
                       [&] { simulation.add_plane_wave({plane(3), within, pulse}); }));
    EXPECT_TRUE(throws(invalid, "= 15, within the absorber",
                       [&] { simulation.add_flux(plane(15), {0.05}); }));
    Box box = {{6, 6, 6}, {12, 12, 12}};
    box.end[axis] = 16;
    EXPECT_TRUE(throws(invalid, "a face of the monitor's box lies at",
                       [&] { simulation.add_flux(box, {0.05}); }));
    simulation.add_plane_wave({plane(4), within, pulse});
    simulation.add_flux(plane(14), {0.05});

    Index cell = {10, 10, 10};
    for (cell[axis] = 2; cell[axis] < 5; ++cell[axis]) {
      simulation.add_source({within, Box::at(cell), pulse});
      if (cell[axis] < 4) {
        EXPECT_TRUE(throws(invalid, "source 1 lies at", [&] { simulation.run(1); }));
      }
    }
    EXPECT_EQ(simulation.run(1), Stop::finished);  // The row has reached the interior.
  }
}

TEST_F(Refusal, OfABandThatTheCellsCannotCarry) {
  const Waveform pulse = gaussian_pulse(1 / 1.55, 10);
  const auto run = [&](double cell, const Waveform& waveform,
                       const std::function<void(Simulation&)>& fill) {
    return [=] {
      Simulation simulation(device, Grid({100, 1, 1}, Boundary::pml(10), cell));
      simulation.add_source({Component::ez, Box::at({20, 0, 0}), waveform});
      fill(simulation);
      simulation.run(1);
    };
  };
  const auto nothing = [](Simulation& /*simulation*/) {};
  EXPECT_TRUE(throws(invalid, "reaches the frequency 0.645", run(1, pulse, nothing)));
  EXPECT_TRUE(throws(invalid, "in vacuum",
                     run(0.6, [](double time) { return std::sin(6 * time); }, nothing)));
  EXPECT_TRUE(throws(invalid, "in vacuum", run(0.02, continuous_wave(193), nothing)));
  EXPECT_TRUE(throws(invalid, "reaches the frequency 6.45",
                     run(0.05, continuous_wave(1 / 1.55e-6), nothing)));
  EXPECT_TRUE(throws(invalid, "e+14, and cells", run(0.05, continuous_wave(193.4e12), nothing)));
  EXPECT_TRUE(throws(invalid, "ends at 1e-13, before the first step",
                     run(0.05, gaussian_pulse(193.4e12, 1e-14), nothing)));
  const auto slab_of = [](const Material& material) {
    return [=](Simulation& simulation) { simulation.draw({{Block{{7}, {3}}, material}}); };
  };
  EXPECT_TRUE(
      throws(invalid, "in object 0, where the index is 3.479", run(0.2, pulse, slab_of(12.1))));
  EXPECT_TRUE(throws(invalid, "in object 0",
                     run(0.2, pulse, slab_of({1, 0, {Pole::lorentz(10.67, 3.3, 0)}}))));
  EXPECT_TRUE(
      throws(invalid, "in the permittivities of Ez", run(0.2, pulse, [](Simulation& simulation) {
               simulation.set_permittivity(Component::ez, std::vector<float>(100, 12.1F));
             })));
  run(0.2, pulse, slab_of({1, 0, {Pole::drude(7, 0.05)}}))();
  run(0.1, pulse, slab_of(12.1))();
}

TEST_F(Refusal, SparesNoise) {
  std::mt19937 generator;
  std::normal_distribution<double> normal;
  const auto hashed = [](double time) {
    return static_cast<double>(std::hash<double>()(time) % 2001) / 1000 - 1;
  };
  const Waveform waveforms[] = {
      [&](double /*time*/) { return normal(generator); }, hashed,
      [&](double time) { return std::sin(4 * time) + 0.01 * hashed(time); },
      [&](double time) { return std::sin(4 * time) + (time > 5 ? normal(generator) : 0); }};
  for (const Waveform& waveform : waveforms) {
    Simulation simulation(device, Grid({100, 1, 1}, Boundary::pml(10), 0.05));
    simulation.add_source({Component::ez, Box::at({20, 0, 0}), waveform});
    EXPECT_EQ(simulation.run(2000), Stop::finished);
    EXPECT_GT(simulation.energy(simulation.grid().all()), 0);
  }
}

// At 10 micrometres, copper's Lorentz pole alone would have an index of 9.
TEST_F(Refusal, SparesAMetalThatIsGivenPoleByPole) {
  const Grid grid({60, 1, 1}, Boundary::pml(10), 0.5);
  std::vector<float> inside(60);
  std::fill(inside.begin() + 30, inside.begin() + 35, 1.0F);
  Simulation simulation(device, grid);
  simulation.add_plane_wave({grid.plane(Axis::x, 7), Component::ez, gaussian_pulse(0.1, 20)});
  simulation.set_pole(Component::ez, Pole::lorentz(84.5, 0.235, 0.305), inside);
  EXPECT_TRUE(throws(invalid, "in a pole of Ez", [&] { simulation.run(1); }));
  simulation.set_pole(Component::ez, Pole::drude(6.62, 0.024), inside);
  EXPECT_EQ(simulation.run(100), Stop::finished);
}

TEST_F(Refusal, OfSamplesThatAliasTheSources) {
  Grid grid({100, 1, 1}, Boundary::pml(10), 0.02);
  grid.time_step = 0.01;
  const CurrentSource source = {Component::ez, Box::at({20, 0, 0}), gaussian_pulse(2, 0.5)};
  Simulation simulation(device, grid);
  simulation.add_source(source);
  EXPECT_TRUE(throws(invalid, "an `every` of at most 24",
                     [&] { simulation.add_flux(grid.plane(Axis::x, 1), {1}, 33); }));
  simulation.add_flux(grid.plane(Axis::x, 1), {1}, 24);
  simulation.run(1);
  Simulation reversed(device, grid);
  reversed.add_dft(Component::ez, grid.all(), {1}, 33);
  reversed.add_source(source);
  EXPECT_TRUE(
      throws(invalid, "every 33 steps aliases the sources' band", [&] { reversed.run(1); }));
}

TEST_F(Refusal, OfABadPlaneSource) {
  const Grid grid(few_cells, Boundary::pec());
  Simulation simulation(device, grid);
  const Waveform pulse = gaussian_pulse(0.1, 5);
  const Plane plane = grid.plane(Axis::x, 4);
  const std::pair<PlaneWave, const char*> waves[] = {
      {{{Axis::x, grid.all()}, Component::ez, pulse}, "is 9 cells thick along its normal x"},
      {{grid.plane(Axis::x, 0), Component::ez, pulse}, "lies on the wall at x = 0"},
      {{plane, Component::ex, pulse}, "Ex is normal to the source's plane"},
      {{plane, Component::hy, pulse}, "not Hy"},
      {{plane, Component::ez, pulse, Direction::both, 0}, "index is 0"}};
  for (const auto& item : waves)
    EXPECT_TRUE(throws(invalid, item.second, [&] { simulation.add_plane_wave(item.first); }));
  const std::pair<GaussianBeam, const char*> beams[] = {
      {{plane, {}, 0, {1, 0, 0}, {0, 1, 0}, 0.1, pulse}, "positive waist"},
      {{plane, {}, 2, {0, 0, 1}, {0, 1, 0}, 0.1, pulse}, "does not cross its plane"},
      {{plane, {}, 2, {1, 0, 0}, {2, 0, 0}, 0.1, pulse}, "has no part across its direction"},
      {{plane, {}, 2, {1, 0, 0}, {0, 1, 0}, 0.1, sampled_waveform({0, 1}, 1)},
       "its waveform is real"},
      {{plane, {4, 900, 0}, 2, {1, 0, 0}, {0, 1, 0}, 0.1, pulse}, "is 0 everywhere"}};
  for (const auto& item : beams)
    EXPECT_TRUE(throws(invalid, item.second, [&] { simulation.add_beam(item.first); }));
  const auto add = [&](Component component, std::size_t size) {
    return [=, &simulation] {
      simulation.add_plane_source(
          {plane, {{component, std::vector<std::complex<float>>(size, 1)}}, pulse});
    };
  };
  EXPECT_TRUE(throws(invalid, "Ey has 55 values, and its region has 56", add(Component::ey, 55)));
  EXPECT_TRUE(throws(invalid, "E is missing", add(Component::hy, 56)));
}

TEST_F(Refusal, OfABadMonitorOrStop) {
  const Grid grid(few_cells, Boundary::pec());
  Simulation simulation(device, grid);
  simulation.add_source({Component::ez, Box::at({1, 1, 1}), continuous_wave(0.1)});
  EXPECT_TRUE(
      throws(invalid, "leaves the grid", [&] { simulation.add_probe(Component::ez, {9, 1, 1}); }));
  EXPECT_TRUE(throws(invalid, "where Ez is always 0",
                     [&] { simulation.add_probe(Component::ez, {0, 1, 1}); }));
  EXPECT_TRUE(throws(invalid, "every 0 steps", [&] { simulation.add_energy(grid.all(), 0); }));
  EXPECT_TRUE(throws(invalid, "no frequencies",
                     [&] { simulation.add_dft(Component::ez, grid.all(), {}); }));
  EXPECT_TRUE(throws(invalid, "resolves only 0 to 0.0909",
                     [&] { simulation.add_dft(Component::ez, grid.all(), {0.1}, 10); }));
  EXPECT_TRUE(
      throws(invalid, "no power can leave", [&] { simulation.add_flux(grid.all(), {0.1}); }));
  EXPECT_TRUE(throws(invalid, "never ends", [&] { simulation.run_until_decayed(0.1, 10); }));
  EXPECT_TRUE(throws(invalid, "between 0 and 1", [&] { simulation.run_until_decayed(2, 10); }));
  const FluxId first = simulation.add_flux(grid.plane(Axis::x, 3), {0.1});
  const FluxId second = simulation.add_flux(grid.plane(Axis::y, 3), {0.1});
  EXPECT_TRUE(throws(invalid, "has taken no sample", [&] { simulation.result(first); }));
  simulation.run(1);
  const DftId late = simulation.add_dft(Component::ez, grid.all(), {0.1});
  EXPECT_TRUE(throws(invalid, "has taken no sample", [&] { simulation.result(late); }));
  EXPECT_TRUE(throws(invalid, "no number 1", [&] { simulation.result(DftId{1}); }));
  EXPECT_TRUE(throws(invalid, "different surfaces",
                     [&] { simulation.result(first) - simulation.result(second); }));
}

TEST_F(Refusal, OfAWaveformThatIsNotFiniteKeepsTheStepsBeforeIt) {
  Simulation simulation(device, Grid(few_cells, Boundary::pec()));
  simulation.add_source(
      {Component::ez, Box::at({1, 1, 1}), [](double time) { return std::sqrt(2 - time); }});
  EXPECT_TRUE(throws(invalid, "the waveform of source 0 is", [&] { simulation.run(10); }));
  EXPECT_EQ(simulation.steps_done(), 4);
  EXPECT_EQ(peak_error(all_fields(simulation), all_fields(simulation)), 0);
}

}  // namespace
}  // namespace fdtdk::test
