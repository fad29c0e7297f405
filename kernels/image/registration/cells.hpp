#pragma once

// The passes of a registration.

#include "image/cell.hpp"

namespace fdtdk::image::detail {

/// Grey-scale erosion or dilation: the least or the greatest of a sample and its face neighbours.
struct Morphology {
  static constexpr const char* kernel = "fdtdk_morphology";
  Extent extent;
  const float* in;
  float* out;
  bool erodes;

  FDTDK_CELL float fold(float a, float b) const { return erodes ? least(a, b) : greatest(a, b); }

  FDTDK_CELL void operator()(const Cell& cell) const {
    float value = in[cell.index];
    FDTDK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Offset stride = extent.stride(axis);
      if (cell.at[axis] > 0) value = fold(value, in[cell.index - stride]);
      if (cell.at[axis] + 1 < extent.size[axis]) value = fold(value, in[cell.index + stride]);
    }
    out[cell.index] = value;
  }
};

/// A position that runs from -1 to 1 across the image, and so means the same at every level.
struct UnitPosition {
  float at[3];

  FDTDK_CELL UnitPosition(const Extent& extent, const Cell& cell) {
    FDTDK_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      at[axis] =
          static_cast<float>(2 * cell.at[axis] + 1) / static_cast<float>(extent.size[axis]) - 1;
  }
};

/// The displacement at_centre + to_rim p, at the UnitPosition p.
struct Affine {
  float at_centre[3];
  float to_rim[3][3];

  FDTDK_CELL float component(int axis, const UnitPosition& p) const {
    const float* row = to_rim[axis];
    return at_centre[axis] + row[0] * p.at[0] + row[1] * p.at[1] + row[2] * p.at[2];
  }
};

struct AffineField {
  static constexpr const char* kernel = "fdtdk_affine_field";
  Extent extent;
  Affine affine;
  float* out;

  FDTDK_CELL void operator()(const Cell& cell) const {
    const UnitPosition position(extent, cell);
    FDTDK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis >= extent.dimensions()) continue;
      out[axis * extent.count() + cell.index] = affine.component(axis, position);
    }
  }
};

constexpr int tone_knots = 17;
constexpr int bias_terms = 9;

/// The quadratic polynomials of the position, without the constant. In 2D the first five suffice.
struct BiasBasis {
  float at[bias_terms];

  FDTDK_CELL BiasBasis(const Extent& extent, const Cell& cell) {
    const UnitPosition position(extent, cell);
    const float* p = position.at;
    at[0] = p[0];
    at[1] = p[1];
    at[2] = p[0] * p[1];
    at[3] = p[0] * p[0] - 1.0F / 3;
    at[4] = p[1] * p[1] - 1.0F / 3;
    at[5] = p[2];
    at[6] = p[0] * p[2];
    at[7] = p[1] * p[2];
    at[8] = p[2] * p[2] - 1.0F / 3;
  }

  FDTDK_CELL float sum(const float* factors) const {
    float total = 0;
    FDTDK_UNROLL
    for (int k = 0; k < bias_terms; ++k) total += factors[k] * at[k];
    return total;
  }
};

/// Where a value from 0 to 1 lies among the knots of a tone curve.
struct ToneSegment {
  int first;
  float fraction;

  FDTDK_CELL explicit ToneSegment(float value)
      : first(clamped(static_cast<int>(value * (tone_knots - 1)), 0, tone_knots - 2)),
        fraction(value * (tone_knots - 1) - static_cast<float>(first)) {}

  FDTDK_CELL float rise(const float* tone) const { return tone[first + 1] - tone[first]; }
  FDTDK_CELL float value(const float* tone) const { return tone[first] + fraction * rise(tone); }
};

/// Predicts a channel of the fixed image from the moving one's value m at the position x, as
/// tone(m) (1 + gain(x)) + offset(x). The tone curve is piecewise linear.
struct IntensityMap {
  float tone[tone_knots];
  float gain[bias_terms];
  float offset[bias_terms];
};

/// The residual, fixed - map(warped), which is 0 outside the overlap. The drive is the residual
/// times the map's slope.
struct Mismatch {
  static constexpr const char* kernel = "fdtdk_mismatch";
  Extent extent;
  const IntensityMap* maps;
  const float* overlap;
  const float* warped;
  const float* fixed;
  float* residual;
  float* drive;
  int channels;

  FDTDK_CELL void operator()(const Cell& cell) const {
    const BiasBasis basis(extent, cell);
    Offset i = cell.index;
    for (int channel = 0; channel < channels; ++channel, i += extent.count()) {
      const IntensityMap& map = maps[channel];
      const ToneSegment segment(warped[i]);
      const float gain = 1 + basis.sum(map.gain);
      const float predicted = segment.value(map.tone) * gain + basis.sum(map.offset);
      const float miss = overlap[cell.index] * (fixed[i] - predicted);
      residual[i] = miss;
      drive[i] = miss * gain * segment.rise(map.tone) * (tone_knots - 1);
    }
  }
};

/// A field on a grid that is padded to sizes with small prime factors, for the FFT.
struct PaddedField {
  Extent extent;
  float inverse_spacing[3];
  float* values;

  FDTDK_CELL float& at(int axis, const Cell& cell) const {
    return values[axis * extent.count() + extent.cell(cell.at[0], cell.at[1], cell.at[2]).index];
  }
};

/// The drive times the gradient of warped, summed over the channels, and 0 in the padding.
struct ImageForce {
  static constexpr const char* kernel = "fdtdk_image_force";
  Extent extent;
  Extent image;
  PaddedField force;
  const float* warped;
  const float* drive;
  int channels;

  FDTDK_CELL float component(int axis, const Cell& cell) const {
    const Offset before = cell.at[axis] > 0 ? image.stride(axis) : 0;
    const Offset after = cell.at[axis] + 1 < image.size[axis] ? image.stride(axis) : 0;
    float sum = 0;
    for (int channel = 0; channel < channels; ++channel) {
      const Offset i = channel * image.count() + cell.index;
      sum += drive[i] * (warped[i + after] - warped[i - before]);
    }
    return sum * force.inverse_spacing[axis] * (before != 0 && after != 0 ? 0.5F : 1.0F);
  }

  FDTDK_CELL void operator()(const Cell& cell) const {
    const bool inside =
        cell.at[0] < image.size[0] && cell.at[1] < image.size[1] && cell.at[2] < image.size[2];
    FDTDK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis >= image.dimensions()) continue;
      force.at(axis, cell) =
          inside ? component(axis, image.cell(cell.at[0], cell.at[1], cell.at[2])) : 0;
    }
  }
};

/// The largest component of the velocity, in samples.
struct Speed {
  static constexpr const char* kernel = "fdtdk_speed";
  Extent extent;
  PaddedField velocity;
  float* out;

  FDTDK_CELL void operator()(const Cell& cell) const {
    float speed = 0;
    FDTDK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis >= extent.dimensions()) continue;
      speed = greatest(speed, fabsf(velocity.at(axis, cell)) * velocity.inverse_spacing[axis]);
    }
    out[cell.index] = speed;
  }
};

/// The displacement that the velocity makes in `duration`.
struct Stride {
  static constexpr const char* kernel = "fdtdk_stride";
  Extent extent;
  PaddedField velocity;
  float duration;
  float* out;

  FDTDK_CELL void operator()(const Cell& cell) const {
    for (int axis = 0; axis < extent.dimensions(); ++axis) {
      out[axis * extent.count() + cell.index] = duration * velocity.at(axis, cell);
    }
  }
};

}  // namespace fdtdk::image::detail
