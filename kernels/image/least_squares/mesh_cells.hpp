#pragma once

// Draws a displaced grid. Each square is two triangles, split from (x + 1, y) to (x, y + 1). Where
// several cover a sample, the last in memory wins, so the picture does not depend on any timing.

#include "image/least_squares/rigid_cells.hpp"

namespace fdtdk::image::detail {

struct Triangle {
  Offset samples[3];
  Pair corners[3];

  /// Twice the signed area of a, b and c.
  static FDTDK_CELL float area(Pair a, Pair b, Pair c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
  }
  FDTDK_CELL float area() const { return area(corners[0], corners[1], corners[2]); }
  FDTDK_CELL float weight(int corner, int x, int y) const {
    const Pair point = {static_cast<float>(x), static_cast<float>(y)};
    return area(point, corners[(corner + 1) % 3], corners[(corner + 2) % 3]) / area();
  }
};

struct TriangleMesh {
  Extent extent;
  const float* displacement;
  Pair samples_per_unit;
  unsigned* owners;  ///< One more than the number of the triangle on each sample, or 0.

  FDTDK_CELL Triangle triangle(unsigned number) const {
    const auto width = static_cast<unsigned>(extent.size[0]);
    const unsigned half = number % 2;
    const unsigned across[3] = {half, 1 - half, half};
    const unsigned down[3] = {half, half, 1 - half};
    Triangle t{};
    FDTDK_UNROLL
    for (int k = 0; k < 3; ++k) {
      const unsigned x = number / 2 % width + across[k];
      const unsigned y = number / 2 / width + down[k];
      const Offset i = t.samples[k] = static_cast<Offset>(y) * width + x;
      t.corners[k] = {
          static_cast<float>(x) + displacement[i] * samples_per_unit.x,
          static_cast<float>(y) + displacement[extent.count() + i] * samples_per_unit.y};
    }
    return t;
  }
};

// NOLINTNEXTLINE(readability-non-const-parameter)
FDTDK_CELL void raise_to(unsigned* place, unsigned value) {
#if defined(__CUDACC__) || defined(__CUDACC_RTC__)
  atomicMax(place, value);
#else
  unsigned seen = 0;
  while (seen < value && !__atomic_compare_exchange_n(place, &seen, value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED)) {
  }
#endif
}

struct ClaimSamples {
  static constexpr const char* kernel = "fdtdk_claim_samples";
  Extent extent;
  TriangleMesh mesh;
  const float* mask;

  FDTDK_CELL void operator()(const Cell& cell) const {
    if (cell.at[0] + 1 == extent.size[0] || cell.at[1] + 1 == extent.size[1]) return;
    const float* top = mask + cell.index;
    const float* bottom = top + extent.size[0];
    if (!(top[0] > 0 && top[1] > 0 && bottom[0] > 0 && bottom[1] > 0)) return;
    for (unsigned half = 0; half < 2; ++half) claim(2 * static_cast<unsigned>(cell.index) + half);
  }

  static FDTDK_CELL void span(float a, float b, float c, int size, int& first, int& end) {
    const auto limit = static_cast<float>(size);
    first = static_cast<int>(fminf(fmaxf(fminf(a, fminf(b, c)), 0), limit));
    end = static_cast<int>(fminf(fmaxf(fmaxf(a, fmaxf(b, c)) + 1.01F, 0), limit));
    if (end > size) end = size;  // a float cannot hold every size
  }

  FDTDK_CELL void claim(unsigned number) const {
    constexpr float seam = -1e-3F;  // so that rounding leaves no gap between two triangles
    const Triangle t = mesh.triangle(number);
    if (!(t.area() > 0)) return;
    int left = 0, right = 0, top = 0, bottom = 0;
    span(t.corners[0].x, t.corners[1].x, t.corners[2].x, extent.size[0], left, right);
    span(t.corners[0].y, t.corners[1].y, t.corners[2].y, extent.size[1], top, bottom);
    for (int y = top; y < bottom; ++y) {
      for (int x = left; x < right; ++x) {
        if (t.weight(0, x, y) >= seam && t.weight(1, x, y) >= seam && t.weight(2, x, y) >= seam) {
          raise_to(mesh.owners + extent.cell(x, y, 0).index, number + 1);
        }
      }
    }
  }
};

struct PaintSamples {
  static constexpr const char* kernel = "fdtdk_paint_samples";
  Extent extent;
  TriangleMesh mesh;
  const float* in;
  float* out;
  int channels;

  FDTDK_CELL void operator()(const Cell& cell) const {
    const unsigned owner = mesh.owners[cell.index];
    if (owner == 0) return;
    const Triangle t = mesh.triangle(owner - 1);
    const float second = t.weight(1, cell.at[0], cell.at[1]);
    const float third = t.weight(2, cell.at[0], cell.at[1]);
    for (int channel = 0; channel < channels; ++channel) {
      const float* plane = in + channel * extent.count();
      const float base = plane[t.samples[0]];
      out[channel * extent.count() + cell.index] =
          base + second * (plane[t.samples[1]] - base) + third * (plane[t.samples[2]] - base);
    }
  }
};

}  // namespace fdtdk::image::detail
