#include <fmt/format.h>

#include <algorithm>

#include "fdtd/grid/vectors.hpp"
#include "fdtd/scene/validate.hpp"

namespace fdtdk::fdtd {
namespace {

void validate_waveform(const Waveform& waveform, bool has_phases) {
  if (!waveform) refuse("the source has no waveform");
  if (!(waveform.end() > 0))
    refuse(fmt::format("the source's waveform ends at {}, before it starts", waveform.end()));
  if (has_phases && !waveform.is_complex()) {
    refuse("the source's profile has phases, and its waveform is real",
           {"use gaussian_pulse or continuous_wave, or a function that returns a complex number"});
  }
}

void validate_launch(const Lattice& lattice, const Plane& plane, Direction direction,
                     const std::optional<double>& index) {
  validate_plane(lattice, plane, "the source's plane");
  if (direction < Direction::forward || direction > Direction::both)
    refuse(fmt::format("{} is not a direction", static_cast<int>(direction)));
  if (index && !is_positive(*index))
    refuse(fmt::format("the source's index is {}, and must be finite and positive", *index));
}

void require_within_plane(const Plane& plane, Component component) {
  validate_component(component);
  if (axis_of(component) == static_cast<int>(plane.normal)) {
    refuse(
        fmt::format("{} is normal to the source's plane, which takes only the components within it",
                    name_of(component)));
  }
}

template <class T>
void validate_profile(const std::vector<T>& profile, const Box& region, const std::string& what) {
  const auto cells = static_cast<std::size_t>(extent_of(region).count());
  if (profile.size() != cells)
    refuse(
        fmt::format("{} has {} values, and its region has {} cells", what, profile.size(), cells));
  const auto bad = std::find_if(profile.begin(), profile.end(),
                                [](T value) { return !std::isfinite(std::abs(value)); });
  if (bad != profile.end())
    refuse(fmt::format("value {} of {} is {}", bad - profile.begin(), what, std::abs(*bad)));
}

}  // namespace

void validate_source(const Lattice& lattice, const CurrentSource& source) {
  validate_component(source.component);
  validate_box(lattice.grid, source.region, "the source's region");
  validate_waveform(source.waveform, false);
  if (!source.profile.empty())
    validate_profile(source.profile, source.region, "the source's profile");
  require_outside_conductor(lattice, source.component, source.region, "the source");
}

void validate_source(const Lattice& lattice, const PlaneWave& wave) {
  validate_launch(lattice, wave.plane, wave.direction, wave.index);
  require_electric(wave.polarisation, "a polarisation");
  require_within_plane(wave.plane, wave.polarisation);
  validate_waveform(wave.waveform, false);
  require_outside_conductor(lattice, wave.polarisation, wave.plane.region, "the source");
}

void validate_source(const Lattice& lattice, const GaussianBeam& beam) {
  validate_launch(lattice, beam.plane, Direction::forward, beam.index);
  validate_waveform(beam.waveform, true);
  if (!is_positive(beam.waist) || !is_positive(beam.frequency) || !is_finite(beam.focus)) {
    refuse(fmt::format(
        "a beam needs a positive waist and frequency and a finite focus, not {}, {} and {}",
        beam.waist, beam.frequency, text_of(beam.focus)));
  }
  const Point& d = beam.direction;
  const Point& p = beam.polarisation;
  if (!is_finite(d) || d[static_cast<int>(beam.plane.normal)] == 0) {
    refuse(fmt::format("the beam's direction {} does not cross its plane", text_of(d)));
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (lattice.lines[axis].flat && d[axis] != 0)
      refuse(
          fmt::format("the beam's direction has a part along {}, which is flat", axis_names[axis]));
  }
  if (!is_finite(p) || !(length(cross(d, p)) > 1e-9 * length(d) * length(p))) {
    refuse(fmt::format("the beam's polarisation {} has no part across its direction {}", text_of(p),
                       text_of(d)));
  }
}

void validate_source(const Lattice& lattice, const PlaneSource& source) {
  validate_launch(lattice, source.plane, source.direction, source.index);
  bool has_e = false;
  bool has_phases = false;
  for (const auto& [component, profile] : source.fields) {
    require_within_plane(source.plane, component);
    validate_profile(profile, source.plane.region,
                     fmt::format("the source's {}", name_of(component)));
    for (const std::complex<float>& value : profile) {
      has_e = has_e || (is_electric(component) && value != 0.0F);
      has_phases = has_phases || value.imag() != 0;
    }
  }
  if (!has_e) refuse("the source's E is missing, or is 0 everywhere");
  validate_waveform(source.waveform, has_phases);
}

}  // namespace fdtdk::fdtd
