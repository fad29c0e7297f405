#pragma once

// The choices that operations take. Device code reads this too, so it includes nothing.

namespace fdtdk::image {

enum class Unary { absolute, sign, square_root, exp, log, sin, cos, floor, round };

/// Comparisons give 1 or 0. `minimum` and `maximum` pass a NaN on. `shrink` is the soft threshold,
/// sign(a) max(|a| - b, 0).
enum class Binary {
  add,
  subtract,
  multiply,
  divide,
  minimum,
  maximum,
  power,
  atan2,
  shrink,
  less,
  less_equal,
  equal,
  not_equal
};

enum class Reduction { sum, sum_of_squares, l1_norm, minimum, maximum };

/// `forward` is 0 at the last sample, and `backward` at the first. `central` is one-sided at both,
/// as numpy.gradient is.
enum class Difference { forward, backward, central };

/// How the samples a b c d go on beyond an edge, by SciPy's names. Where it interpolates, SciPy
/// calls the last two `grid-wrap` and `grid-constant`.
enum class Boundary {
  reflect,  ///< b a | a b c d
  mirror,   ///< c b | a b c d
  nearest,  ///< a a | a b c d
  wrap,     ///< c d | a b c d
  constant  ///< `fill`
};

/// SciPy's orders 0, 1 and 3. `cubic` is the interpolating B-spline.
enum class Interpolation { nearest, linear, cubic };

}  // namespace fdtdk::image
