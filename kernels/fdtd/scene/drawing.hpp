#pragma once

// Objects to the values that a component of E sees in each cell.

#include <fdtdk/fdtd/materials.hpp>
#include <functional>
#include <vector>

#include "fdtd/grid/lattice.hpp"

namespace fdtdk::fdtd {

/// Any shape: what lies within the bounds, and within `radius` of the centre along the round axes.
struct Solid {
  Point low, high;
  Point centre;
  double radius;
  std::array<bool, 3> is_round;
  std::size_t material;
};

class Drawing {
 public:
  /// The objects must outlive it.
  Drawing(const Lattice& lattice, const std::vector<Object>& objects, const Material& background);

  using Property = std::function<double(const Material&)>;

  /// In a cell that an interface cuts, the mean for the field along the interface, and the
  /// harmonic mean for the field across it.
  std::vector<float> permittivity(Component component, const Box& nodes) const;
  /// For losses and poles: the mean along an interface, and the centre's value across it.
  std::vector<float> mean(const Property& property, Component component, const Box& nodes) const;
  /// The nodes outside which a property is 0.
  Box reach(const Property& property) const;

  const std::vector<const Material*>& materials() const { return materials_; }

 private:
  std::vector<float> paint(const Property& property, bool is_permittivity, Component component,
                           const Box& nodes) const;

  const Lattice& lattice_;
  std::vector<const Material*> materials_;  ///< The background's first.
  std::vector<Solid> solids_;               ///< The topmost first.
};

}  // namespace fdtdk::fdtd
