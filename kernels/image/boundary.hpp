#pragma once

#include "image/cell.hpp"

namespace fdtdk::image::detail {

/// What an image holds beyond its edges.
struct Edges {
  Boundary boundary;
  float fill;

  /// The sample that stands at index i of an axis of n, or -1 where `fill` does.
  FDTDK_CELL int source(int i, int n) const {
    if (static_cast<unsigned>(i) < static_cast<unsigned>(n)) return i;
    if (boundary == Boundary::constant) return -1;
    if (boundary == Boundary::nearest || n == 1) return i < 0 ? 0 : n - 1;
    const int repeats_edge = boundary == Boundary::reflect ? 1 : 0;
    const int period = boundary == Boundary::wrap ? n : 2 * (n - 1 + repeats_edge);
    int phase = i % period;
    if (phase < 0) phase += period;
    return phase < n ? phase : period - repeats_edge - phase;
  }
};

}  // namespace fdtdk::image::detail
