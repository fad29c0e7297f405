#pragma once

// A pointwise operation has `terms`, and a `value` of their numbers at one place.

#include "image/cell.hpp"

namespace fdtdk::image::detail {

constexpr int pointwise_threads = 256;
constexpr int pointwise_per_thread = 4;

/// An array, or else a number.
struct Term {
  const float* values;
  float number;

  FDTDK_CELL float at(Offset index) const { return values != nullptr ? values[index] : number; }
};

struct Combine {
  static constexpr const char* kernel = "fdtdk_image_combine";
  static constexpr int arity = 4;
  Term terms[arity];

  FDTDK_CELL float value(const float* x) const { return x[0] * x[1] + x[2] * x[3]; }
};

struct ApplyUnary {
  static constexpr const char* kernel = "fdtdk_image_unary";
  static constexpr int arity = 1;
  Term terms[arity];
  Unary function;

  FDTDK_CELL float value(const float* x) const {
    const float a = x[0];
    switch (function) {
      case Unary::absolute:
        return fabsf(a);
      case Unary::sign:
        return fabsf(a) > 0 ? copysignf(1, a) : a;
      case Unary::square_root:
        return sqrtf(a);
      case Unary::exp:
        return expf(a);
      case Unary::log:
        return logf(a);
      case Unary::sin:
        return sinf(a);
      case Unary::cos:
        return cosf(a);
      case Unary::floor:
        return floorf(a);
      case Unary::round:
        return rintf(a);
    }
    return a;
  }
};

struct ApplyBinary {
  static constexpr const char* kernel = "fdtdk_image_binary";
  static constexpr int arity = 2;
  Term terms[arity];
  Binary function;

  FDTDK_CELL float value(const float* x) const {
    const float a = x[0];
    const float b = x[1];
    switch (function) {
      case Binary::add:
        return a + b;
      case Binary::subtract:
        return a - b;
      case Binary::multiply:
        return a * b;
      case Binary::divide:
        return a / b;
      case Binary::minimum:
        return least(a, b);
      case Binary::maximum:
        return greatest(a, b);
      case Binary::power:
        return powf(a, b);
      case Binary::atan2:
        return atan2f(a, b);
      case Binary::shrink:
        return copysignf(greatest(fabsf(a) - b, 0.0F), a);
      case Binary::less:
        return a < b ? 1 : 0;
      case Binary::less_equal:
        return a <= b ? 1 : 0;
      case Binary::equal:
        return a == b ? 1 : 0;
      case Binary::not_equal:
        return a != b ? 1 : 0;
    }
    return a;
  }
};

struct DotChannels {
  static constexpr const char* kernel = "fdtdk_image_dot_channels";
  Extent extent;
  const float* a;
  const float* b;
  float* out;
  int channels;

  FDTDK_CELL void operator()(const Cell& cell) const {
    float sum = 0;
    Offset at = cell.index;
    for (int channel = 0; channel < channels; ++channel, at += extent.count()) sum += a[at] * b[at];
    out[cell.index] = sum;
  }
};

}  // namespace fdtdk::image::detail
