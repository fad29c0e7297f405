#pragma once

// The scenes of the checkpoints in tests/data/checkpoints, each saved after `stored_steps`.
// Those files are never written again, so these must not change.

#include <fdtdk/fdtd.hpp>

namespace fdtdk::test {

inline constexpr std::int64_t stored_steps = 300;
/// For the scene whose transforms have carried their sums.
inline constexpr std::int64_t long_stored_steps = 4200;

enum class StoredScene { metals, dielectric, periodic, stabilised, decimated, carried };

inline fdtd::Simulation stored_scene(const Device& device, StoredScene scene) {
  using namespace fdtd;
  Grid grid({28, 20, 1}, Boundary::pml(5), 0.02);
  grid.faces[1] = Boundary::periodic();
  // The first three had to be stable with the explicit update.
  if (scene < StoredScene::stabilised) grid.time_step = 0.01;
  const Material metal(2, 0, {Pole::drude(5, 0.5)});
  const Material silicon(1, 0, {Pole::lorentz(10.6684293, 1 / 0.301516485, 0)});
  Simulation simulation(device, grid);
  if (scene == StoredScene::metals) {
    simulation.draw(
        {{Cylinder{{0.27, 0.11}, 0.052}, metal}, {Block{{0.31, 0.283}, {0.093, 0.07}}, metal}});
  } else {
    // Version 1 lost a part of an object two periods out, and gave its pole another region.
    simulation.draw(
        {{Cylinder{{0.3, scene == StoredScene::periodic ? 0.83 : 0.21}, 0.087}, silicon}});
  }
  const double duration = scene == StoredScene::decimated ? 0.9 : 0.6;
  simulation.add_plane_wave(
      {grid.plane(Axis::x, 0.12), Component::ey, gaussian_pulse(0.7, duration)});
  if (scene == StoredScene::carried) {
    simulation.add_flux(grid.plane(Axis::x, 0.44), {0.6, 0.7}, 1);
    return simulation;
  }
  simulation.add_flux(grid.plane(Axis::x, 0.44), {0.6, 0.7});
  simulation.add_probe(Component::ey, {21, 4, 0});
  return simulation;
}

}  // namespace fdtdk::test
