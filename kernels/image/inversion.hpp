#pragma once

#include "image/differences.hpp"
#include "image/sampling.hpp"

namespace fdtdk::image::detail {

/// Each cell solves v + u(cell + v) = 0 for itself, in samples, by a damped Newton method. Unlike
/// the usual fixed-point iteration, that also converges where u stretches by more than 2.
struct Invert {
  static constexpr const char* kernel = "fdtdk_image_invert";
  Extent extent;
  Lattice lattice;
  float per_unit[3];
  float target;
  int max_iterations;
  const float* displacement;
  float* out;
  float* errors;

  struct Guess {
    float v[3];
    float residual[3];
    float jacobian[3][3];
    float error;
  };

  FDTDK_CELL static Taps<2> slope_of(const Taps<2>& taps) {
    return {{taps.index[0], taps.index[1]}, {-1, 1}, taps.is_inside};
  }

  FDTDK_CELL Guess evaluate(const Cell& cell, const float* v) const {
    Guess guess = {{v[0], v[1], v[2]}, {}, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, 0};
    double position[3];
    FDTDK_UNROLL
    for (int axis = 0; axis < 3; ++axis) position[axis] = cell.at[axis] + double{v[axis]};
    const Footprint<2> around(lattice, position);
    Footprint<2> slopes[3] = {around, around, around};
    slopes[0].x = slope_of(around.x);
    slopes[1].y = slope_of(around.y);
    slopes[2].z = slope_of(around.z);
    FDTDK_UNROLL
    for (int row = 0; row < 3; ++row) {
      if (row >= extent.dimensions()) break;
      const float* u = displacement + row * lattice.channel_stride;
      guess.residual[row] = v[row] + per_unit[row] * around.gather(lattice, u);
      guess.error += guess.residual[row] * guess.residual[row];
      FDTDK_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        if (axis < extent.dimensions())
          guess.jacobian[row][axis] += per_unit[row] * slopes[axis].gather(lattice, u);
      }
    }
    guess.error = sqrtf(guess.error);
    return guess;
  }

  /// By Cramer's rule. Where the map folds, it is the fixed-point iteration's step.
  FDTDK_CELL static float newton_step(const Guess& guess, int axis) {
    const float volume = determinant(guess.jacobian);
    if (!(volume > 1e-6F)) return -guess.residual[axis];
    Guess replaced = guess;
    FDTDK_UNROLL
    for (int row = 0; row < 3; ++row) replaced.jacobian[row][axis] = guess.residual[row];
    return -determinant(replaced.jacobian) / volume;
  }

  /// Returns the distance. It is limited, since where the map squeezes, a whole step would go far
  /// beyond where its slope holds.
  FDTDK_CELL static float advance(const Guess& from, float length, float* v) {
    const float step[3] = {newton_step(from, 0), newton_step(from, 1), newton_step(from, 2)};
    const float size = sqrtf(step[0] * step[0] + step[1] * step[1] + step[2] * step[2]);
    const float reach = 2 + from.error;
    const float factor = size > reach ? length * reach / size : length;
    FDTDK_UNROLL
    for (int axis = 0; axis < 3; ++axis) v[axis] = from.v[axis] + factor * step[axis];
    return factor * size;
  }

  FDTDK_CELL void operator()(const Cell& cell) const {
    Guess current = {{}, {}, {}, infinity()};
    Guess best = current;
    float v[3] = {};
    float length = 1;  // as a part of the whole step
    float distance = 0;
    FDTDK_NO_UNROLL
    for (int i = 0; i <= max_iterations && best.error > target; ++i) {
      const Guess trial = evaluate(cell, v);
      if (trial.error < best.error) best = trial;
      // A short step is taken even uphill: that leads over a kink between two cells.
      const bool accepts = trial.error < current.error || (length <= 0.25F && distance <= 0.6F);
      if (accepts) current = trial;
      length = accepts ? least(4 * length, 1.0F) : length / 2;
      distance = advance(current, length, v);
    }
    FDTDK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < extent.dimensions())
        out[axis * extent.count() + cell.index] = best.v[axis] / per_unit[axis];
    }
    errors[cell.index] = best.error;
  }
};

}  // namespace fdtdk::image::detail
