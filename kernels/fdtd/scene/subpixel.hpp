#pragma once

#include <vector>

#include "fdtd/scene/drawing.hpp"

namespace fdtdk::fdtd {

/// The space that one value stands for. It has no thickness along a flat axis.
struct Voxel {
  Point low, high;
};

bool overlaps_along(const Solid& solid, const Voxel& voxel, int axis);

/// What a voxel holds of a value that each material has.
struct Blend {
  double mean = 0;
  double mean_inverse = 0;
  double at_centre = 0;
  Point normal_squared;  ///< Of the interface. It is 0 where there is none.
};

/// Keeps its scratch memory from one voxel to the next.
class Blender {
 public:
  /// By material. The `permittivities` tell which way a flat interface faces.
  Blender(const std::vector<double>& values, const std::vector<double>& permittivities)
      : values_(values), permittivities_(permittivities) {}

  /// The solids come topmost first.
  Blend blend(const std::vector<const Solid*>& solids, const Voxel& voxel);

 private:
  struct Cut {
    const Solid* solid;
    bool by_curve;
  };

  void find_cuts(const std::vector<const Solid*>& solids, const Voxel& voxel);
  void divide(const Voxel& voxel, int axis);
  void add_part(const Voxel& part, double share, const Point& offset, Blend& blend,
                Point& moment) const;
  Point normal(const Voxel& voxel, const Point& moment) const;

  const std::vector<double>& values_;
  const std::vector<double>& permittivities_;
  std::vector<Cut> cuts_;
  std::size_t beneath_ = 0;  ///< The material below all cuts.
  std::array<std::vector<double>, 3> stops_;
};

}  // namespace fdtdk::fdtd
