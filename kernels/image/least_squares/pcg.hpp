#pragma once

// Preconditioned conjugate gradients for (J^T J + damping) step = -gradient, on the CPU and the
// GPU.
//
// An iteration has two passes, each of which ends in a sum. The matrix multiplies z, and its
// product with the direction p follows from p's own recurrence. So only z is ever read at a
// neighbour.
//
// A sum is an operation (see image/cell.hpp) whose operator() returns a term, and whose `finish` is
// called once with the total.

#include "image/cell.hpp"

namespace fdtdk::image::detail {

FDTDK_CELL bool is_finite_number(double value) {
  return value - value == 0;  // NOLINT(misc-redundant-expression)
}

struct PcgScalars {
  enum State { running, finished, not_finite };

  double first_residual;
  double residual;  ///< r . z
  double gain;      ///< What the step takes off the damped quadratic model.
  double last_gain;
  double least_residual;  ///< It ends at this part of the first residual,
  double least_gain;      ///< or once iteration k adds under this / k of the gain.
  float alpha;
  float beta;
  int iterations;
  State state;

  FDTDK_CELL void take_first_residual(double rz) {
    first_residual = residual = rz;
    if (!(rz > 0)) state = finished;
    if (!is_finite_number(rz)) state = not_finite;
  }

  FDTDK_CELL void take_curvature(double pq) {
    if (state != running) return;
    if (!(pq > 0)) state = finished;
    if (!is_finite_number(pq)) state = not_finite;
    if (state != running) return;
    alpha = static_cast<float>(residual / pq);
    last_gain = 0.5 * alpha * residual;
    gain += last_gain;
  }

  FDTDK_CELL void take_residual(double rz) {
    if (state != running) return;
    beta = static_cast<float>(rz / residual);
    residual = rz;
    ++iterations;
    if (rz <= least_residual * first_residual || iterations * last_gain < least_gain * gain) {
      state = finished;
    }
    if (!is_finite_number(rz)) state = not_finite;
  }
};

/// The passes take n unknowns that lie `stride` apart, and read them all before they write any.
struct PcgVectors {
  float* step;
  float* r;
  float* z;
  float* p;
  float* q;  ///< The matrix times p.
  float* preconditioner;
  float* damping;  ///< Null for Gauss-Newton.
  PcgScalars* scalars;

  /// `product` is J^T J z. Returns the terms of p . q.
  template <int n>
  FDTDK_CELL double turn(Offset first, Offset stride, const float (&product)[n], float beta) const {
    float new_p[n];
    float new_q[n];
    FDTDK_UNROLL
    for (int k = 0; k < n; ++k) {
      const Offset i = first + k * stride;
      new_p[k] = z[i] + beta * p[i];
      new_q[k] = product[k] + beta * q[i] + (damping != nullptr ? damping[i] * z[i] : 0.0F);
    }
    double sum = 0;
    FDTDK_UNROLL
    for (int k = 0; k < n; ++k) {
      p[first + k * stride] = new_p[k];
      q[first + k * stride] = new_q[k];
      sum += static_cast<double>(new_p[k]) * new_q[k];
    }
    return sum;
  }

  /// Returns the terms of r . z.
  template <int n>
  FDTDK_CELL double advance(Offset first, Offset stride, float alpha) const {
    float new_step[n];
    float new_r[n];
    float new_z[n];
    FDTDK_UNROLL
    for (int k = 0; k < n; ++k) {
      const Offset i = first + k * stride;
      new_step[k] = step[i] + alpha * p[i];
      new_r[k] = r[i] - alpha * q[i];
      new_z[k] = preconditioner[i] * new_r[k];
    }
    double sum = 0;
    FDTDK_UNROLL
    for (int k = 0; k < n; ++k) {
      step[first + k * stride] = new_step[k];
      r[first + k * stride] = new_r[k];
      z[first + k * stride] = new_z[k];
      sum += static_cast<double>(new_r[k]) * new_z[k];
    }
    return sum;
  }
};

/// Finds the gradient in `r`, and the diagonal in `preconditioner`.
struct PcgStart {
  static constexpr const char* kernel = "fdtdk_pcg_start";
  Extent extent;
  PcgVectors v;
  PcgScalars fresh;
  float inverse_radius;
  bool precondition;

  FDTDK_CELL double operator()(const Cell& cell) const {
    const Offset i = cell.index;
    const float diagonal = v.preconditioner[i];
    // Opt's own: unlike 1 / diagonal, it stays bounded where nothing holds an unknown.
    const float root = 1 + sqrtf(diagonal);
    float scale = root * root;
    if (v.damping != nullptr) {
      v.damping[i] = fmaxf(diagonal, 1e-6F) * inverse_radius;
      scale = diagonal + v.damping[i];
    }
    const float factor = precondition ? 1 / scale : 1;
    const float residual = -v.r[i];
    v.preconditioner[i] = factor;
    v.r[i] = residual;
    v.z[i] = factor * residual;
    v.step[i] = v.p[i] = v.q[i] = 0;
    if (!is_finite_number(diagonal)) return diagonal;  // or else it would look converged
    return static_cast<double>(factor * residual) * residual;
  }
  FDTDK_CELL void finish(double total) const {
    *v.scalars = fresh;
    v.scalars->take_first_residual(total);
  }
};

/// A system, which has the two passes for a cell, for a problem that has put J^T J z in `product`.
struct StoredProduct {
  static constexpr const char* turn_kernel = "fdtdk_pcg_turn";
  static constexpr const char* advance_kernel = "fdtdk_pcg_advance";
  const float* product;

  FDTDK_CELL double turn(const PcgVectors& v, Offset i, float beta) const {
    const float value[1] = {product[i]};
    return v.turn(i, 0, value, beta);
  }
  static FDTDK_CELL double advance(const PcgVectors& v, Offset i, float alpha) {
    return v.advance<1>(i, 0, alpha);
  }
};

template <class System>
struct PcgTurn {
  static constexpr const char* kernel = System::turn_kernel;
  Extent extent;
  PcgVectors v;
  System system;

  FDTDK_CELL double operator()(const Cell& cell) const {
    return system.turn(v, cell.index, v.scalars->beta);
  }
  FDTDK_CELL void finish(double total) const { v.scalars->take_curvature(total); }
};

template <class System>
struct PcgAdvance {
  static constexpr const char* kernel = System::advance_kernel;
  Extent extent;
  PcgVectors v;
  System system;

  // The host queues iterations ahead, so some come after the end.
  FDTDK_CELL double operator()(const Cell& cell) const {
    if (v.scalars->state != PcgScalars::running) return 0;
    return system.advance(v, cell.index, v.scalars->alpha);
  }
  FDTDK_CELL void finish(double total) const { v.scalars->take_residual(total); }
};

/// Adds the step to x. The total is the damping's share of the model.
struct TakeStep {
  static constexpr const char* kernel = "fdtdk_take_step";
  Extent extent;
  PcgVectors v;
  float* x;
  double* result;

  FDTDK_CELL double operator()(const Cell& cell) const {
    const float step = v.step[cell.index];
    x[cell.index] += step;
    return v.damping != nullptr ? 0.5 * v.damping[cell.index] * step * step : 0.0;
  }
  FDTDK_CELL void finish(double total) const { *result = total; }
};

/// The threads of a block that sums, and of one that stays for a whole linear solve.
constexpr int summing_threads = 256;
constexpr int resident_threads = 1024;

}  // namespace fdtdk::image::detail
