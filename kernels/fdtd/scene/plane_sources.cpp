#include "fdtd/scene/plane_sources.hpp"

#include <algorithm>
#include <cmath>

#include "fdtd/grid/vectors.hpp"
#include "fdtd/scene/validate.hpp"

namespace fdtdk::fdtd {
namespace {

using Profile = std::vector<std::complex<float>>;

Point unit_vector(const Point& p) {
  const double size = length(p);
  return {p.x / size, p.y / size, p.z / size};
}

Profile scaled(Profile profile, double factor) {
  for (auto& value : profile) value *= static_cast<float>(factor);
  return profile;
}

/// The root of the permittivity, weighted by where the source's E is.
double index_under(const PlaneSource& source, const Media& media) {
  double weighted = 0;
  double total = 0;
  for (const auto& [component, profile] : source.fields) {
    if (!is_electric(component)) continue;
    const std::vector<float> permittivity = media.permittivity(component, source.plane.region);
    for (std::size_t i = 0; i < profile.size(); ++i) {
      const double weight = permittivity[i] > 0 ? std::norm(std::complex<double>(profile[i])) : 0;
      weighted += weight * permittivity[i];
      total += weight;
    }
  }
  if (total == 0) refuse("the source would do nothing: its E is 0 everywhere outside conductors");
  return std::sqrt(weighted / total);
}

/// The H that goes with each E within a plane, and the sign that it has in a forward wave.
struct Pairing {
  Component e, h;
  double sign;
};

std::array<Pairing, 2> pairings(Axis normal) {
  const int axis = static_cast<int>(normal);
  return {{{electric_along(axis + 1), magnetic_along(axis + 2), 1},
           {electric_along(axis + 2), magnetic_along(axis + 1), -1}}};
}

/// The ratio of H to E. It is a TE mode's effective index, and close enough to any other's, since
/// only the delay over half a cell depends on it.
double admittance(const PlaneSource& source) {
  double flux = 0;
  double total = 0;
  for (const Pairing& pair : pairings(source.plane.normal)) {
    const auto e = source.fields.find(pair.e);
    const auto h = source.fields.find(pair.h);
    for (std::size_t i = 0; e != source.fields.end() && i < e->second.size(); ++i) {
      const std::complex<double> value = e->second[i];
      total += std::norm(value);
      if (h != source.fields.end())
        flux += pair.sign * std::real(value * std::conj(std::complex<double>(h->second[i])));
    }
  }
  return std::abs(flux) / total;
}

class Lowering {
 public:
  Lowering(const Lattice& lattice, const Media& media) : lattice_(lattice), media_(media) {}

  std::vector<Current> operator()(const CurrentSource& source) const {
    return {{source.component, source.region, source.profile, {}, source.waveform}};
  }

  std::vector<Current> operator()(const PlaneWave& wave) const {
    const Profile ones(extent_of(wave.plane.region).count(), 1);
    return (*this)(PlaneSource{
        wave.plane, {{wave.polarisation, ones}}, wave.waveform, wave.direction, wave.index});
  }

  std::vector<Current> operator()(const GaussianBeam& beam) const {
    // The index depends on where the beam lies, which depends a little on the index.
    const double index = beam.index ? *beam.index : index_under(beam_on_plane(beam, 1), media_);
    return (*this)(beam_on_plane(beam, index));
  }

  std::vector<Current> operator()(PlaneSource source) const {
    const double way = source.direction == Direction::backward ? -1 : 1;
    const bool has_h = !is_electric(source.fields.rbegin()->first);
    const double index = source.index ? *source.index
                         : has_h      ? admittance(source)
                                      : index_under(source, media_);
    const int axis = static_cast<int>(source.plane.normal);
    const Line& line = lattice_.lines[axis];
    const std::int64_t node = source.plane.region.begin[axis];
    const std::int64_t behind = way > 0 ? (node + line.cells - 1) % line.cells : node;
    Box magnetic_region = source.plane.region;
    magnetic_region.begin[axis] = behind;
    magnetic_region.end[axis] = behind + 1;
    const bool one_way = source.direction != Direction::both;

    std::vector<Current> currents;
    const auto add = [&](Component component, const Box& region, Component from, double factor,
                         double lead) {
      if (source.fields.count(from) == 0) return;
      Current current = {component, region, {}, {}, source.waveform, lead};
      for (const std::complex<float>& value : scaled(source.fields[from], factor)) {
        current.real.push_back(value.real());
        current.imaginary.push_back(value.imag());
      }
      const auto is_zero = [](float value) { return value == 0; };
      if (std::all_of(current.imaginary.begin(), current.imaginary.end(), is_zero))
        current.imaginary.clear();
      if (!current.imaginary.empty() ||
          !std::all_of(current.real.begin(), current.real.end(), is_zero))
        currents.push_back(std::move(current));
    };
    for (const Pairing& pair : pairings(source.plane.normal)) {
      if (!has_h && source.fields.count(pair.e) > 0)
        source.fields[pair.h] = scaled(source.fields[pair.e], way * pair.sign * index);
      const double sign = -way * pair.sign;
      add(pair.e, source.plane.region, pair.h,
          (one_way ? sign : 2 * sign) / line.width_around(node),
          one_way ? index * line.width(behind) / 2 : 0);
      if (one_way) add(pair.h, magnetic_region, pair.e, sign / line.width(behind), 0);
    }
    return currents;
  }

 private:
  std::complex<double> beam_amplitude(const GaussianBeam& beam, double index,
                                      const Point& at) const {
    Point offset;
    int across = -1;
    for (int axis = 0; axis < 3; ++axis) {
      if (lattice_.lines[axis].flat) continue;
      offset[axis] = at[axis] - beam.focus[axis];
      ++across;
    }
    const double wave_number = two_pi * beam.frequency * index;
    const double along = dot(offset, unit_vector(beam.direction));
    const std::complex<double> spread(1, 2 * along / (wave_number * beam.waist * beam.waist));
    const double radius_squared = (dot(offset, offset) - along * along) / (beam.waist * beam.waist);
    return std::pow(spread, -0.5 * across) *
           std::exp(std::complex<double>(0, wave_number * along) - radius_squared / spread);
  }

  PlaneSource beam_on_plane(const GaussianBeam& beam, double index) const {
    const int normal = static_cast<int>(beam.plane.normal);
    const Point ahead = unit_vector(beam.direction);
    const Point h = unit_vector(cross(ahead, beam.polarisation));
    const Point e = cross(h, ahead);
    PlaneSource source = {beam.plane,
                          {},
                          beam.waveform,
                          ahead[normal] > 0 ? Direction::forward : Direction::backward,
                          index * std::abs(ahead[normal])};
    for (const Pairing& pair : pairings(beam.plane.normal)) {
      for_each_cell(beam.plane.region, [&](const Index& cell) {
        const auto amplitude = beam_amplitude(beam, index, lattice_.position(pair.e, cell));
        source.fields[pair.e].emplace_back(amplitude * e[axis_of(pair.e)]);
        source.fields[pair.h].emplace_back(amplitude * index * h[axis_of(pair.h)]);
      });
    }
    return source;
  }

  const Lattice& lattice_;
  const Media& media_;
};

}  // namespace

std::vector<Current> currents_of(const Source& source, const Lattice& lattice, const Media& media) {
  return std::visit(Lowering(lattice, media), source);
}

}  // namespace fdtdk::fdtd
