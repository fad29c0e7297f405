// With E and H the fields within the plane, k the vacuum's wave number, and sums over the plane,
// Maxwell's equations give for a mode of index n:
//
//   n sum(E x H*) = sum(eps |E|^2 - |curl E|^2 / k^2) = sum(|H|^2 - |curl H|^2 / (eps k^2))
//
// The geometric mean of the two is stationary, so a rough profile still gives a good index.

#include "fdtd/scene/effective_index.hpp"

#include <cmath>

#include "fdtd/scene/optics.hpp"
#include "fdtd/scene/validate.hpp"

namespace fdtdk::fdtd {
namespace {

using Complex = std::complex<double>;

class PlaneSums {
 public:
  PlaneSums(const PlaneSource& source, const Lattice& lattice)
      : source_(source),
        lattice_(lattice),
        region_(source.plane.region),
        normal_(static_cast<int>(source.plane.normal)) {}

  /// `term` takes a cell's number. The cells are weighted by their area around a component.
  template <class Term>
  double sum(Component component, const Term& term) const {
    double total = 0;
    for_each_cell(region_, [&](const Index& cell) {
      total += lattice_.volume(component, cell) / width(component, cell, normal_) *
               term(cell, number_in(region_, cell));
    });
    return total;
  }

  Complex at(Component component, std::int64_t number) const {
    const auto field = source_.fields.find(component);
    return field == source_.fields.end() ? Complex() : Complex(field->second[number]);
  }

  /// Along the normal, where `of` lies: H for the curl of E, and E for that of H.
  Complex curl(Component of, const Index& cell) const {
    const auto along = is_electric(of) ? magnetic_along : electric_along;
    return derivative(along(normal_ + 2), of, cell, (normal_ + 1) % 3) -
           derivative(along(normal_ + 1), of, cell, (normal_ + 2) % 3);
  }

 private:
  double width(Component component, const Index& cell, int axis) const {
    const Line& line = lattice_.lines[axis];
    return is_half(component, axis) ? line.width(cell[axis]) : line.width_around(cell[axis]);
  }

  /// It is 0 at the region's rim, where the mode is cut off and does not really end.
  Complex derivative(Component field, Component where, const Index& cell, int axis) const {
    const Line& line = lattice_.lines[axis];
    const int way = is_electric(field) ? 1 : -1;
    Index other = cell;
    other[axis] += way;
    if (line.wraps) other[axis] = (other[axis] + line.cells) % line.cells;
    if (other[axis] < region_.begin[axis] || other[axis] >= region_.end[axis]) return 0;
    return (at(field, number_in(region_, other)) - at(field, number_in(region_, cell))) /
           (way * width(where, cell, axis));
  }

  const PlaneSource& source_;
  const Lattice& lattice_;
  const Box& region_;
  int normal_;
};

/// The sums of |E|^2, and of eps |E|^2 - |curl E|^2 / k^2.
std::pair<double, double> electric_sums(const PlaneSource& source, const PlaneSums& plane,
                                        Media& media, double frequency) {
  double power = 0;
  double stored = 0;
  for (const Pairing& pair : pairings(source.plane.normal)) {
    const auto permittivity = media.permittivity_at(pair.e, source.plane.region, frequency);
    power += plane.sum(pair.e, [&](const Index& /*cell*/, std::int64_t i) {
      return permittivity[i] == 0.0 ? 0 : std::norm(plane.at(pair.e, i));
    });
    stored += plane.sum(pair.e, [&](const Index& /*cell*/, std::int64_t i) {
      return permittivity[i].real() * std::norm(plane.at(pair.e, i));
    });
  }
  const Component along = magnetic_along(static_cast<int>(source.plane.normal));
  stored -= plane.sum(along, [&](const Index& cell, std::int64_t /*number*/) {
    return std::norm(plane.curl(along, cell) / (two_pi * frequency));
  });
  return {power, stored};
}

}  // namespace

Complex index_of_medium(const PlaneSource& source, Media& media, double frequency) {
  // No wave passes through metal, so it counts only if there is nothing else.
  Complex weighted[2];
  double total[2] = {};
  for (const auto& [component, profile] : source.fields) {
    if (!is_electric(component)) continue;
    const auto permittivity = media.permittivity_at(component, source.plane.region, frequency);
    for (std::size_t i = 0; i < profile.size(); ++i) {
      const double weight = permittivity[i] == 0.0 ? 0 : std::norm(Complex(profile[i]));
      const int kind = is_metallic(permittivity[i]) ? 1 : 0;
      weighted[kind] += weight * permittivity[i];
      total[kind] += weight;
    }
  }
  const int kind = total[0] > 0 ? 0 : 1;
  if (total[kind] == 0)
    refuse("the source would do nothing: its E is 0 everywhere outside conductors");
  return std::sqrt(weighted[kind] / total[kind]);
}

Complex index_of_e(const PlaneSource& source, const Lattice& lattice, Media& media,
                   double frequency) {
  const Complex of_medium = index_of_medium(source, media, frequency);
  const auto [power, stored] = electric_sums(source, {source, lattice}, media, frequency);
  // A profile this far from the medium's index is no mode.
  if (!(stored / power > std::norm(of_medium) / 4)) return of_medium;
  return std::sqrt(Complex(stored / power, std::imag(of_medium * of_medium)));
}

double index_of_mode(const PlaneSource& source, const Lattice& lattice, Media& media,
                     double frequency) {
  const PlaneSums plane(source, lattice);
  const auto [power, electric] = electric_sums(source, plane, media, frequency);
  double flux = 0;
  double magnetic = 0;
  for (const Pairing& pair : pairings(source.plane.normal)) {
    flux += plane.sum(pair.e, [&](const Index& /*cell*/, std::int64_t i) {
      return pair.sign * std::real(plane.at(pair.e, i) * std::conj(plane.at(pair.h, i)));
    });
    magnetic += plane.sum(pair.e, [&](const Index& /*cell*/, std::int64_t i) {
      return std::norm(plane.at(pair.h, i));
    });
  }
  const Component along = electric_along(static_cast<int>(source.plane.normal));
  const auto permittivity = media.permittivity_at(along, source.plane.region, frequency);
  magnetic -= plane.sum(along, [&](const Index& cell, std::int64_t i) {
    if (permittivity[i] == 0.0) return 0.0;
    return std::norm(plane.curl(along, cell) / (two_pi * frequency)) *
           std::real(1.0 / permittivity[i]);
  });
  const bool is_a_mode =
      electric > 0 && magnetic > 0 && std::abs(flux) > 0.1 * std::sqrt(power * magnetic);
  return is_a_mode ? std::sqrt(electric * magnetic) / std::abs(flux)
                   : index_of_medium(source, media, frequency).real();
}

}  // namespace fdtdk::fdtd
