#include "fdtd/scene/validate_scene.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fdtd/scene/validate.hpp"

namespace fdtdk::fdtd {
namespace {

/// Beyond this a dielectric is a mirror, whatever the cells make of its inside.
constexpr double mirror_permittivity = 1000;

/// The half-amplitude band must be carried, or of an impulse at least its low end.
double needed_frequency(const Spectrum& spectrum) {
  return spectrum.is_impulsive() ? spectrum.main.low : spectrum.main.high;
}

/// Along an axis, a Yee grid carries no wave of fewer than about pi cells a wavelength.
void require_carried(const Lattice& lattice, double frequency, double index, double cell,
                     const std::string& source, const std::string& where) {
  const double time_step = lattice.time_step;
  const double cutoff =
      std::asin(std::min(time_step / (index * cell), 1.0)) / (two_pi / 2 * time_step);
  if (frequency <= cutoff) return;
  refuse(fmt::format("the band of {} reaches the frequency {:.4g}, and cells of {:.4g} carry only "
                     "up to {:.4g} {}, where the index is {:.4g}",
                     source, frequency, cell, cutoff, where, index),
         {fmt::format("use cells of at most {:.3g}, which is 10 a wavelength",
                      0.1 / (index * frequency)),
          "give the cells' size and the wavelength in the same unit: the size is 1 by default"});
}

bool touch(const Box& a, const Box& b) {
  for (int axis = 0; axis < 3; ++axis) {
    if (a.end[axis] < b.begin[axis] || b.end[axis] < a.begin[axis]) return false;
  }
  return true;
}

/// The axis along which a region lies wholly within a PML or an absorber, or -1.
int axis_of_layer(const Lattice& lattice, const Box& region) {
  for (int axis = 0; axis < 3; ++axis) {
    const Line& line = lattice.lines[axis];
    if (region.end[axis] <= line.faces.low.cells ||
        region.begin[axis] > line.cells - line.faces.high.cells)
      return axis;
  }
  return -1;
}

}  // namespace

void require_resolved_launch(const Lattice& lattice, const Source& source, const Spectrum& spectrum,
                             double index) {
  const double frequency = needed_frequency(spectrum);
  require_carried(lattice, frequency, 1, lattice.unit, "the source", "in vacuum");
  const Plane* plane = plane_of(source);
  if (plane == nullptr) return;
  const int axis = static_cast<int>(plane->normal);
  const Line& line = lattice.lines[axis];
  require_carried(lattice, frequency, index, line.width_around(plane->region.begin[axis]),
                  "the source", "at its plane");
  double widest = 0;
  for (std::int64_t i = line.faces.low.cells; i < line.cells - line.faces.high.cells; ++i)
    widest = std::max(widest, line.width(i));
  require_carried(lattice, frequency, std::min(index, 1.0), widest, "the source",
                  fmt::format("along {}", axis_names[axis]));
}

void require_phasor_convention(const Source& source, const Spectrum& spectrum,
                               const Currents& currents) {
  // Reversed, a phase of 0.01 sends 1e-4 of the power astray.
  const auto has_phases = [](const Current& current) {
    const auto power = [](const std::vector<float>& part) {
      return std::inner_product(part.begin(), part.end(), part.begin(), 0.0);
    };
    return power(current.imaginary) > 1e-4 * power(current.real);
  };
  // A port takes only its waveform's real part.
  if (!spectrum.is_conjugate || std::holds_alternative<ModeSource>(source) ||
      std::none_of(currents.all.begin(), currents.all.end(), has_phases))
    return;
  refuse("the source's waveform turns as exp(+i omega t), which would reverse its wave's phases",
         {"take the waveform's conjugate: phasors turn as exp(-i omega t)"});
}

void require_resolved_media(const Lattice& lattice, const Excitation& excitation,
                            const Media& media) {
  const std::vector<std::optional<Spectrum>>& spectra = excitation.spectra();
  const auto needed = [](const std::optional<Spectrum>& spectrum) {
    return spectrum ? needed_frequency(*spectrum) : 0;
  };
  const auto highest = std::max_element(spectra.begin(), spectra.end(),
                                        [&](auto& a, auto& b) { return needed(a) < needed(b); });
  if (highest == spectra.end() || needed(*highest) == 0) return;
  const std::string source = fmt::format("source {}", highest - spectra.begin());
  const WorkingBand band(lattice, {*highest});
  for (const Occurrence& found : media.occurrences()) {
    for (int axis = 0; axis < 3; ++axis) {
      const Optics optics(found.material, axis, band);
      if (optics.is_metal || std::abs(optics.permittivity) > mirror_permittivity) continue;
      require_carried(lattice, needed(*highest), std::sqrt(optics.permittivity).real(), found.cell,
                      source, "in " + found.name);
    }
  }
}

void require_no_aliasing(const Lattice& lattice, const Excitation& excitation, const Media& media,
                         const std::vector<double>& frequencies, std::int64_t every) {
  const double time_step = lattice.time_step;
  const double top = lattice.highest_frequency(media.least_permittivity());
  double reach = 0;
  for (const std::optional<Spectrum>& spectrum : excitation.spectra()) {
    if (spectrum) reach = std::max(reach, std::min(spectrum->tails.high, top));
  }
  const double frequency = *std::max_element(frequencies.begin(), frequencies.end());
  const double most = std::max(std::floor(1 / (time_step * (reach + frequency))), 1.0);
  if (static_cast<double>(every) <= most) return;
  refuse(
      fmt::format("a sample every {} steps aliases the sources' band, which reaches {:.4g}, onto "
                  "the monitor's frequency {:.4g}",
                  every, reach, frequency),
      {fmt::format("give the monitor an `every` of at most {}", most)});
}

void require_currents_outside_layers(const Lattice& lattice, const std::vector<Source>& sources) {
  std::vector<Box> outside;
  std::vector<std::pair<std::size_t, Box>> within;
  for (std::size_t number = 0; number < sources.size(); ++number) {
    const auto* current = std::get_if<CurrentSource>(&sources[number]);
    if (current == nullptr || is_switched_off(sources[number])) continue;
    if (axis_of_layer(lattice, current->region) < 0) {
      outside.push_back(current->region);
    } else {
      within.emplace_back(number, current->region);
    }
  }
  // A row of dipoles may run on into a layer, as a plane wave does.
  while (!outside.empty() && !within.empty()) {
    const Box region = outside.back();
    outside.pop_back();
    const auto joined = std::stable_partition(within.begin(), within.end(), [&](const auto& other) {
      return !touch(other.second, region);
    });
    for (auto other = joined; other != within.end(); ++other) outside.push_back(other->second);
    within.erase(joined, within.end());
  }
  if (within.empty()) return;
  const auto& [number, region] = within.front();
  const int axis = axis_of_layer(lattice, region);
  require_outside_layers(lattice, axis, region.begin[axis], fmt::format("source {}", number));
}

}  // namespace fdtdk::fdtd
