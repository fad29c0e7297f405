// Drawn metals, against exact solutions and against a staircase. Lengths are in micrometres.

#include <algorithm>
#include <array>
#include <cstdio>
#include <functional>
#include <utility>

#include "kernels/device_test.hpp"
#include "kernels/fdtd/exact_solutions.hpp"
#include "kernels/fdtd/random_scene.hpp"

namespace fdtdk::test {
namespace {

using namespace fdtd;

using Filling = std::function<void(Simulation&)>;
using Region = std::function<bool(const Point&)>;

Material silver() {
  return {1, 0, {Pole::drude(6.68018, 0.0387147)}};
}
Material gold() {
  return {5.97, 0, {Pole::drude(7.05, 0.053), Pole::lorentz(1.09, 2.17, 0.35)}};
}

Filling drawing_of(const Object& object, const Material& background = {}) {
  return [=](Simulation& simulation) { simulation.draw({object}, background); };
}

Filling staircase_of(const Region& is_metal, const Material& metal, double around = 1) {
  return [=](Simulation& simulation) {
    const Grid& grid = simulation.grid();
    for (const Component component : electric) {
      std::vector<float> inside;
      std::vector<float> permittivities;
      for (std::int64_t i = 0; i < grid.cells.x * grid.cells.y * grid.cells.z; ++i) {
        const Index cell = {i / grid.cells.z / grid.cells.y, i / grid.cells.z % grid.cells.y,
                            i % grid.cells.z};
        inside.push_back(is_metal(grid.position(component, cell)) ? 1 : 0);
        permittivities.push_back(
            static_cast<float>(inside.back() > 0 ? metal.permittivity.x : around));
      }
      simulation.set_permittivity(component, permittivities);
      for (const Pole& pole : metal.poles) simulation.set_pole(component, pole, inside);
    }
  };
}

double worst_ratio(const std::vector<double>& found, const std::vector<double>& exact) {
  double worst = 0;
  for (std::size_t i = 0; i < exact.size(); ++i)
    worst = std::max(worst, std::abs(found[i] / exact[i] - 1));
  return worst;
}

/// A body on the x axis, lit along x with E along y, so that a half or a quarter holds it all.
class AbsorptionScene {
 public:
  /// The flux box reaches `reach` cells from the centre.
  AbsorptionScene(Device device, double cell, std::int64_t reach, bool is_3d,
                  std::vector<double> frequencies)
      : grid({2 * (reach + 16), reach + 16, is_3d ? reach + 16 : 1}, Boundary::pml(10), cell),
        device_(std::move(device)),
        box_{{16, 0, 0}, {16 + 2 * reach, reach, is_3d ? reach : 1}},
        frequencies_(std::move(frequencies)) {
    grid.faces[1].low = Boundary::pec();
    if (is_3d) grid.faces[2].low = Boundary::pmc();
    Simulation empty = lit([](Simulation& /*vacuum*/) {});
    const FluxId id = empty.add_flux(Plane{Axis::x, Box::at({20, 1, 0})}, frequencies_, 16);
    EXPECT_EQ(empty.run_until_decayed(1e-8, 1000000), Stop::decayed);
    intensities_ = empty.result(id).power();
    for (double& intensity : intensities_) intensity /= is_3d ? 4 * cell * cell : 2 * cell;
  }

  Point centre(double cells_off = 0) const {
    return {grid.centre().x + cells_off * grid.spacing[0][0], 0, 0};
  }

  std::vector<double> cross_sections(const Filling& fill, double time) const {
    Simulation simulation = lit(fill);
    const FluxId id = simulation.add_flux(box_, frequencies_, 16);
    simulation.run_until_decayed(1e-8, simulation.steps_in(time));
    std::vector<double> sections = simulation.result(id).power();
    for (std::size_t i = 0; i < sections.size(); ++i) sections[i] /= -intensities_[i];
    return sections;
  }

  Grid grid;

 private:
  Simulation lit(const Filling& fill) const {
    Simulation simulation(device_, grid);
    fill(simulation);
    simulation.add_plane_wave(
        {grid.plane(Axis::x, 12 * grid.spacing[0][0]), Component::ey, gaussian_pulse(1.5, 0.4)});
    return simulation;
  }

