#include "kernels/device_test.hpp"
#include "kernels/fdtd/exact_solutions.hpp"
#include "kernels/fdtd/ports/guides.hpp"

namespace fdtdk::test {
namespace {

using namespace fdtd;

class Modes : public DeviceTest {
 protected:
  /// Of a plane along x, with `size` across it and a PML beyond that.
  static Grid grid_across(double width, double height, double cell) {
    const auto cells = [&](double size) { return size == 0 ? 1 : std::llround(size / cell) + 2; };
    return {{6, cells(width), cells(height)}, Boundary::pml(1), cell};
  }

  std::vector<Mode> modes_of(const Grid& grid, const std::vector<Object>& objects, int count,
                             std::optional<Component> polarisation = {},
                             const Material& background = oxide, double frequency = telecom) const {
    Simulation simulation(device, grid);
    simulation.draw(objects, background);
    return simulation.modes(grid.plane(Axis::x, grid.centre().x), frequency, count, polarisation);
  }

  static Object strip(Point centre, double width = 0.5, double height = 0.22) {
    return {Block{centre, {unbounded, width, height}}, silicon};
  }
};

/// The integral of a's E x b's H over square cells, for a plane along x.
Complex crossed(const Mode& a, const Mode& b, double cell_area) {
  Complex sum;
  for (std::size_t i = 0; i < a.fields.at(Component::ey).values.size(); ++i) {
    const auto at = [&](const Mode& mode, Component component) {
      return Complex(mode.fields.at(component).values[i]);
    };
    sum +=
        at(a, Component::ey) * at(b, Component::hz) - at(a, Component::ez) * at(b, Component::hy);
  }
  return sum * cell_area;
}

double cross_over_length(const std::vector<Mode>& pair) {
  return 1 / (2 * telecom * (pair.at(0).effective_index - pair.at(1).effective_index).real());
}

// MPB gives 2.445 and 1.771, and a group index of 4.05.
TEST_F(Modes, OfASiliconStripHaveThePublishedIndices) {
  const Grid grid = grid_across(3, 2, 0.02);
  const std::vector<Mode> modes = modes_of(grid, {strip(grid.centre())}, 4);
  EXPECT_NEAR(modes[0].effective_index.real(), 2.445, 0.006);
  EXPECT_NEAR(modes[1].effective_index.real(), 1.771, 0.005);
  EXPECT_NEAR(modes[2].effective_index.real(), 1.493, 0.01);
  EXPECT_NEAR(modes[0].group_index, 4.05, 0.02);
  EXPECT_GT(modes[0].polarisation_fraction, 0.97);
  EXPECT_EQ(modes[0].fields.at(Component::ex).shape, (std::vector<std::int64_t>{1, 150, 100}));
  for (std::size_t i = 0; i < 4; ++i) {
    EXPECT_EQ(modes[i].is_guided, i < 3);
    EXPECT_EQ(modes[i].effective_index.imag(), 0);
    EXPECT_TRUE(i == 3 || modes[i].polarisation == (i == 1 ? Component::ez : Component::ey));
    for (std::size_t j = 0; j < 4; ++j)
      EXPECT_LT(std::abs(crossed(modes[i], modes[j], 0.02 * 0.02) - (i == j ? 1.0 : 0.0)), 1e-6);
  }
}

TEST_F(Modes, OfTwoGuidesGiveTheCrossOverLength) {
  const Grid grid = grid_across(2.6, 1.4, 0.02);
  const double z = grid.centre().z;
  const double y = grid.centre().y;
  EXPECT_NEAR(
      cross_over_length(modes_of(grid, {strip({0, y - 0.35, z}), strip({0, y + 0.35, z})}, 2)),
      37.7, 0.03 * 37.7);
  const Grid flat = grid_across(4, 0, 0.01);
  const std::vector<Object> pair = {guide_along_x(1.65), guide_along_x(2.35)};
  EXPECT_NEAR(cross_over_length(modes_of(flat, pair, 2, Component::ez)), 20.4387, 0.2);
  EXPECT_NEAR(cross_over_length(modes_of(flat, pair, 2, Component::ey)), 25.3249, 0.25);
}

TEST_F(Modes, OfSlabsConvergeAtSecondOrder) {
  const std::tuple<Object, Component, double> slabs[] = {
      {guide_along_x(2, 0.22, silicon), Component::ez, 2.8477822},
      {guide_along_x(2, 0.22, silicon), Component::ey, 2.0533197},
      {guide_along_x(2, 0.5), Component::ez, 2.6314740},
      {guide_along_x(2, 0.5), Component::ey, 2.4937255}};
  for (const auto& [slab, polarisation, exact] : slabs) {
    std::vector<double> errors;
    for (const double cell : {0.01, 0.005, 0.0025}) {
      const Mode mode = modes_of(grid_across(4, 0, cell), {slab}, 1, polarisation)[0];
      errors.push_back(mode.effective_index.real() - exact);
      EXPECT_NEAR(mode.polarisation_fraction, 1, 1e-12);
    }
    EXPECT_LT(std::abs(errors[0]), 3e-3) << exact;
    EXPECT_NEAR(errors[0] / errors[1], 4, 0.2) << exact;
    EXPECT_NEAR(errors[1] / errors[2], 4, 0.2) << exact;
  }
}

TEST_F(Modes, AreTheSameAlongEachAxisAndWithPlanesOfSymmetry) {
  const Grid whole = grid_across(2, 1.6, 0.04);
  const std::vector<Mode> expected = modes_of(whole, {strip(whole.centre())}, 2);
  for (int normal = 0; normal < 3; ++normal) {
    for (const bool is_high : {false, true}) {
      for (const int number : {0, 1}) {
        Grid grid(turned<std::int64_t>({6, 26, 21}, normal), Boundary::pml(1), 0.04);
        for (const int across : {1, 2}) {
          Faces& faces = grid.faces[(normal + across) % 3];
          (is_high ? faces.high : faces.low) =
              across == number + 1 ? Boundary::pec() : Boundary::pmc();
        }
        Simulation simulation(device, grid);
        simulation.draw({{Block{is_high ? grid.size() : Point(),
                                turned<double>({unbounded, 0.5, 0.22}, normal)},
                          silicon}},
                        oxide);
        const Mode mode = simulation.modes(grid.plane(Axis{normal}, 0.12), telecom)[0];
        EXPECT_NEAR(mode.effective_index.real(), expected[number].effective_index.real(), 1e-6);
        EXPECT_NEAR(mode.group_index, expected[number].group_index, 1e-5);
        EXPECT_EQ(mode.polarisation, Component{(normal + 1 + number) % 3});
      }
    }
  }
}

TEST_F(Modes, TakeCellsThatWidenAwayFromTheGuide) {
  Grid grid({6, 160, 1}, Boundary::pml(1), 0.02);
  grid.spacing[1].clear();
  for (int i = 0; i < 160; ++i)
    grid.spacing[1].push_back(0.005 * std::pow(1.1, std::max(std::abs(i - 79.5) - 52, 0.0)));
  const std::vector<Mode> modes = modes_of(grid, {guide_along_x(grid.centre().y)}, 2);
  EXPECT_NEAR(modes[0].effective_index.real(), 2.6314740, 2e-4);
  EXPECT_NEAR(modes[1].effective_index.real(), 2.4937255, 3e-4);
}

TEST_F(Modes, OfAHollowGuideAndOfAPeriodAreAllFoundThoughDegenerate) {
  Grid grid({6, 30, 30}, Boundary::pec(), 0.05);
  grid.time_step = 1e-4;
  // The square of the wave number of a half-wave or a whole one across the 30 cells, over k^2.
  const auto cutoff = [](int halves) {
    return std::pow(std::sin(pi * halves / 60) / (0.05 * pi), 2);
  };
  const auto expect = [&](const std::vector<double>& cutoffs) {
    const std::vector<Mode> modes = modes_of(grid, {}, static_cast<int>(cutoffs.size()), {}, 1, 1);
    for (std::size_t i = 0; i < modes.size(); ++i) {
      const Complex index = std::sqrt(Complex(1 - cutoffs[i]));
      EXPECT_LT(std::abs(modes[i].effective_index - index), 1e-6) << i;
      EXPECT_NEAR(modes[i].group_index, (1.0 / index).real(), 1e-5) << i;
      EXPECT_TRUE(modes[i].is_guided);
      for (std::size_t j = 0; j < i; ++j)
        EXPECT_LT(std::abs(crossed(modes[i], modes[j], 0.05 * 0.05)), 1e-5) << i << ", " << j;
    }
  };
  expect({cutoff(1), cutoff(1), 2 * cutoff(1), 2 * cutoff(1), cutoff(2), cutoff(2)});
  const Mode evanescent = modes_of(grid, {}, 1, {}, 1, 0.25)[0];
  EXPECT_LT(std::abs(evanescent.effective_index - std::sqrt(Complex(1 - 16 * cutoff(1)))), 1e-6);
  EXPECT_FALSE(evanescent.is_guided);
  grid.faces[1] = grid.faces[2] = Boundary::periodic();
  std::vector<double> orders(10, cutoff(2));
  orders[0] = orders[1] = 0;
  expect(orders);
}

TEST_F(Modes, OfASquareGuideAreItsTwoPolarisationsAtEveryFrequency) {
  const Grid grid = grid_across(1.6, 1.6, 0.04);
  for (const double frequency : telecom_band(3)) {
    const std::vector<Mode> modes =
        modes_of(grid, {strip(grid.centre(), 0.4, 0.4)}, 2, {}, oxide, frequency);
    for (const int number : {0, 1}) {
      EXPECT_EQ(modes[number].polarisation, Component{1 + number});
      EXPECT_GT(modes[number].polarisation_fraction, 0.95);
      EXPECT_GT(modes[number].fields.at(Component{1 + number}).values[20 * 40 + 20].real(), 1);
    }
  }
}

TEST_F(Modes, ObeyGausssLawAndCarryTheirEnergyAtTheGroupVelocity) {
  const Grid grid = grid_across(2, 1.6, 0.04);
  Simulation simulation(device, grid);
  simulation.draw({strip(grid.centre())}, oxide);
  const Mode mode = simulation.modes(grid.plane(Axis::x, 0.12), telecom)[0];
  std::array<std::vector<Complex>, 3> d;
  double electric = 0;
  double magnetic = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const auto permittivity = simulation.permittivity(Component{axis}, mode.plane.region).values;
    for (std::size_t i = 0; i < permittivity.size(); ++i) {
      const Complex e = mode.fields.at(Component{axis}).values[i];
      d[axis].push_back(e * double{permittivity[i]});
      electric += 0.04 * 0.04 * permittivity[i] * std::norm(e);
      magnetic += 0.04 * 0.04 * std::norm(mode.fields.at(Component{axis + 3}).values[i]);
    }
  }
  EXPECT_NEAR(electric, mode.group_index, 1e-4);
  EXPECT_NEAR(magnetic, mode.group_index, 1e-4);
  const std::size_t i = 21 * 40 + 21;
  const Complex along = Complex(0, 2 * pi * telecom) * mode.effective_index * d[0][i];
  const Complex across = (d[1][i] - d[1][i - 40] + d[2][i] - d[2][i - 1]) / 0.04;
  EXPECT_LT(std::abs(along + across), 1e-3 * std::abs(along));
}

TEST_F(Modes, FeelPolesAndLoss) {
  Grid line({6, 1, 1}, Boundary::pml(1), 0.005);
  const Material glass(2, 0.05, {Pole::lorentz(3, 1.5, 0.02)});
  const auto index = [&](double frequency) { return std::sqrt(permittivity_of(glass, frequency)); };
  const Mode wave = modes_of(line, {}, 1, {}, glass)[0];
  EXPECT_LT(std::abs(wave.effective_index - index(telecom)), 2e-5);
  EXPECT_NEAR(wave.group_index,
              (index(telecom) + telecom * (index(telecom + 1e-6) - index(telecom)) / 1e-6).real(),
              1e-4);

  // Its index is above that of every material.
  const Material silver(3.7, 0, {Pole::drude(7.3, 0.015)});
  const Mode plasmon =
      modes_of(grid_across(0.5, 0, 0.001), {guide_along_x(0.25, 0.05, oxide)}, 1, {}, silver)[0];
  const Complex n = plasmon.effective_index;
  const Complex metal = permittivity_of(silver, telecom);
  const Complex inner = std::sqrt(n * n - oxide.permittivity.x);
  const Complex left = inner * std::tanh(inner * pi * telecom * 0.05) / oxide.permittivity.x;
  EXPECT_GT(n.real(), 1.9);
  EXPECT_GT(n.imag(), 0);
  EXPECT_LT(std::abs(left * metal / std::sqrt(n * n - metal) + 1.0), 1e-3);
  EXPECT_TRUE(plasmon.is_guided);
}

/// Of that permittivity at the frequency: by a conductivity, or as a Drude metal.
Material material_of(Complex permittivity, double frequency) {
  if (permittivity.real() > 0)
    return {permittivity.real(), 2 * pi * frequency * permittivity.imag()};
  const Complex inverse = 1.0 / (1.0 - permittivity);
  const double squared_plasma = frequency * frequency / inverse.real();
  return {
      1, 0, {Pole::drude(std::sqrt(squared_plasma), inverse.imag() * squared_plasma / frequency)}};
}

// The indices are roots of each slab's dispersion relation.
TEST_F(Modes, OfAbsorbingCoresAndThinFilmsComeFirst) {
  struct Slab {
    double wavelength, thickness;
    Complex core, cladding;
    double width, cell;
    Complex index;
  };
  for (const Slab& slab : {Slab{1.55, 2, {2.5, 0.5}, 2.085, 8, 0.01, {1.5605, 0.1541}},
                           {0.633, 0.01, {-11.7, 1.26}, 2.25, 2.4, 0.001, {4.195, 0.401}},
                           {0.7, 0.02, 10.6, {-16.5, 1.06}, 0.4, 0.001, {10.579, 0.705}}}) {
    const double frequency = 1 / slab.wavelength;
    const Grid grid = grid_across(slab.width, 0, slab.cell);
    const Object core =
        guide_along_x(grid.centre().y, slab.thickness, material_of(slab.core, frequency));
    for (const int count : {1, 5}) {
      const Mode first =
          modes_of(grid, {core}, count, {}, material_of(slab.cladding, frequency), frequency)[0];
      EXPECT_LT(std::abs(first.effective_index / slab.index - 1.0), 3e-3) << first.effective_index;
      EXPECT_TRUE(first.is_guided);
    }
  }
}

TEST_F(Modes, OfAMetalStripeAreNotThoseOfItsCutCells) {
  const Grid grid = grid_across(1, 0.8, 0.01);
  const Material gold = material_of({-115, 11}, telecom);
  for (const double thickness : {0.03, 0.033, 0.041}) {
    const Object stripe = {Block{grid.centre(), {unbounded, 0.3, thickness}}, gold};
    EXPECT_NEAR(modes_of(grid, {stripe}, 1, {}, 2.25)[0].effective_index.real(), 1.75, 0.08);
  }
}

TEST_F(Modes, OfAGuideAreNotThoseOfADistantHeatersCutCells) {
  const Grid grid = grid_across(4, 0, 0.04);
  const Object core = guide_along_x(1.31, 0.22, silicon);
  const Complex alone = modes_of(grid, {core}, 1, Component::ey)[0].effective_index;
  // TiN, tungsten, gold and aluminium.
  for (const Complex metal : {Complex(-24, 36), {-19, 22}, {-115, 11}, {-242, 49}}) {
    for (const double middle : {2.586, 2.603, 2.627, 2.703}) {
      const Object heater = guide_along_x(middle, 0.1, material_of(metal, telecom));
      const Mode mode = modes_of(grid, {core, heater}, 1, Component::ey)[0];
      const Grid longer({20, grid.cells.y, 1}, Boundary::pml(1), 0.04);
      Simulation simulation(device, longer);
      simulation.draw({core, heater}, oxide);
      EXPECT_NO_THROW(
          simulation.add_port({"o1", longer.plane(Axis::x, 0.2), Component::ey}, {telecom}));
      EXPECT_LT(std::abs(mode.effective_index - alone), 1e-4) << metal << " at " << middle;
    }
  }
}

TEST_F(Modes, OfAMicrostripOffTheGridAreOneAlone) {
  const auto modes_on = [&](double cell, double conductivity) {
    Grid grid({6, 40, std::llround(2.4 / cell)}, Boundary::pec(), 0.1);
    grid.spacing[2] = {cell};
    return modes_of(grid,
                    {{Block{{0, 2, 0}, {unbounded, unbounded, 1.2}}, 4.4},
                     {Block{{0, 2, 0.68}, {unbounded, 1.23, 0.1}}, Material(1, conductivity)}},
                    2, {}, 1.0, 0.02);
  };
  for (const double conductivity : {1e4, 2.2e7}) {
    const std::vector<Mode> modes = modes_on(0.1, conductivity);
    const Complex fine = modes_on(0.01, conductivity)[0].effective_index;
    EXPECT_LT(std::abs(modes[0].effective_index / fine - 1.0), 0.06) << modes[0].effective_index;
    EXPECT_GT(modes[1].effective_index.imag(), modes[1].effective_index.real());
  }
}

TEST_F(Modes, KeepTheirNumbersWithLossHoweverManyAreAskedFor) {
  const Grid grid = grid_across(3, 0, 0.01);
  const std::vector<Object> layers = {guide_along_x(1.3, 0.4, 12.1),
                                      guide_along_x(1.6, 0.2, material_of({16, 10}, telecom))};
  const Complex by_transfer_matrix[] = {{3.4913, 1.1029}, {3.1541, 0.0751}};
  for (const int count : {1, 2}) {
    const std::vector<Mode> modes = modes_of(grid, layers, count, Component::ez, 2.085);
    for (int i = 0; i < count; ++i)
      EXPECT_LT(std::abs(modes[i].effective_index - by_transfer_matrix[i]), 2e-3) << i;
  }
}

TEST_F(Modes, OfARibAreGuidedOnlyAboveItsSlab) {
  const Grid grid = grid_across(3, 1.6, 0.04);
  const Point centre = grid.centre();
  const std::vector<Mode> modes =
      modes_of(grid, {strip({0, 0, centre.z - 0.035}, unbounded, 0.15), strip(centre)}, 3);
  EXPECT_TRUE(modes[0].is_guided);
  EXPECT_FALSE(modes[2].is_guided);
  EXPECT_GT(modes[2].effective_index.real(), 2);
}

TEST_F(Modes, AreFoundInAWideCladding) {
  const std::vector<Mode> modes = modes_of(grid_across(100, 0, 0.025), {guide_along_x(50, 0.2)}, 5);
  for (std::size_t i = 0; i < 5; ++i) EXPECT_EQ(modes[i].is_guided, i < 2);
  EXPECT_NEAR(modes[4].effective_index.real(), 1.444, 2e-4);
}

TEST_F(Modes, RefuseWhatHasNone) {
  const Grid grid = grid_across(3, 0, 0.025);
  Simulation simulation(device, grid);
  simulation.draw({guide_along_x(1.5, 0.2)}, oxide);
  const Plane plane = grid.plane(Axis::x, 0.075);
  const auto refuses = [](const std::string& phrase, const std::function<void()>& work) {
    EXPECT_TRUE(throws("invalid-argument", phrase, work)) << phrase;
  };
  refuses("has the frequency 0,", [&] { simulation.modes(plane, 0); });
  refuses("has the frequency 193000000000000", [&] { simulation.modes(plane, 1.93e14); });
  refuses("cannot have 0 modes", [&] { simulation.modes(plane, telecom, 0); });
  refuses("polarisation Ex, which is normal",
          [&] { simulation.modes(plane, telecom, 1, Component::ex); });
  refuses("not Hz", [&] { simulation.modes(plane, telecom, 1, Component::hz); });
  refuses("has 1 guided modes of Ez", [&] { simulation.modes(plane, telecom, 2, Component::ez); });
  refuses("faces along z, which is flat",
          [&] { simulation.modes(grid.plane(Axis::z, 0), telecom); });
  refuses("size along y is 0", [&] { cross_section(grid, Axis::x, {0.1, 1, 0}, {1, 0, 0}); });
  refuses("centre has y = -1", [&] { cross_section(grid, Axis::x, {0.1, -1, 0}, {0, 5, 0}); });
}

}  // namespace
}  // namespace fdtdk::test
