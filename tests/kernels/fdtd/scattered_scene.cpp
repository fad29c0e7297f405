#include "kernels/fdtd/scattered_scene.hpp"

#include <algorithm>

#include "kernels/random.hpp"

namespace fdtdk::test {
namespace {

using namespace fdtd;

Boundary scattered_face(Random& random, std::int64_t cells) {
  const auto thickness = static_cast<int>(1 + random.below(cells / 2 - 2));
  const std::int64_t kind = random.below(8);
  if (kind < 4) return Boundary::pml(thickness, 0.0625 * (thickness % 2));
  if (kind < 6) return Boundary::absorber(thickness);
  return kind == 6 ? Boundary::pec() : Boundary::pmc();
}

/// It has a cell off the low walls, and often reaches a face of the grid.
Box scattered_box(Random& random, const Grid& grid) {
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t cells = grid.cells[axis];
    box.begin[axis] = random.below(5) == 0 ? 0 : random.below(cells - 1);
    box.end[axis] =
        std::min(box.begin[axis] + 2 + random.below(random.below(2) == 0 ? 4 : cells), cells);
  }
  return box;
}

std::vector<float> amounts_within(Random& random, const Grid& grid, const Box& box, float most) {
  std::vector<float> values = random.values(grid.all(), 0, most);
  for (std::size_t i = 0; i < values.size(); ++i) {
    auto rest = static_cast<std::int64_t>(i);
    for (int axis = 2; axis >= 0; rest /= grid.cells[axis--]) {
      const std::int64_t cell = rest % grid.cells[axis];
      if (cell < box.begin[axis] || cell >= box.end[axis]) values[i] = 0;
    }
  }
  return values;
}

void scatter_monitors(Random& random, Simulation& simulation) {
  const Grid& grid = simulation.grid();
  const auto any_component = [&] { return static_cast<Component>(random.below(6)); };
  const Component probed = any_component();
  simulation.add_probe(probed,
                       {grid.cells.x / 2, 1 + random.below(grid.cells.y - 1), grid.cells.z - 1});
  const Component recorded = any_component();
  simulation.add_snapshots(recorded, scattered_box(random, grid), 3);
  const Component transformed = any_component();
  simulation.add_dft(transformed, scattered_box(random, grid),
                     {0.0625, 0.125, 0.1875, 0.25, 0.3125});
  const auto axis = static_cast<int>(random.below(3));
  const double position = grid.size()[axis] * random.between(0.25, 0.75);
  simulation.add_flux(plane_outside_layers(grid, axis, position), {0.125, 0.25}, 2);
  simulation.add_energy(scattered_box(random, grid), 14);
}

}  // namespace

Grid scattered_grid(unsigned seed, const SceneOptions& options) {
  Random random(seed + 1000);
  const std::int64_t nx = 21 + random.below(30);
  const std::int64_t ny = 9 + random.below(72);
  Grid grid({nx, ny, 33 + random.below(72)});
  grid.precision = options.precision;
  grid.method = options.method;
  grid.time_step = 0.5;
  for (int axis = 0; axis < 3; ++axis) {
    Faces& faces = grid.faces[axis];
    faces.low = scattered_face(random, grid.cells[axis]);
    faces.high = scattered_face(random, grid.cells[axis]);
    if (random.below(5) == 0) faces = Boundary::periodic();
    if (random.below(6) > 0) continue;
    grid.spacing[axis].assign(grid.cells[axis], 1);
    grid.spacing[axis][random.below(grid.cells[axis])] = 1.5;
  }
  return grid;
}

void scatter(Simulation& simulation, unsigned seed) {
  Random random(seed + 2000);
  const Grid& grid = simulation.grid();
  const Box conductor = scattered_box(random, grid);
  const bool conducts = random.below(3) == 0;
  for (const Component along : electric) {
    // Blocked sweeps keep the time step over these in halves, which must not make it another scene.
    std::vector<float> permittivities = random.values(grid.all(), 0.25, 0.5);
    for (float& value : permittivities) value = 1 / value;
    simulation.set_permittivity(along, permittivities);
    if (conducts)
      simulation.set_conductivity(along, amounts_within(random, grid, conductor, 0.125));
    if (random.below(2) == 0) {
      const Box box = scattered_box(random, grid);
      simulation.set_pole(along, Pole::lorentz(0.5, 0.125, 0.03125),
                          amounts_within(random, grid, box, 1));
    }
    // It fills the grid in the first step, and then leaves the tiles alone.
    simulation.add_source(
        {along, grid.all(), {[](double) { return 1; }, 0.5}, random.values(grid.all(), -1, 1)});
    const Box box = scattered_box(random, grid);
    const auto component = static_cast<Component>(random.below(6));
    simulation.add_source(
        {component, box, continuous_wave(0.125, 1), random.values(box, -0.125, 0.125)});
  }
  scatter_monitors(random, simulation);
}

}  // namespace fdtdk::test
