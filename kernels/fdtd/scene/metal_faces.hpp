#pragma once

// Subpixel averaging where there is metal.
//
// A cell that mixes a little metal into a dielectric has a permittivity near -1 at some frequency
// in the band, and then rings with a plasmon that the structure does not have. So no cell is given
// such a mixture:
//
// - A curved surface is a staircase.
// - Along a flat face, the metal in a node's voxel counts in full, but goes to the neighbouring
//   node within the metal if this one lies outside. What moves so fades out as the cells outgrow
//   the skin depth, and leaves the staircase.
// - Across a flat face, the cell is the one material that dominates the harmonic mean, scaled to
//   equal that mean at the band's centre.

#include <vector>

#include "fdtd/scene/optics.hpp"
#include "fdtd/scene/solid.hpp"

namespace fdtdk::fdtd {

/// A node of E with its voxel. Across the field, `reach` goes on to the neighbouring nodes.
struct Stencil {
  Point node;
  Voxel voxel, reach;
};

class MetalAverager {
 public:
  /// `optics` is by material, for the component of E along `axis`.
  MetalAverager(const std::vector<Optics>& optics, int axis) : optics_(optics), axis_(axis) {}

  /// The solids come topmost first. It is empty if the node has no metal to deal with.
  const Mixture& average(const std::vector<const Solid*>& solids, const Stencil& stencil);

 private:
  /// The layers of one kind that the field passes in series.
  struct Layers {
    Mixture mixture;
    double length = 0;
    std::complex<double> permittivity, inverse;  ///< Summed over the length.
  };

  bool find_boxes(const std::vector<const Solid*>& solids, const Stencil& stencil);
  void divide(const Stencil& stencil, int axis);
  std::size_t material_at(const Point& point) const;
  bool touches_metal(const Point& node, const Stencil& stencil) const;
  bool takes_metal_at(const Point& point, const Stencil& stencil) const;
  void add_layer(const Stencil& stencil, double position, double length);

  const std::vector<Optics>& optics_;
  int axis_;
  std::vector<Solid> boxes_;
  std::size_t beneath_ = 0;  ///< The material below all boxes.
  std::array<std::vector<double>, 3> stops_;
  Layers dielectric_, metal_;
  Mixture mixture_;
};

}  // namespace fdtdk::fdtd
