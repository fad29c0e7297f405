#pragma once

// The fluid operator at one frequency.

#include "image/cell.hpp"

namespace fdtdk::image::detail {

struct alignas(8) Complex {
  float re, im;

  FDTDK_CELL Complex operator+(Complex b) const { return {re + b.re, im + b.im}; }
  FDTDK_CELL Complex operator-(Complex b) const { return {re - b.re, im - b.im}; }
  FDTDK_CELL Complex operator*(float b) const { return {re * b, im * b}; }
};

/// A symmetric, positive definite matrix. `off[k]` joins the two axes other than k.
struct Symmetric3 {
  float diagonal[3];
  float off[3];

  FDTDK_CELL void multiply(Complex (&v)[3]) const {
    const Complex x = v[0] * diagonal[0] + v[1] * off[2] + v[2] * off[1];
    const Complex y = v[0] * off[2] + v[1] * diagonal[1] + v[2] * off[0];
    v[2] = v[0] * off[1] + v[1] * off[0] + v[2] * diagonal[2];
    v[0] = x;
    v[1] = y;
  }

  /// By L D L^T, which unlike the determinant cannot overflow for a fine spacing.
  FDTDK_CELL void solve(Complex (&v)[3]) const {
    const float first = 1 / diagonal[0];
    const float yx = off[2] * first;
    const float zx = off[1] * first;
    const float second = 1 / (diagonal[1] - yx * off[2]);
    const float rest = off[0] - yx * off[1];
    const float zy = rest * second;
    const Complex y = v[1] - v[0] * yx;
    v[2] = (v[2] - v[0] * zx - y * zy) * (1 / (diagonal[2] - zx * off[1] - zy * rest));
    v[1] = y * second - v[2] * zy;
    v[0] = v[0] * first - v[1] * yx - v[2] * zx;
  }
};

struct FluidSpectrum {
  static constexpr const char* kernel = "fdtdk_fluid_spectrum";
  Extent extent;  ///< Of the half that a real transform keeps.
  Extent whole;
  Complex* spectrum;
  float inverse_spacing[3];
  float alpha, beta, gamma;
  float normalisation;
  int power;
  bool inverse;
  bool divergence_free;

  /// What the second difference, negated, and the central difference multiply a wave by.
  FDTDK_CELL void symbols(const Cell& cell, int axis, float& second, float& central) const {
    const int n = whole.size[axis];
    const int k = cell.at[axis] > n / 2 ? cell.at[axis] - n : cell.at[axis];
    const float part = static_cast<float>(k) / static_cast<float>(n);
#if defined(__CUDACC__) || defined(__CUDACC_RTC__)
    const float sine = sinpif(part);
    const float cosine = cospif(part);
#else
    const float sine = std::sin(3.14159265F * part);
    const float cosine = 2 * k == n ? 0 : std::cos(3.14159265F * part);
#endif
    const float slope = 2 * sine * inverse_spacing[axis];
    second = slope * slope;
    central = slope * cosine;
  }

  FDTDK_CELL void operator()(const Cell& cell) const {
    Complex v[3] = {};
    float q[3];
    float s[3];
    FDTDK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < whole.dimensions()) v[axis] = spectrum[axis * extent.count() + cell.index];
      v[axis] = v[axis] * normalisation;
      symbols(cell, axis, q[axis], s[axis]);
    }
    const float common = gamma + alpha * (q[0] + q[1] + q[2]);
    const Symmetric3 matrix = {{common + beta * q[0], common + beta * q[1], common + beta * q[2]},
                               {beta * s[1] * s[2], beta * s[0] * s[2], beta * s[0] * s[1]}};
    for (int turn = 0; turn < power; ++turn) {
      // Where the matrix is 0, so is its pseudo-inverse.
      if (inverse && common > 0) {
        matrix.solve(v);
      } else {
        matrix.multiply(v);
      }
    }
    const float square = s[0] * s[0] + s[1] * s[1] + s[2] * s[2];
    Complex along = {};
    if (divergence_free && square > 0) {
      along = (v[0] * s[0] + v[1] * s[1] + v[2] * s[2]) * (1 / square);
    }
    FDTDK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis >= whole.dimensions()) continue;
      spectrum[axis * extent.count() + cell.index] = v[axis] - along * s[axis];
    }
  }
};

}  // namespace fdtdk::image::detail
