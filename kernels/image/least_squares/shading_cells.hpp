#pragma once

// Shape from shading. The depth is X = depth + u, with the unknown u kept apart: the normals come
// from differences that a float of X itself would round. P = X ray is the point that a sample sees.
// The error e is the shading of the normal less the intensity. The residuals are
//   sqrt(fit) u,
//   sqrt(shading) continuity (e - the next e), along x and y, and
//   sqrt(smoothness) (4 P - the four neighbours' P), where no depth edge is near.

#include "image/least_squares/pcg.hpp"

namespace fdtdk::image::detail {

/// A value with its derivatives by the depths here, to the left and above.
struct Jet {
  float value, here, left, above;

  FDTDK_CELL Jet operator+(const Jet& b) const {
    return {value + b.value, here + b.here, left + b.left, above + b.above};
  }
  FDTDK_CELL Jet operator-(const Jet& b) const { return *this + b * -1.0F; }
  FDTDK_CELL Jet operator*(float b) const { return {value * b, here * b, left * b, above * b}; }
  FDTDK_CELL Jet operator*(const Jet& b) const {
    Jet product = *this * b.value + b * value;
    product.value = value * b.value;
    return product;
  }
  FDTDK_CELL Jet inverse_root() const {
    const float root = 1 / sqrtf(value);
    Jet result = *this * (-0.5F * root / value);
    result.value = root;
    return result;
  }
};

/// What the residuals are made of, at one sample.
struct ShadingTerms {
  float error;
  float bend[3];
};

struct ShadingScene {
  Extent extent;
  const float* depth;
  const float* intensity;
  const float* continuity;
  float inverse_focal[2];
  float principal[2];
  float lighting[9];
  float fit, smoothness, shading, depth_edge;

  Jet* errors;
  float* gates;  ///< 1 where the smoothness counts, else 0.
  ShadingTerms* terms;

  FDTDK_CELL bool is_valid(Offset i) const { return depth[i] > 0 && depth[i] < 3e38F; }
  FDTDK_CELL bool is_interior(int x, int y) const {
    return x > 0 && y > 0 && x + 1 < extent.size[0] && y + 1 < extent.size[1];
  }
  FDTDK_CELL Offset index(int x, int y) const { return extent.cell(x, y, 0).index; }
  FDTDK_CELL float ray(int axis, int at) const {
    return (static_cast<float>(at) - principal[axis]) * inverse_focal[axis];
  }
  /// The weight of the squared change of e, from (x, y) to the next sample along an axis.
  FDTDK_CELL float link(int axis, int x, int y) const {
    const float weight = is_interior(x, y) ? continuity[axis * extent.count() + index(x, y)] : 0;
    return shading * weight * weight;
  }

  /// X at i less X at j.
  FDTDK_CELL float rise(const float* u, Offset i, Offset j) const {
    return (depth[i] - depth[j]) + (u[i] - u[j]);
  }

  FDTDK_CELL Jet error(const float* u, int x, int y) const {
    const Offset i = index(x, y);
    const Offset up = i - extent.size[0];
    if (!is_interior(x, y) || !is_valid(i) || !is_valid(i - 1) || !is_valid(up)) return {};
    const Jet left = {depth[i - 1] + u[i - 1], 0, 1, 0};
    const Jet above = {depth[up] + u[up], 0, 0, 1};
    Jet nx = above * Jet{rise(u, i, i - 1), 1, -1, 0} * (1 / inverse_focal[0]);
    Jet ny = left * Jet{rise(u, i, up), 1, 0, -1} * (1 / inverse_focal[1]);
    Jet nz = nx * -ray(0, x) - ny * ray(1, y) - left * above;
    const Jet square = nx * nx + ny * ny + nz * nz;
    const Jet scale = square.value > 0 ? square.inverse_root() : Jet{1, 0, 0, 0};
    nx = nx * scale;
    ny = ny * scale;
    nz = nz * scale;
    const float* l = lighting;
    Jet e = ny * l[1] + nz * l[2] + nx * l[3] + nx * ny * l[4] + ny * nz * l[5] +
            nz * nz * (2 * l[6]) + nz * nx * l[7] + nx * nx * (l[8] - l[6]) -
            ny * ny * (l[8] + l[6]);
    e.value += l[0] - (0.5F * intensity[i] + 0.25F * (intensity[i - 1] + intensity[up]));
    return e;
  }

  FDTDK_CELL bool is_smooth(const float* u, int x, int y) const {
    const Offset i = index(x, y);
    if (!is_interior(x, y) || !is_valid(i)) return false;
    const Offset neighbours[4] = {i - 1, i + 1, i - extent.size[0], i + extent.size[0]};
    bool smooth = true;
    FDTDK_UNROLL
    for (const Offset j : neighbours) smooth &= is_valid(j) && fabsf(rise(u, i, j)) < depth_edge;
    return smooth;
  }

  /// The rays of the neighbours add up to four times this one, so only differences are left.
  FDTDK_CELL ShadingTerms terms_of(float e, const float* u, bool is_direction, int x, int y) const {
    const Offset i = index(x, y);
    if (gates[i] == 0) return {e, {0, 0, 0}};
    const auto over = [&](Offset j) { return is_direction ? u[i] - u[j] : rise(u, i, j); };
    const float left = over(i - 1);
    const float right = over(i + 1);
    const float above = over(i - extent.size[0]);
    const float below = over(i + extent.size[0]);
    const float sum = left + right + above + below;
    return {e,
            {sum * ray(0, x) + (right - left) * inverse_focal[0],
             sum * ray(1, y) + (below - above) * inverse_focal[1], sum}};
  }
};

/// Sets the scene's errors, gates and terms for the unknowns u.
struct ShadingEvaluate {
  static constexpr const char* kernel = "fdtdk_shading_evaluate";
  Extent extent;
  ShadingScene scene;
  const float* u;

