#pragma once

#include <cstddef>

#include "image/registration/cells.hpp"
#include "image/registration/overlap.hpp"

namespace fdtdk::image::detail {

/// Scratch memory for images of up to a size.
class Slot {
 public:
  Slot(Scratch& scratch, std::size_t floats) : data_(scratch.take(floats)) {}

  ImageView as(const Grid& grid, int channels) const {
    return {grid, {data_, grid.count() * channels}, channels};
  }
  ImageView as_field(const Grid& grid) const { return as(grid, grid.dimensions()); }

 private:
  float* data_;
};

/// The squared difference between the fixed image and the warped moving one, over their overlap and
/// after an intensity map, at one level of the pyramid.
class Metric {
 public:
  /// It starts at the full size, with no displacement.
  Metric(Context& context, const ConstImageView& moving, const ConstImageView& fixed,
         bool matches_intensities);

  /// The grid of the fixed image at this level.
  const Grid& grid() const { return fixed_.grid(); }
  /// The part of the fixed image that overlaps the moving one without a displacement.
  double initial_share() const { return initial_share_; }
  double initial_correlation();

  void set_level(int level);
  /// Searches for a rigid transform, and learns whether the contrast is inverted.
  Affine find_start();

  enum class Fit { nothing, gain_and_offset, whole_map };
  /// Finds the overlap anew and fits the intensity map, which both stay as they are until the next
  /// call. Returns `evaluate(displacement)`.
  double update(const ConstImageView& displacement, Fit fit);
  /// In the fixed image's units squared, and scaled to the size of the initial overlap.
  double evaluate(const ConstImageView& displacement);

  /// These three are of the last evaluation. Its negated gradient is written to `force`.
  void find_force(const PaddedField& force) const;
  bool is_exact() const;
  double correlation();

  /// One channel that the next evaluation overwrites.
  ImageView spare() const { return residual_.as(grid(), 1); }

 private:
  ImageView image(const Slot& slot) const { return slot.as(grid(), channels_); }
  ImageView overlap() const { return overlap_.as(grid(), 1); }
  Grid moving_grid(int level) const;
  void normalise_inputs(const ConstImageView& moving, const ConstImageView& fixed);
  OverlapSamples samples();
  void fit_maps(Fit fit);
  double compare();

  Context& context_;
  Engine& engine_;
  bool matches_intensities_;
  int channels_;
  Grid full_moving_grid_;
  Grid full_fixed_grid_;
  FieldOfView view_;
  Scratch scratch_;
  Slot full_moving_, coarse_moving_, full_fixed_, coarse_fixed_;
  Slot warped_, residual_, drive_, overlap_;
  IntensityMap* maps_;  // on the device
  ConstImageView moving_, fixed_;

  double unit_ = 1;  // of the normalised fixed image
  int polarity_ = 1;
  double initial_share_ = 0;
  double overlap_count_ = 0;
  double mean_square_ = 0;
};

}  // namespace fdtdk::image::detail