  Device device_;
  Box box_;
  std::vector<double> frequencies_, intensities_;
};

struct Errors {
  double worst = 0, rms = 0;
};

class Metals : public DeviceTest {
 protected:
  /// Of the absorption, drawn and as a staircase. The sides are in cells. There is no series for a
  /// square, so the reference has cells a quarter the size, and its faces on their nodes.
  std::array<Errors, 2> square_wire_errors(const Material& metal, double cell,
                                           const std::vector<double>& sides) {
    const std::vector<double> frequencies = evenly(0.8, 1.8, 11);
    const std::vector<double> offsets = {0, 0.15, 0.4};
    const auto count = static_cast<double>(sides.size() * offsets.size() * frequencies.size());
    const AbsorptionScene fine(device, cell / 4, 28, false, frequencies);
    const AbsorptionScene scene(device, cell, 8, false, frequencies);
    std::array<Errors, 2> errors;
    for (const double cells : sides) {
      const double side = cells * cell;
      const auto square = [&](const Point& centre) {
        return drawing_of({Block{centre, {side, side}}, metal});
      };
      const std::vector<double> expected = fine.cross_sections(square(fine.centre()), 30);
      for (const double offset : offsets) {
        const Point centre = scene.centre(offset);
        const Region inside = [&](const Point& p) {
          return std::max(std::abs(p.x - centre.x), p.y) < side / 2 + 1e-9;
        };
        const Filling fillings[] = {square(centre), staircase_of(inside, metal)};
        for (const int kind : {0, 1}) {
          const std::vector<double> found = scene.cross_sections(fillings[kind], 60);
          Errors& own = errors[kind];
          own.worst = std::max(own.worst, worst_ratio(found, expected));
          for (std::size_t i = 0; i < found.size(); ++i)
            own.rms = std::hypot(own.rms, (found[i] / expected[i] - 1) / std::sqrt(count));
        }
      }
    }
    std::printf(
        "square wire, %.0f nm cells: off by %.1f%%, rms %.1f%%; as a staircase %.1f%%, %.1f%%\n",
        1e3 * cell, 100 * errors[0].worst, 100 * errors[0].rms, 100 * errors[1].worst,
        100 * errors[1].rms);
    return errors;
  }

