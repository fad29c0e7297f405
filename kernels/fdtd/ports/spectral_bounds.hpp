#pragma once

#include "fdtd/ports/mode_solver.hpp"

namespace fdtdk::fdtd {

/// Where the eigenvalues of the physical modes lie.
SpectralBounds spectral_bounds(const WaveEquation& equation);

}  // namespace fdtdk::fdtd
