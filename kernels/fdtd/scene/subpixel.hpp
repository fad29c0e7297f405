#pragma once

#include <vector>

#include "fdtd/scene/optics.hpp"
#include "fdtd/scene/solid.hpp"

namespace fdtdk::fdtd {

/// Subpixel averaging between dielectrics: the mean for the field along an interface, and the
/// harmonic mean for the field across it. It keeps its scratch memory from one voxel to the next.
class DielectricAverager {
 public:
  /// `optics` is by material, for the component of E along `axis`.
  DielectricAverager(const std::vector<Optics>& optics, int axis) : optics_(optics), axis_(axis) {}

  /// The solids come topmost first.
  const Mixture& average(const std::vector<const Solid*>& solids, const Voxel& voxel);

 private:
  struct Cut {
    const Solid* solid;
    bool by_curve;
  };

  double permittivity(std::size_t material) const {
    return std::sqrt(std::norm(optics_[material].permittivity));
  }
  void find_cuts(const std::vector<const Solid*>& solids, const Voxel& voxel);
  void divide(const Voxel& voxel, int axis);
  void add_part(const Voxel& part, double share, const Point& offset, Point& moment);
  Point normal(const Voxel& voxel, const Point& moment) const;
  void weigh_by_field(double across);

  const std::vector<Optics>& optics_;
  int axis_;
  std::vector<Cut> cuts_;
  std::size_t beneath_ = 0;  ///< The material below all cuts.
  std::array<std::vector<double>, 3> stops_;
  Mixture mixture_;
};

}  // namespace fdtdk::fdtd
