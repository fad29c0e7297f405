#pragma once

#include <fdtdk/fdtd.hpp>

#include "kernels/fdtd/random_scene.hpp"

namespace fdtdk::test {

/// A 1D grid along any axis, with a polarisation across it.
struct LineScene {
  LineScene(int its_axis, std::int64_t cells, double cell_size = 1,
            fdtd::Boundary ends = fdtd::Boundary::pml(30))
      : axis(its_axis),
        grid(fdtd::Index{axis == 0 ? cells : 1, axis == 1 ? cells : 1, axis == 2 ? cells : 1}, ends,
             cell_size),
        polarisation(electric[(axis + 1) % 3]) {}

  fdtd::Point point(double position) const {
    fdtd::Point result;
    result[axis] = position;
    return result;
  }
  fdtd::Plane plane(double position) const {
    return grid.plane(static_cast<fdtd::Axis>(axis), position);
  }
  fdtd::Block layer(double from, double to) const {
    return {point((from + to) / 2), point(to - from)};
  }

  int axis;
  fdtd::Grid grid;
  fdtd::Component polarisation;
};

}  // namespace fdtdk::test
