#pragma once

#include "fdtd/engine.hpp"
#include "fdtd/grid/lattice.hpp"
#include "fdtd/team.hpp"

namespace fdtdk::fdtd {

/// Chooses the method, and lays the grid out for it. Throws if one that was asked for cannot work.
Lattice plan_lattice(const Grid& valid_grid, const Device& device, const Engine& engine,
                     detail::Team& team);

/// Conductors and poles make tiles slower, and conductors make them larger.
/// Throws if they no longer fit, and were asked for.
bool can_go_on_blocking(const Lattice& lattice, const StepArguments& step,
                        const std::vector<Patch>& poles, const Engine& engine, detail::Team& team);

}  // namespace fdtdk::fdtd
