#include "fdtd/scene/optics.hpp"

#include <algorithm>
#include <cmath>

namespace fdtdk::fdtd {

std::complex<double> susceptibility(const Pole& pole, double frequency) {
  return 1.0 / std::complex<double>(pole.frequency * pole.frequency - frequency * frequency,
                                    -frequency * (pole.damping + 1e-12 * frequency));
}

std::complex<double> permittivity_at(const Material& material, int axis, double frequency) {
  std::complex<double> value(material.permittivity[axis],
                             material.conductivity[axis] / (two_pi * frequency));
  for (const Pole& pole : material.poles) value += pole.weight * susceptibility(pole, frequency);
  return value;
}

WorkingBand::WorkingBand(const Lattice& lattice,
                         const std::vector<std::optional<Spectrum>>& spectra) {
  // An impulse holds frequencies that no result is wanted at: these have 10 cells a wavelength.
  const double resolved = 0.1 / lattice.unit;
  double count = 0;
  for (const std::optional<Spectrum>& spectrum : spectra) {
    if (!spectrum || spectrum->centre == 0) continue;
    const double top =
        std::min(spectrum->wide.high, spectrum->is_impulsive() ? resolved : HUGE_VAL);
    centre += spectrum->centre < top ? spectrum->centre : spectrum->is_impulsive() ? top / 2 : top;
    low = std::min(low, std::max(spectrum->wide.low, top / 10));
    high = std::max(high, top);
    ++count;
  }
  if (count > 0) {
    centre /= count;
  } else {
    centre = low = high = resolved / 10;
  }
}

Optics::Optics(const Material& material, int axis, const WorkingBand& band)
    : permittivity(permittivity_at(material, axis, band.centre)) {
  if (!is_dispersive(material)) return;
  constexpr int samples = 64;
  const auto frequency = [&](int i) {
    return band.low + (band.high - band.low) * i / (samples - 1);
  };
  int metallic = 0;
  for (int i = 0; i < samples; ++i)
    metallic += is_metallic(permittivity_at(material, axis, frequency(i))) ? 1 : 0;
  is_metal = metallic > 2;
  if (is_metallic(permittivity) != is_metal) {
    // At the edge of a metallic range the permittivity is 0, so take the middle of the range.
    std::vector<std::complex<double>> typical;
    for (int i = 0; i < samples; ++i) {
      const std::complex<double> value = permittivity_at(material, axis, frequency(i));
      if (is_metallic(value) == is_metal) typical.push_back(value);
    }
    permittivity = typical[typical.size() / 2];
  }
  if (is_metal) skin_depth = 1 / (two_pi * band.centre * std::sqrt(std::abs(permittivity)));
}

}  // namespace fdtdk::fdtd