  /// A period of the guide along `axis`, which rings at the plasmon's frequency.
  Resonance ring_gap(int axis, double cell, const Filling& fill) {
    const int across = (axis + 1) % 3;
    Index cells = {1, 1, 1};
    cells[axis] = std::llround(0.64 / cell);
    cells[across] = std::llround(0.32 / cell);
    Grid grid(cells, Boundary::periodic(), cell);
    grid.faces[across] = Boundary::pec();
    Simulation simulation(device, grid);
    fill(simulation);
    Box row = grid.all();
    row.begin[across] = cells[across] / 2;
    row.end[across] = row.begin[across] + 1;
    std::vector<float> profile(cells[axis]);
    for (std::size_t i = 0; i < profile.size(); ++i)
      profile[i] = static_cast<float>(std::cos(2 * pi * static_cast<double>(i) * cell / 0.64));
    simulation.add_source({electric[across], row, gaussian_pulse(0.8, 1), profile});
    simulation.run(simulation.steps_in(10));
    const std::int64_t stride = simulation.steps_in(0.3);
    const RecordingId probe = simulation.add_probe(electric[across], row.begin, stride);
    simulation.run(20 * stride);
    return fit_resonance(simulation.result(probe).values.values, 0,
                         static_cast<double>(stride) * simulation.time_step());
  }
};

TEST_F(Metals, ASilverWireAbsorbsAsTheBesselSeriesSays) {
  const std::vector<double> frequencies = {1 / 0.5, 1 / 0.6, 1 / 0.7, 1 / 0.8, 1};
  std::vector<double> exact = frequencies;
  for (double& f : exact) f = wire_absorption(silver(), 0.1, f);
  EXPECT_NEAR(exact[0], 0.00415, 1e-5);
  for (const double cell : runs_in_full(device) ? std::vector{0.005, 0.0025} : std::vector{0.005}) {
    const AbsorptionScene scene(device, cell, std::llround(0.12 / cell), false, frequencies);
    for (const double offset : {0.0, 0.3}) {
      const Filling wire = drawing_of({Cylinder{scene.centre(offset), 0.1}, silver()});
      const double error = worst_ratio(scene.cross_sections(wire, 60), exact);
      std::printf("silver wire, %.1f nm cells, %.1f off a node: off by %.1f%%\n", 1e3 * cell,
                  offset, 100 * error);
      EXPECT_LT(error, 0.15);
    }
  }
}

// A staircase is of first order, and its error is largest on the flank of the plasmon.
TEST_F(Metals, AGoldSphereAbsorbsAsMieSays) {
  const std::vector<double> frequencies = {1 / 0.45, 1 / 0.5, 1 / 0.55, 1 / 0.6, 1 / 0.7, 1 / 0.8};
  std::vector<double> exact = frequencies;
  for (double& f : exact) f = sphere_absorption(gold(), 0.05, f);
  std::vector<std::pair<double, double>> cases = {{0.005, 0.7}};
  if (runs_in_full(device)) cases.insert(cases.end(), {{0.0025, 0.35}, {0.00125, 0.18}});
  for (const auto& [cell, tolerance] : cases) {
    const AbsorptionScene scene(device, cell, std::llround(0.06 / cell), true, frequencies);
    const std::vector<double> found =
        scene.cross_sections(drawing_of({Sphere{scene.centre(), 0.05}, gold()}), 20);
    std::printf("gold sphere, %.2f nm cells: off by", 1e3 * cell);
    for (std::size_t i = 0; i < exact.size(); ++i)
      std::printf(" %+.1f%%", 100 * (found[i] / exact[i] - 1));
    std::printf("\n");
    EXPECT_LT(worst_ratio(found, exact), tolerance);
  }
}

TEST_F(Metals, CurvedOnesEqualTheStaircaseAtAnyOffsetAndAlongAnyAxis) {
  const Grid grid({14, 13, 12}, Boundary::pec(), 0.01);
  const Point centre = {0.0713, 0.0651, 0.0568};
  const auto fields = [&](const Filling& fill) {
    Simulation simulation(device, grid);
    fill(simulation);
    simulation.add_source({Component::ey, Box::at({2, 3, 2}), gaussian_pulse(1.5, 0.2)});
    simulation.run(300);
    return all_fields(simulation);
  };
  for (int axis = 0; axis < 4; ++axis) {  // The last is the sphere.
    const Region inside = [&](Point p) {
      if (axis < 3) p[axis] = centre[axis];
      return std::hypot(p.x - centre.x, p.y - centre.y, p.z - centre.z) < 0.034;
    };
    // A small sphere within the wire ends its invariance, so that no component is averaged.
    const Filling drawn = [&](Simulation& simulation) {
      std::vector<Object> objects = {{Sphere{centre, axis < 3 ? 0.01 : 0.034}, gold()}};
      if (axis < 3)
        objects.push_back({Cylinder{centre, 0.034, unbounded, static_cast<Axis>(axis)}, gold()});
      simulation.draw(objects, 1.77);
    };
    EXPECT_LT(peak_error(fields(drawn), fields(staircase_of(inside, gold(), 1.77))), 1e-4) << axis;
  }
}

TEST_F(Metals, AGapGuidesItsExactPlasmonWhereverItsFacesLie) {
  constexpr double oxide = 2.085;
  double worst[3][2] = {};
  int number = 0;
  for (const double gap : {0.05, 0.046}) {
    const Resonance exact = gap_plasmon(silver(), oxide, gap, 2 * pi / 0.64);
    for (const double offset : {0.0, 0.1, 0.3, 0.5, 0.8}) {
      const int axis = number++ % 3;
      const int across = (axis + 1) % 3;
      const double middle = 0.16 + 0.01 * offset;
      Block slot = {{}, {unbounded, unbounded, unbounded}};
      slot.centre[across] = middle;
      slot.size[across] = gap;
      const Region walls = [&](const Point& p) {
        return std::abs(p[across] - middle - 1e-9) > gap / 2;
      };
      // More of the same metal changes nothing, but the scene is no longer known to be invariant.
      const Filling with_corners = [&](Simulation& simulation) {
        simulation.draw({{slot, oxide}, {Sphere{{0.02, 0.02, 0.02}, 0.01}, silver()}}, silver());
      };
      const Filling fillings[] = {drawing_of({slot, oxide}, silver()),
                                  staircase_of(walls, silver(), oxide), with_corners};
      for (const int kind : {0, 1, 2}) {
        const Resonance found = ring_gap(axis, 0.01, fillings[kind]);
        worst[kind][0] = std::max(worst[kind][0], std::abs(found.frequency / exact.frequency - 1));
        worst[kind][1] = std::max(worst[kind][1], std::abs(found.quality / exact.quality - 1));
      }
    }
  }
  std::printf(
      "gap plasmon: f off by %.2f%% and Q by %.1f%%; in a scene with corners %.2f%% and %.1f%%; as "
      "a staircase %.2f%% and %.1f%%\n",
      100 * worst[0][0], 100 * worst[0][1], 100 * worst[2][0], 100 * worst[2][1], 100 * worst[1][0],
      100 * worst[1][1]);
  EXPECT_LT(worst[0][0], std::min(0.01, worst[1][0]));
  EXPECT_LT(worst[0][1], std::min(0.05, worst[1][1]));
  EXPECT_LT(worst[2][0], std::min(0.02, worst[1][0]));
  EXPECT_LT(worst[2][1], 0.1);
}

TEST_F(Metals, ASquareWireAbsorbsTheSameWhereverItsFacesLie) {
  const auto [drawn, stairs] = square_wire_errors(silver(), 0.008, {12, 12.5, 13.5});
  EXPECT_LT(drawn.worst, std::min(0.2, stairs.worst));
  EXPECT_LT(drawn.rms, stairs.rms);
}

TEST_F(Metals, ASquareWireBeatsTheStaircaseAlsoOnCellsWiderThanTheSkinDepth) {
  const Material aluminium = {1, 0, {Pole::drude(12, 0.48)}};
  const auto [drawn, stairs] = square_wire_errors(aluminium, 0.016, {12, 12.5, 13, 13.5});
  EXPECT_LT(drawn.worst, std::min(0.2, stairs.worst));
  EXPECT_LT(drawn.rms, stairs.rms);
}

}  // namespace
}  // namespace fdtdk::test
