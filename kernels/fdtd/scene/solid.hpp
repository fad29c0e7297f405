#pragma once

// The geometry and the result of subpixel averaging.

#include <array>
#include <cstddef>
#include <vector>

#include "fdtd/grid/vectors.hpp"

namespace fdtdk::fdtd {

/// Any shape: what lies within the bounds, and within `radius` of the centre along the round axes.
struct Solid {
  Point low, high;
  Point centre;
  double radius;
  std::array<bool, 3> is_round;
  std::size_t material;

  /// Along the round axes alone.
  Point from_centre(const Point& point) const {
    Point offset;
    for (int axis = 0; axis < 3; ++axis)
      offset[axis] = is_round[axis] ? point[axis] - centre[axis] : 0;
    return offset;
  }
};

/// The space that one value stands for. It has no thickness along a flat axis.
struct Voxel {
  Point low, high;

  Point centre() const {
    return {(low.x + high.x) / 2, (low.y + high.y) / 2, (low.z + high.z) / 2};
  }
};

inline bool overlaps_along(const Solid& solid, const Voxel& voxel, int axis) {
  if (voxel.low[axis] == voxel.high[axis])
    return solid.low[axis] <= voxel.low[axis] && voxel.low[axis] <= solid.high[axis];
  return solid.low[axis] < voxel.high[axis] && voxel.low[axis] < solid.high[axis];
}

/// A cell's medium is a sum of materials, each times a factor. No factor is negative, so the sum is
/// passive, and has no resonance of its own.
struct Ingredient {
  std::size_t material;
  double instantaneous;  ///< Multiplies the permittivity above the poles.
  double dispersive;     ///< Multiplies the poles and the conductivity.
};
using Mixture = std::vector<Ingredient>;

inline void add_to(Mixture& mixture, const Ingredient& more) {
  for (Ingredient& known : mixture) {
    if (known.material != more.material) continue;
    known.instantaneous += more.instantaneous;
    known.dispersive += more.dispersive;
    return;
  }
  mixture.push_back(more);
}

}  // namespace fdtdk::fdtd
