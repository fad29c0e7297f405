#pragma once

// Chambolle and Pock's method for total variation. An iteration here is
//
//   u' = prox(u + primal_step div q),   w = 2 u' - u,   q' = project(q + dual_step grad w)
//
// which is theirs, begun half an iteration later. So w need not be kept, and the state is u and q.
// A component of q is always 0 at the last sample of its axis.

#include "image/cell.hpp"

namespace fdtdk::image::detail {

/// u' = scale (u + primal_step div q) + offset
struct Prox {
  float scale, offset;

  FDTDK_CELL float operator()(float moved) const { return scale * moved + offset; }
};

struct TvProblem {
  Extent extent;
  const float* data;
  const float* mask;  ///< May be null.
  float fidelity, smoothness;
  float primal_step, dual_step;
  float per_unit[3];  ///< The reciprocals of the spacing.
  float low, high;    ///< The range of the known data, which holds the minimiser too.

  FDTDK_CELL float mask_at(Offset index) const { return mask != nullptr ? mask[index] : 1; }

  FDTDK_CELL Prox prox(float value, float weight) const {
    const float pull = primal_step * fidelity * weight * weight;
    const float scale = 1 / (1 + pull);
    return {scale, weight != 0 ? scale * pull * value : 0};
  }

  /// The factor that brings a q of this squared length into the ball.
  FDTDK_CELL float projection(float square) const {
#ifdef __CUDA_ARCH__
    return fminf(1, smoothness * rsqrtf(square));
#else
    return smoothness / greatest(smoothness, sqrtf(square));
#endif
  }

  FDTDK_CELL float slope(const float* u, const Cell& cell, int axis) const {
    if (cell.at[axis] == extent.size[axis] - 1) return 0;
    return per_unit[axis] * (u[cell.index + extent.stride(axis)] - u[cell.index]);
  }

  FDTDK_CELL float divergence(const float* q, const Cell& cell) const {
    float sum = 0;
    FDTDK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis >= extent.dimensions()) break;
      const float* here = q + axis * extent.count() + cell.index;
      sum += per_unit[axis] * (*here - (cell.at[axis] > 0 ? here[-extent.stride(axis)] : 0));
    }
    return sum;
  }
};

struct TvState {
  float* u;
  float* q;
};

/// The stages that take one cell at a time. `spare` holds w, or what is to be reduced.
struct TvStage : TvProblem {
  static constexpr const char* kernel = "fdtdk_image_tv_stage";
  enum Kind { known_or_high, known_or_low, start, primal, dual, energy, gap };
  Kind kind;
  TvState state;
  float* spare;

  FDTDK_CELL void begin(const Cell& cell) const {
    const float value = data[cell.index];
    const float u = fabsf(value) < infinity() ? clamped(value, low, high) : low / 2 + high / 2;
    state.u[cell.index] = spare[cell.index] = u;
    for (int axis = 0; axis < extent.dimensions(); ++axis)
      state.q[axis * extent.count() + cell.index] = 0;
  }

  FDTDK_CELL void step_primal(const Cell& cell) const {
    const float u = state.u[cell.index];
    const float next =
        prox(data[cell.index], mask_at(cell.index))(u + primal_step * divergence(state.q, cell));
    state.u[cell.index] = next;
    spare[cell.index] = 2 * next - u;
  }

  FDTDK_CELL void step_dual(const Cell& cell) const {
    float q[3] = {};
    FDTDK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < extent.dimensions())
        q[axis] =
            state.q[axis * extent.count() + cell.index] + dual_step * slope(spare, cell, axis);
    }
    const float factor = projection(q[0] * q[0] + q[1] * q[1] + q[2] * q[2]);
    FDTDK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < extent.dimensions())
        state.q[axis * extent.count() + cell.index] = factor * q[axis];
    }
  }

  /// The cell's share of the energy, or of the duality gap. The dual problem holds u within the
  /// data's range, or else the gap would be infinite wherever the mask is 0.
  FDTDK_CELL float measure(const Cell& cell) const {
    float square = 0;
    float along_q = 0;
    FDTDK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis >= extent.dimensions()) break;
      const float g = slope(state.u, cell, axis);
      square += g * g;
      if (kind == gap) along_q += g * state.q[axis * extent.count() + cell.index];
    }
    const float variation = smoothness * sqrtf(square);
    const float u = state.u[cell.index];
    const float weight = fidelity * mask_at(cell.index) * mask_at(cell.index);
    const float f = weight > 0 ? data[cell.index] : 0;
    if (kind == energy) return variation + weight / 2 * (u - f) * (u - f);
    const float force = divergence(state.q, cell);
    const float unbounded = weight > 0 ? f + force / weight : copysignf(infinity(), force);
    const float best = clamped(unbounded, low, high);
    return variation - along_q + (u - best) * (weight * ((u - f) + (best - f)) / 2 - force);
  }

  FDTDK_CELL void operator()(const Cell& cell) const {
    if (kind == primal) return step_primal(cell);
    if (kind == dual) return step_dual(cell);
    if (kind == start) return begin(cell);
    if (kind == energy || kind == gap) {
      spare[cell.index] = measure(cell);
    } else {
      const float unknown = kind == known_or_high ? infinity() : -infinity();
      spare[cell.index] = mask_at(cell.index) != 0 ? data[cell.index] : unknown;
    }
  }
};

/// Several iterations in one sweep through memory, on a GPU. A block marches along the last axis
/// through `chunk` slices. Each iteration needs a halo of one cell on each side of the tile.
struct TvMarch : TvProblem {
  TvState from, to;
  int chunk;
  unsigned tiles_x, tiles_y;
};

struct TvTiling {
  int iterations, width, height;
};
constexpr TvTiling tv_tiling_2d = {4, 256, 1};
constexpr TvTiling tv_tiling_3d = {2, 32, 32};

}  // namespace fdtdk::image::detail
