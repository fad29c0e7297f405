#pragma once

// The index of the wave that a source launches, from its profile and the media under it.

#include <complex>
#include <fdtdk/fdtd/sources.hpp>

#include "fdtd/scene/media.hpp"

namespace fdtdk::fdtd {

/// The H that goes with each E within a plane, and the sign that it has in a forward wave.
struct Pairing {
  Component e, h;
  double sign;
};

inline std::array<Pairing, 2> pairings(Axis normal) {
  const int axis = static_cast<int>(normal);
  return {{{electric_along(axis + 1), magnetic_along(axis + 2), 1},
           {electric_along(axis + 2), magnetic_along(axis + 1), -1}}};
}

/// The root of the permittivity, weighted by where the source's E is.
std::complex<double> index_of_medium(const PlaneSource& source, Media& media, double frequency);

/// The effective index of a mode that is given by its E alone. It is exact for a TE mode.
std::complex<double> index_of_e(const PlaneSource& source, const Lattice& lattice, Media& media,
                                double frequency);

/// The effective index of a mode that is given by its E and H. It is exact for any lossless mode.
double index_of_mode(const PlaneSource& source, const Lattice& lattice, Media& media,
                     double frequency);

}  // namespace fdtdk::fdtd
