#pragma once

// The scene on which fdtdz is measured: a patterned silicon slab in oxide, at 20 nm a cell.

#include <cmath>
#include <fdtdk/fdtd.hpp>
#include <random>

namespace fdtdk::test {

inline fdtd::Grid slab_grid(fdtd::Index cells, fdtd::Precision precision) {
  fdtd::Grid grid(cells, fdtd::Boundary::absorber(50));
  grid.faces[2] = fdtd::Boundary::pml(8);
  grid.time_step = 0.55;
  grid.precision = precision;
  return grid;
}

/// Each component of the permittivity has 2% of noise, so that no table of materials could hold it.
inline void fill_slab(fdtd::Simulation& simulation) {
  using namespace fdtd;
  const Grid& grid = simulation.grid();
  const Index& cells = grid.cells;
  std::minstd_rand random(1);
  std::vector<float> values(cells.x * cells.y * cells.z);
  for (const Component component : {Component::ex, Component::ey, Component::ez}) {
    float* value = values.data();
    for (std::int64_t column = 0; column < cells.x * cells.y; ++column) {
      const bool is_hole = std::hypot(column / cells.y % 24 - 12, column % cells.y % 24 - 12) < 7;
      for (std::int64_t z = 0; z < cells.z; ++z) {
        const bool is_silicon = !is_hole && std::abs(z - cells.z / 2) <= 5;
        *value++ =
            (is_silicon ? 12.08F : 2.085F) * (0.98F + static_cast<float>(random() % 4096) * 1e-5F);
      }
    }
    simulation.set_permittivity(component, values);
  }
  Plane plane = grid.plane(Axis::x, 60);
  plane.region.begin.z = 8;
  plane.region.end.z = cells.z - 8;
  simulation.add_plane_wave(
      {plane, Component::ey, continuous_wave(1 / 77.5), Direction::forward, 1.444});
}

/// Over all three components of E.
inline double relative_l2_error(const fdtd::Simulation& simulation,
                                const fdtd::Simulation& reference) {
  using fdtd::Component;
  double error = 0;
  double norm = 0;
  for (const Component component : {Component::ex, Component::ey, Component::ez}) {
    const std::vector<float> values = simulation.field(component).values;
    const std::vector<float> expected = reference.field(component).values;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      error += std::pow(static_cast<double>(values[i]) - expected[i], 2);
      norm += std::pow(static_cast<double>(expected[i]), 2);
    }
  }
  return std::sqrt(error / norm);
}

}  // namespace fdtdk::test
