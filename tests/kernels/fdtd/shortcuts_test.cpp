// What a step leaves out for speed must change nothing: ghosts, a polarisation without a source,
// coefficients that repeat, and patches that lie elsewhere.

#include <regex>

#include "kernels/device_test.hpp"
#include "kernels/fdtd/methods.hpp"
#include "kernels/fdtd/random_scene.hpp"
#include "kernels/random.hpp"
#include "support/scratch_folder.hpp"

namespace fdtdk::test {
namespace {

using namespace fdtd;

using Shortcuts = DeviceTest;

/// A random pattern with a period of `nx` by `ny` cells, repeated `periods` times along both.
Simulation periodic_scene(const Device& device, std::int64_t nx, std::int64_t ny,
                          std::int64_t periods, Method method) {
  constexpr std::int64_t nz = 40;
  Grid grid({nx * periods, ny * periods, nz}, Boundary::periodic());
  grid.faces[2] = Boundary::pml(5);
  grid.method = method;
  Simulation simulation(device, grid);
  Random random(5);
  const auto pattern = [&](float low, float high) {
    const std::vector<float> period = random.values({{}, {nx, ny, nz}}, low, high);
    std::vector<float> values;
    for (std::int64_t row = 0; row < grid.cells.x * grid.cells.y; ++row) {
      const float* first = &period[(row / grid.cells.y % nx * ny + row % ny) * nz];
      values.insert(values.end(), first, first + nz);
    }
    return values;
  };
  for (int axis = 0; axis < 3; ++axis) {
    simulation.set_permittivity(electric[axis], pattern(2, 4));
    simulation.set_pole(electric[axis], Pole::lorentz(0.5, 0.125, 0.03125), pattern(0, 1));
    for (const Component component : {electric[axis], magnetic[axis]})
      simulation.add_source({component, grid.all(), continuous_wave(0.1), pattern(-1, 1)});
  }
  // Each looks beyond the ends of the period.
  simulation.add_flux(Plane{Axis::x, {{0, 0, 9}, {1, ny, 20}}}, {0.1});
  simulation.add_flux(Plane{Axis::y, {{0, 0, 9}, {nx, 1, 20}}}, {0.1}, 4);
  simulation.add_flux(Plane{Axis::z, {{0, 0, 9}, {nx, ny, 10}}}, {0.1});
  simulation.run(21);
  return simulation;
}

TEST_F(Shortcuts, GiveOnePeriodTheFieldsOfMany) {
  for (const auto& [nx, ny] : {std::pair(2, 2), {3, 9}, {8, 2}, {15, 15}, {18, 3}}) {
    const Simulation many = periodic_scene(device, nx, ny, 16 / std::min(nx, ny) + 1,
                                           can_block(device) ? Method::blocked : Method::plain);
    for (const Method method : {Method::plain, many.method()}) {
      const Simulation one = periodic_scene(device, nx, ny, 1, method);
      for (const Component component : {Component::ex, Component::hy, Component::ez}) {
        EXPECT_LT(
            peak_error(one.field(component).values, many.field(component, one.grid().all()).values),
            1e-6)
            << nx << " x " << ny;
      }
      for (const FluxId flux : {FluxId{0}, FluxId{1}, FluxId{2}}) {
        EXPECT_LT(
            peak_error(parts_of(one.result(flux).e.values), parts_of(many.result(flux).e.values)),
            1e-6);
        EXPECT_LT(
            peak_error(parts_of(one.result(flux).h.values), parts_of(many.result(flux).h.values)),
            1e-6);
      }
    }
  }
}

TEST_F(Shortcuts, KeepAThinPeriodicGridNearTheMemoryOfItsCells) {
  for (const std::int64_t width : {2, 8}) {
    constexpr std::int64_t length = 1 << 30;
    std::string message;
    try {
      const Simulation too_large(device, Grid({length, width, width}, Boundary::periodic()));
    } catch (const Error& error) {
      message = error.what();
    }
    std::smatch bytes;
    ASSERT_TRUE(std::regex_search(message, bytes, std::regex(R"(needs [^(]*\((\d+) bytes)")))
        << message;
    EXPECT_LT(std::stod(bytes[1]) / static_cast<double>(length * width * width),
              2 * (device.is_gpu() ? 60 : 36));
  }
}

TEST_F(Shortcuts, TakeUpThePolarisationOfALaterSource) {
  for (const Precision precision : {Precision::fp32, Precision::fp16}) {
    for (const auto& [first, second] :
         {std::pair(Component::ez, Component::hz), {Component::ex, Component::hy}}) {
      const auto run = [&, first = first, second = second](bool has_both_from_the_start) {
        Grid grid({70, 1100, 1}, Boundary::pml(6));
        grid.precision = precision;
        Simulation simulation(device, grid);
        simulation.draw({{Cylinder{{30, 1020}, 9}, 2}});
        const std::vector<float> amounts = Random(1).values(grid.all(), 0, 1);
        for (const Component along : electric)
          simulation.set_pole(along, Pole::lorentz(1, 0.2, 0.01), amounts);
        simulation.add_source({first, Box::at({12, 1030, 0}), continuous_wave(0.05)});
        const CurrentSource late = {second, Box::at({40, 1024, 0}), [](double time) {
                                      return time > 30 ? std::sin(0.3 * (time - 30)) : 0;
                                    }};
        if (has_both_from_the_start) simulation.add_source(late);
        simulation.run(40);
        std::vector<float> values = all_fields(simulation);
        values.push_back(static_cast<float>(std::sqrt(simulation.energy(grid.all()))));
        if (!has_both_from_the_start) simulation.add_source(late);
        simulation.run(30);
        for (const float value : all_fields(simulation)) values.push_back(value);
        return values;
      };
      EXPECT_LT(peak_error(run(false), run(true)), precision == Precision::fp32 ? 1e-6 : 5e-3);
    }
  }
}

TEST_F(Shortcuts, CountTheEnergyOfAPolarisationThatACheckpointBrings) {
  const ScratchFolder folder;
  const Grid grid({30, 40, 1}, Boundary::pml(4));
  Simulation saved(device, grid);
  Simulation loaded(device, grid);
  for (Simulation* simulation : {&saved, &loaded}) {
    simulation->add_source({Component::ez, Box::at({12, 20, 0}), continuous_wave(0.05)});
    simulation->run(10);
    simulation->add_source({Component::hz, Box::at({15, 10, 0}), continuous_wave(0.05)});
  }
  saved.run(100);
  saved.save_checkpoint(folder / "saved");
  loaded.load_checkpoint(folder / "saved");
  EXPECT_EQ(loaded.energy(grid.all()), saved.energy(grid.all()));
}

TEST_F(Shortcuts, ServeEachOfManySourcesAndProbes) {
  const Grid grid({40, 37, 70}, Boundary::pec());
  Simulation apart(device, grid);
  Simulation joined(device, grid);
  std::vector<float> profile(std::size_t{40} * 37 * 70);
  std::vector<Index> cells;
  for (std::int64_t i = 0; i < 150; ++i) {
    const Index& cell = cells.emplace_back(Index{1 + i * 7 % 39, 1 + i * 5 % 36, 1 + i * 11 % 69});
    const auto amplitude = static_cast<float>(i % 9 + 1);
    profile[(cell.x * 37 + cell.y) * 70 + cell.z] = amplitude;
    apart.add_source({Component::hy, Box::at(cell), continuous_wave(0.1), {amplitude}});
    apart.add_probe(Component::ez, cell, 1 + i % 4);
  }
  joined.add_source({Component::hy, grid.all(), continuous_wave(0.1), profile});
  apart.run(12);
  joined.run(12);
  EXPECT_LT(peak_error(all_fields(apart), all_fields(joined)), 1e-6);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    EXPECT_EQ(apart.result(RecordingId{i}).values.values.back(),
              apart.field(Component::ez, Box::at(cells[i])).values[0]);
  }
}

}  // namespace
}  // namespace fdtdk::test
