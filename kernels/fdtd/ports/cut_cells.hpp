#pragma once

// Where a metal's face cuts a cell, the nodes on both sides of that cell may hold some of the
// metal. Between them the cell is a gap with a slow wave of its own, which the scene does not have.

#include <vector>

#include "fdtd/ports/mode_solver.hpp"

namespace fdtdk::fdtd {

/// The samples of E across a face whose cell is denser than the dielectric beside it, where that is
/// at least two cells thick. A thinner dielectric is a real gap. They are in rising order.
std::vector<int> samples_in_cut_cells(const WaveEquation& equation);

}  // namespace fdtdk::fdtd
