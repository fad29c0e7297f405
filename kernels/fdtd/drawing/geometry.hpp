#pragma once

// What a voxel holds, whatever its materials are.

#include <array>
#include <functional>
#include <vector>

#include "fdtd/drawing/solid.hpp"

namespace fdtdk::fdtd {

struct Share {
  std::size_t material;
  double part;  ///< Of the voxel's volume.
};

/// A sample of a surface that shows, and has different materials on its two sides.
struct Facet {
  std::size_t behind, ahead;  ///< The materials, as seen along the normal.
  Point position;
  Point normal;  ///< Of length 1.
  double area;   ///< A flat axis counts as 1 long.
};

/// Measures voxels by casting rays along the three axes. Each ray finds the topmost solid exactly,
/// so solids that abut or overlap leave no seam. The rays lie at Gauss points between all the
/// places where the geometry has a kink. That is exact for blocks and for prisms along one axis,
/// and within about 1e-4 of the volume otherwise. It keeps its scratch memory from voxel to voxel.
class VoxelGeometry {
 public:
  /// The voxel may have any place and size within the space that the stack describes.
  void measure(const Stack& stack, const Voxel& voxel);

  /// They add up to 1.
  const std::vector<Share>& shares() const { return shares_; }
  const std::vector<Facet>& facets() const { return facets_; }
  /// The direction, up to its sign, in which a property of the materials changes. It has length 1,
  /// or 0 if nothing changes. For a plane or for parallel ones, it is their normal.
  Point normal(const std::function<double(std::size_t material)>& property) const;

 private:
  struct Crossing {
    double position;
    std::size_t solid;
    int step;  ///< Of the solid's winding number.
    Point normal;
  };

  void add_share(std::size_t material, double part);
  int axis_to_split(const Stack& stack, const Voxel& part) const;
  void add_part(const Stack& stack, const Voxel& part);
  void find_faces(int axis);
  void add_corners(const std::array<int, 2>& plane);
  void add_crossings(const Point& point, int axis, std::vector<double>& stops) const;
  bool has_profile_along(int axis) const;
  void cast_along(int axis);
  void cast_across_slice(Point point, int axis, double thickness);
  double trace(const Point& point, int axis);
  void record(Point point, int axis, double section);

  Voxel voxel_;
  std::vector<Share> shares_;
  std::vector<Facet> facets_;

  // Of the part of the voxel that rays are being cast through.
  const Stack* stack_ = nullptr;
  Voxel part_;
  std::array<std::vector<double>, 3> faces_;  ///< With its own ends, and round solids' centres.
  std::array<std::vector<double>, 3> kinks_;  ///< Those, and the outlines' corners.
  std::vector<Edge> edges_;
  std::vector<double> slices_, strips_;
  std::vector<double> volumes_;  ///< By solid, and last what is beneath, from one axis's rays.
  std::vector<double> blend_;    ///< The same from all axes.
  double steepness_ = 0;         ///< How squarely those rays meet the profiles.

  // Of one ray.
  std::vector<Crossing> crossings_;
  std::vector<int> windings_;
};

}  // namespace fdtdk::fdtd
