#include "image/registration/overlap.hpp"

#include <algorithm>
#include <cmath>
#include <fdtdk/image/arithmetic.hpp>
#include <fdtdk/image/warping.hpp>
#include <numeric>

namespace fdtdk::image::detail {
namespace {

constexpr Sampling zero_outside = {Interpolation::nearest, Boundary::constant, 0};

ImageView fewest_cells(const Grid& grid, Scratch& scratch) {
  const Grid coarse = grid.resized({1, 1, grid.dimensions() - 1});
  return {coarse, {scratch.take(coarse.count()), coarse.count()}};
}

/// The grid whose samples lie where the displacement takes those of `grid`.
Grid displaced(const Grid& grid, const Affine& displacement) {
  const UnitPosition first(extent_of(grid), {});
  Vector index = {};
  Grid moved = grid;
  for (int axis = 0; axis < grid.dimensions(); ++axis) {
    index[axis] = displacement.component(axis, first) / grid.spacing[axis];
    const double half_side = static_cast<double>(grid.size[axis]) * grid.spacing[axis] / 2;
    for (int row = 0; row < 3; ++row) {
      for (int k = 0; k < 3; ++k) {
        moved.direction[3 * row + axis] +=
            grid.direction[3 * row + k] * displacement.to_rim[k][axis] / half_side;
      }
    }
  }
  moved.origin = grid.to_world(index);
  return moved;
}

/// The arrays of OverlapSamples on the device, in one block so that one copy fetches them.
class SampleBlock {
 public:
  SampleBlock(Context& context, const Grid& places, int channels)
      : engine_(Engine::of(context)), extent_(extent_of(places)), channels_(channels) {}

  ImageView overlap(const Grid& grid) const { return {grid, {data_, count_}}; }
  ImageView moving(const Grid& grid) const { return image(grid, 1); }
  ImageView fixed(const Grid& grid) const { return image(grid, 1 + channels_); }

  OverlapSamples fetch() const {
    const float* host = engine_.fetch_samples(data_, size_).data();
    return {extent_, channels_, host, host + count_, host + count_ * (1 + channels_)};
  }

 private:
  ImageView image(const Grid& grid, int first) const {
    return {grid, {data_ + first * count_, channels_ * count_}, channels_};
  }

  Engine& engine_;
  Extent extent_;
  int channels_;
  std::size_t count_ = extent_.count();
  std::size_t size_ = count_ * (1 + 2 * channels_);
  Scratch scratch_{engine_, size_};
  float* data_ = scratch_.take(size_);
};

}  // namespace

FieldOfView::FieldOfView(Context& context, const Grid& grid)
    : context_(context),
      grid_(grid),
      scratch_(Engine::of(context), 2),
      ones_(fewest_cells(grid, scratch_)) {
  assign(context, 1, ones_);
}

void FieldOfView::set_margin(double margin) {
  Grid inner = ones_.grid();
  Vector first = {};
  for (int axis = 0; axis < 3; ++axis) {
    const auto size = static_cast<double>(grid_.size[axis]);
    const double rim =
        axis < grid_.dimensions() ? std::min(margin / grid_.spacing[axis], size / 8) : 0;
    const double cell = (size - 2 * rim) / static_cast<double>(inner.size[axis]);
    inner.spacing[axis] = cell * grid_.spacing[axis];
    first[axis] = rim + (cell - 1) / 2;
  }
  inner.origin = grid_.to_world(first);
  ones_ = {inner, {ones_.data(), ones_.size()}};
}

void FieldOfView::mark(const ImageView& mask) const {
  resample(context_, ones_, mask, zero_outside);
}

void FieldOfView::mark(const ConstImageView& displacement, const ImageView& mask) const {
  warp(context_, ones_, displacement, mask, zero_outside);
}

double OverlapSamples::count() const {
  return std::accumulate(overlap, overlap + extent.count(), 0.0);
}

Moments OverlapSamples::moments(int channel) const {
  const float* m = moving + channel * extent.count();
  const float* f = fixed + channel * extent.count();
  Moments sums;
  for (Offset i = 0; i < extent.count(); ++i) {
    sums.count += overlap[i];
    sums.moving_mean += overlap[i] * m[i];
    sums.fixed_mean += overlap[i] * f[i];
  }
  sums.moving_mean /= std::max(sums.count, 1.0);
  sums.fixed_mean /= std::max(sums.count, 1.0);
  for (Offset i = 0; i < extent.count(); ++i) {
    const double a = overlap[i] * (m[i] - sums.moving_mean);
    const double b = overlap[i] * (f[i] - sums.fixed_mean);
    sums.moving_squares += a * a;
    sums.fixed_squares += b * b;
    sums.products += a * b;
  }
  return sums;
}

double OverlapSamples::correlation() const {
  double products = 0;
  double norms = 0;
  for (int channel = 0; channel < channels; ++channel) {
    const Moments sums = moments(channel);
    if (!sums.has_contrast()) continue;
    products += sums.products;
    norms += std::sqrt(sums.moving_squares * sums.fixed_squares);
  }
  return norms > 0 ? products / norms : 0;
}

Grid sampling_grid(const Grid& grid, double most) {
  const double excess = static_cast<double>(grid.count()) / most;
  return excess > 1 ? grid.coarsened(std::pow(excess, 1.0 / grid.dimensions())) : grid;
}

OverlapSamples sample_warped(Context& context, const Grid& places, const ConstImageView& overlap,
                             const ConstImageView& warped, const ConstImageView& fixed) {
  const SampleBlock block(context, places, fixed.channels());
  resample(context, overlap, block.overlap(places), {Interpolation::nearest});
  resample(context, warped, block.moving(places), {Interpolation::nearest});
  resample(context, fixed, block.fixed(places), {Interpolation::nearest});
  return block.fetch();
}

OverlapSamples sample_displaced(Context& context, const Grid& places, const FieldOfView& view,
                                const ConstImageView& moving, const ConstImageView& fixed,
                                const Affine& displacement) {
  const Grid moved = displaced(places, displacement);
  const SampleBlock block(context, places, fixed.channels());
  view.mark(block.overlap(moved));
  resample(context, moving, block.moving(moved));
  resample(context, fixed, block.fixed(places));
  return block.fetch();
}

}  // namespace fdtdk::image::detail