  FDTDK_CELL void operator()(const Cell& cell) const {
    const Jet e = scene.errors[cell.index] = scene.error(u, cell.at[0], cell.at[1]);
    scene.gates[cell.index] = scene.is_smooth(u, cell.at[0], cell.at[1]) ? 1 : 0;
    scene.terms[cell.index] = scene.terms_of(e.value, u, false, cell.at[0], cell.at[1]);
  }
};

/// Sets the terms to their derivatives in the direction u, which is 0 in the holes.
struct ShadingPush {
  static constexpr const char* kernel = "fdtdk_shading_push";
  Extent extent;
  ShadingScene scene;
  const float* u;

  FDTDK_CELL void operator()(const Cell& cell) const {
    const Offset i = cell.index;
    const Jet e = scene.errors[i];
    const float change = scene.is_interior(cell.at[0], cell.at[1])
                             ? e.here * u[i] + e.left * u[i - 1] + e.above * u[i - extent.size[0]]
                             : 0;
    scene.terms[i] = scene.terms_of(change, u, true, cell.at[0], cell.at[1]);
  }
};

struct ShadingCost {
  static constexpr const char* kernel = "fdtdk_shading_cost";
  Extent extent;
  ShadingScene scene;
  const float* u;
  double* result;

  static FDTDK_CELL double square(double a) { return a * a; }
  FDTDK_CELL double operator()(const Cell& cell) const {
    const Offset i = cell.index;
    const ShadingTerms t = scene.terms[i];
    double sum = scene.smoothness * (square(t.bend[0]) + square(t.bend[1]) + square(t.bend[2]));
    sum += scene.fit * square(u[i]);
    FDTDK_UNROLL
    for (int axis = 0; axis < 2; ++axis) {
      const float weight = scene.link(axis, cell.at[0], cell.at[1]);
      if (weight != 0) sum += weight * square(t.error - scene.terms[i + extent.stride(axis)].error);
    }
    return sum;
  }
  FDTDK_CELL void finish(double total) const { *result = total / 2; }
};

/// J^T times the residuals that the terms and u make.
struct ShadingPull {
  static constexpr const char* kernel = "fdtdk_shading_pull";
  Extent extent;
  ShadingScene scene;
  const float* u;
  float* out;

  /// The derivative of the cost by e, at an interior sample.
  FDTDK_CELL float by_error(int x, int y) const {
    const ShadingTerms* t = scene.terms + scene.index(x, y);
    const int width = extent.size[0];
    return scene.link(0, x, y) * (t->error - t[1].error) +
           scene.link(0, x - 1, y) * (t->error - t[-1].error) +
           scene.link(1, x, y) * (t->error - t[width].error) +
           scene.link(1, x, y - 1) * (t->error - t[-width].error);
  }

  FDTDK_CELL void operator()(const Cell& cell) const {
    const Offset i = cell.index;
    const float ray[2] = {scene.ray(0, cell.at[0]), scene.ray(1, cell.at[1])};
    float sum = scene.fit * u[i];
    // This sample, the two whose normals it is part of, and its other two neighbours.
    const int across[5] = {0, 1, 0, -1, 0};
    const int down[5] = {0, 0, 1, 0, -1};
    FDTDK_UNROLL
    for (int k = 0; k < 5; ++k) {
      const int x = cell.at[0] + across[k];
      const int y = cell.at[1] + down[k];
      if (!scene.is_interior(x, y)) continue;
      const float* bend = scene.terms[scene.index(x, y)].bend;
      sum += (k == 0 ? 4.0F : -1.0F) * scene.smoothness *
             (bend[0] * ray[0] + bend[1] * ray[1] + bend[2]);
      const Jet& e = scene.errors[scene.index(x, y)];
      if (k < 3) sum += (k == 0 ? e.here : k == 1 ? e.left : e.above) * by_error(x, y);
    }
    out[i] = scene.is_valid(i) ? sum : 0;
  }
};

struct ShadingDiagonal {
  static constexpr const char* kernel = "fdtdk_shading_diagonal";
  Extent extent;
  ShadingScene scene;
  float* out;

  /// The derivative, by this cell's depth, of the e that lies `across` and `down` from it.
  FDTDK_CELL float slope(const Cell& cell, int across, int down) const {
    const int x = cell.at[0] + across;
    const int y = cell.at[1] + down;
    if (across < 0 || down < 0 || across + down > 1 || !scene.is_interior(x, y)) return 0;
    const Jet& e = scene.errors[scene.index(x, y)];
    if (across + down == 0) return e.here;
    return across == 1 ? e.left : e.above;
  }

  FDTDK_CELL void operator()(const Cell& cell) const {
    const float ray[2] = {scene.ray(0, cell.at[0]), scene.ray(1, cell.at[1])};
    const float bending = scene.smoothness * (ray[0] * ray[0] + ray[1] * ray[1] + 1);
    float sum = scene.fit;
    for (int near = 0; near < 9; ++near) {
      const int across = near % 3 - 1;
      const int down = near / 3 - 1;
      const int x = cell.at[0] + across;
      const int y = cell.at[1] + down;
      if (!scene.is_interior(x, y)) continue;
      const float along_x = slope(cell, across, down) - slope(cell, across + 1, down);
      const float along_y = slope(cell, across, down) - slope(cell, across, down + 1);
      sum += scene.link(0, x, y) * along_x * along_x + scene.link(1, x, y) * along_y * along_y;
      if (across != 0 && down != 0) continue;
      sum += (across == down ? 16.0F : 1.0F) * bending * scene.gates[scene.index(x, y)];
    }
    out[cell.index] = sum;
  }
};

}  // namespace fdtdk::image::detail
