#pragma once

#include "image/cell.hpp"

namespace fdtdk::image::detail {

/// The derivative at one index is `weight * (u[ahead] - u[behind])`, by steps from that index.
struct Slope {
  int behind, ahead;
  float weight;
};

struct Differences {
  Difference difference;
  float per_unit[3];  ///< The reciprocals of the spacing.

  FDTDK_CELL Slope slope(int i, int n, int axis) const {
    const int behind = difference != Difference::forward && i > 0 ? -1 : 0;
    const int ahead = difference != Difference::backward && i < n - 1 ? 1 : 0;
    return {behind, ahead, ahead - behind == 2 ? per_unit[axis] / 2 : per_unit[axis]};
  }

  FDTDK_CELL float derivative(const float* u, const Extent& extent, const Cell& cell,
                              int axis) const {
    const Slope s = slope(cell.at[axis], extent.size[axis], axis);
    const Offset stride = extent.stride(axis);
    // Loads that wait for no branch can all be in flight at once.
    const float rise = u[cell.index + s.ahead * stride] - u[cell.index + s.behind * stride];
    return s.ahead == s.behind ? 0 : s.weight * rise;
  }

  /// Collects from each neighbour whose derivative this cell takes part in.
  FDTDK_CELL float minus_transpose(const float* v, const Extent& extent, const Cell& cell,
                                   int axis) const {
    float sum = 0;
    FDTDK_UNROLL
    for (int step = -1; step <= 1; ++step) {
      const int i = cell.at[axis] + step;
      const bool exists = i >= 0 && i < extent.size[axis];
      const float value = v[cell.index + (exists ? step : 0) * extent.stride(axis)];
      const Slope s = slope(i, extent.size[axis], axis);
      const int sign = (s.behind == -step ? 1 : 0) - (s.ahead == -step ? 1 : 0);
      sum += exists && sign != 0 ? (sign > 0 ? s.weight : -s.weight) * value : 0;
    }
    return sum;
  }
};

FDTDK_CELL float determinant(const float (&m)[3][3]) {
  return m[0][0] * (m[1][1] * m[2][2] - m[1][2] * m[2][1]) -
         m[0][1] * (m[1][0] * m[2][2] - m[1][2] * m[2][0]) +
         m[0][2] * (m[1][0] * m[2][1] - m[1][1] * m[2][0]);
}

struct Derivation {
  Extent extent;
  Differences differences;
  const float* in;
  float* out;
};

struct Gradient : Derivation {
  static constexpr const char* kernel = "fdtdk_image_gradient";

  FDTDK_CELL void operator()(const Cell& cell) const {
    float slopes[3];
    FDTDK_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      slopes[axis] = differences.derivative(in, extent, cell, axis);
    FDTDK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < extent.dimensions()) out[axis * extent.count() + cell.index] = slopes[axis];
    }
  }
};

struct Divergence : Derivation {
  static constexpr const char* kernel = "fdtdk_image_divergence";

  FDTDK_CELL void operator()(const Cell& cell) const {
    float sum = 0;
    FDTDK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < extent.dimensions())
        sum += differences.minus_transpose(in + axis * extent.count(), extent, cell, axis);
    }
    out[cell.index] = sum;
  }
};

struct JacobianDeterminant : Derivation {
  static constexpr const char* kernel = "fdtdk_image_jacobian";

  FDTDK_CELL void operator()(const Cell& cell) const {
    float jacobian[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    FDTDK_UNROLL
    for (int row = 0; row < 3; ++row) {
      if (row >= extent.dimensions()) continue;
      FDTDK_UNROLL
      for (int axis = 0; axis < 3; ++axis)
        jacobian[row][axis] +=
            differences.derivative(in + row * extent.count(), extent, cell, axis);
    }
    out[cell.index] = determinant(jacobian);
  }
};

}  // namespace fdtdk::image::detail
