#pragma once

// Where two images overlap, and their values there.

#include <algorithm>
#include <fdtdk/image/context.hpp>
#include <fdtdk/image/image.hpp>

#include "image/engine.hpp"
#include "image/registration/cells.hpp"

namespace fdtdk::image::detail {

/// The region that the cells of a grid cover.
class FieldOfView {
 public:
  FieldOfView(Context& context, const Grid& grid);

  /// Leaves out a rim of this width, or of an eighth of a side that is too short for that.
  void set_margin(double margin);

  /// Writes 1 where x, or x + displacement(x), lies within it, and 0 elsewhere.
  void mark(const ImageView& mask) const;
  void mark(const ConstImageView& displacement, const ImageView& mask) const;

 private:
  Context& context_;
  Grid grid_;
  Scratch scratch_;
  ImageView ones_;
};

/// Sums over the overlap. Those of products are taken about the means.
struct Moments {
  double count = 0;
  double moving_mean = 0, fixed_mean = 0;
  double moving_squares = 0, fixed_squares = 0, products = 0;

  /// Whether both images, with values from 0 to 1, vary by more than their rounding.
  bool has_contrast() const { return std::min(moving_squares, fixed_squares) > 1e-12 * count; }
};

/// Both images at a few thousand places, in the host's memory: enough for statistics, whatever the
/// images' size. It is valid until the context takes other samples.
struct OverlapSamples {
  Extent extent;
  int channels;
  const float* overlap;
  const float* moving;
  const float* fixed;

  Moments moments(int channel) const;
  /// Pearson's, pooled over the channels. It is 0 if either image is flat.
  double correlation() const;
  /// The samples that lie in the overlap.
  double count() const;
};

/// The grid, or a coarser one over the same region with about `most` samples.
Grid sampling_grid(const Grid& grid, double most);

/// All three images have one grid.
OverlapSamples sample_warped(Context& context, const Grid& places, const ConstImageView& overlap,
                             const ConstImageView& warped, const ConstImageView& fixed);

/// Samples `fixed` at x and `moving` at x + displacement(x).
OverlapSamples sample_displaced(Context& context, const Grid& places, const FieldOfView& view,
                                const ConstImageView& moving, const ConstImageView& fixed,
                                const Affine& displacement);

}  // namespace fdtdk::image::detail
