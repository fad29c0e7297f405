#pragma once

// What materials are at the frequencies of a scene's sources.

#include <complex>
#include <fdtdk/fdtd/materials.hpp>
#include <optional>
#include <vector>

#include "fdtd/grid/lattice.hpp"
#include "fdtd/scene/spectrum.hpp"

namespace fdtdk::fdtd {

/// Of a pole of weight 1. It is finite also at a lossless resonance.
std::complex<double> susceptibility(const Pole& pole, double frequency);
std::complex<double> permittivity_at(const Material& material, int axis, double frequency);

inline bool is_dispersive(const Material& material) {
  const Triple<double>& loss = material.conductivity;
  return !material.poles.empty() || loss.x + loss.y + loss.z > 0;
}

/// A wave dies there within about a wavelength.
inline bool is_metallic(std::complex<double> permittivity) {
  return permittivity.real() < permittivity.imag();
}

/// The frequencies at which materials are judged.
struct WorkingBand {
  /// Without a spectrum, it guesses from the cells' size.
  WorkingBand(const Lattice& lattice, const std::vector<std::optional<Spectrum>>& spectra);

  bool operator==(const WorkingBand& other) const {
    return centre == other.centre && low == other.low && high == other.high;
  }

  double centre = 0, low = unbounded, high = 0;
};

/// What one component of E sees of a material.
struct Optics {
  Optics(const Material& material, int axis, const WorkingBand& band);

  bool is_metal = false;  ///< Over more than a sliver of the band.
  /// As near the band's centre as it is typical of a metal or of a dielectric.
  std::complex<double> permittivity;
  double skin_depth = unbounded;  ///< Of a metal, from that permittivity.
};

}  // namespace fdtdk::fdtd
