#pragma once

// Every source comes down to currents. A wave leaves its plane on one side only if electric
// currents stand in for its H there, and magnetic ones, half a cell behind, for its E.

#include <fdtdk/fdtd/sources.hpp>
#include <variant>
#include <vector>

#include "fdtd/scene/media.hpp"

namespace fdtdk::fdtd {

using Source = std::variant<CurrentSource, PlaneWave, GaussianBeam, PlaneSource>;

struct Current {
  Component component;
  Box region;
  std::vector<float> real;       ///< Empty stands for 1,
  std::vector<float> imaginary;  ///< and here for 0.
  Waveform waveform;
  double lead = 0;  ///< The time by which it runs ahead of the waveform.
};

/// The source must be valid.
std::vector<Current> currents_of(const Source& source, const Lattice& lattice, const Media& media);

}  // namespace fdtdk::fdtd
