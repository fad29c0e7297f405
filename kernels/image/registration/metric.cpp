#include "image/registration/metric.hpp"

#include <algorithm>
#include <cmath>
#include <fdtdk/image/arithmetic.hpp>
#include <fdtdk/image/warping.hpp>

#include "fdtdk_registration_device_kernels.hpp"
#include "image/checks.hpp"
#include "image/registration/intensity_fit.hpp"
#include "image/registration/normalise.hpp"
#include "image/registration/pose_search.hpp"

namespace fdtdk::image::detail {
namespace {

constexpr std::size_t map_floats = sizeof(IntensityMap) / sizeof(float);

Grid level_grid(const Grid& full, int level) {
  return level == 0 ? full : full.coarsened(std::ldexp(1.0, level));
}

}  // namespace

Metric::Metric(Context& context, const ConstImageView& moving, const ConstImageView& fixed,
               bool matches_intensities)
    : context_(context),
      engine_(Engine::of(context)),
      matches_intensities_(matches_intensities),
      channels_(fixed.channels()),
      full_moving_grid_(moving.grid()),
      full_fixed_grid_(fixed.grid()),
      view_(context, moving.grid()),
      scratch_(engine_, Scratch::padded(moving.size()) +
                            Scratch::padded(moving_grid(1).count() * channels_) +
                            4 * Scratch::padded(fixed.size()) +
                            Scratch::padded(level_grid(fixed.grid(), 1).count() * channels_) +
                            Scratch::padded(fixed.grid().count()) + map_floats * channels_),
      full_moving_(scratch_, moving.size()),
      coarse_moving_(scratch_, moving_grid(1).count() * channels_),
      full_fixed_(scratch_, fixed.size()),
      coarse_fixed_(scratch_, level_grid(fixed.grid(), 1).count() * channels_),
      warped_(scratch_, fixed.size()),
      residual_(scratch_, fixed.size()),
      drive_(scratch_, fixed.size()),
      overlap_(scratch_, fixed.grid().count()),
      maps_(reinterpret_cast<IntensityMap*>(scratch_.take(map_floats * channels_))),
      moving_(full_moving_.as(moving.grid(), channels_)),
      fixed_(full_fixed_.as(fixed.grid(), channels_)) {
  normalise_inputs(moving, fixed);
  view_.mark(overlap());
  initial_share_ = reduce(context, Reduction::sum, overlap()) / static_cast<double>(grid().count());
}

void Metric::normalise_inputs(const ConstImageView& moving, const ConstImageView& fixed) {
  const ImageView moving_copy = full_moving_.as(moving.grid(), channels_);
  const ImageView fixed_copy = image(full_fixed_);
  if (!matches_intensities_) {
    const ValueRange a = full_range(context_, moving);
    const ValueRange b = full_range(context_, fixed);
    const ValueRange both = {std::min(a.low, b.low), std::max(a.high, b.high)};
    normalise(context_, moving, both, moving_copy);
    normalise(context_, fixed, both, fixed_copy);
    unit_ = both.width();
    const IntensityMap identity = linear_map(1, 0);
    for (int channel = 0; channel < channels_; ++channel) engine_.store(identity, maps_ + channel);
    return;
  }
  // The fixed image's channels share one unit, so that each counts by its contrast.
  unit_ = 0;
  for (int channel = 0; channel < channels_; ++channel) {
    const ConstImageView from = moving.channel(channel);
    const ImageView to = moving_copy.channel(channel);
    normalise(context_, from, robust_range(context_, from, to), to);
    unit_ = std::max(unit_, robust_range(context_, fixed.channel(channel), spare()).width());
  }
  for (int channel = 0; channel < channels_; ++channel) {
    const ValueRange range = robust_range(context_, fixed.channel(channel), spare());
    const ImageView to = fixed_copy.channel(channel);
    normalise(context_, fixed.channel(channel), range, to);
    if (range.width() < unit_) apply(context_, Binary::multiply, to, range.width() / unit_, to);
  }
}

// Both images get the same resolution, or else the displacement would try to sharpen one.
Grid Metric::moving_grid(int level) const {
  const double ratio = std::pow(cell_volume(full_fixed_grid_) / cell_volume(full_moving_grid_),
                                1.0 / full_fixed_grid_.dimensions());
  const double factor = std::ldexp(ratio, level);
  return level > 0 && factor > 1 ? full_moving_grid_.coarsened(factor) : full_moving_grid_;
}

void Metric::set_level(int level) {
  const auto at_level = [&](const ConstImageView& full, const Grid& coarse, const Slot& slot) {
    if (level == 0) return full;
    downsample(context_, full, slot.as(coarse, channels_));
    return ConstImageView(slot.as(coarse, channels_));
  };
  moving_ =
      at_level(full_moving_.as(full_moving_grid_, channels_), moving_grid(level), coarse_moving_);
  fixed_ = at_level(full_fixed_.as(full_fixed_grid_, channels_),
                    level_grid(full_fixed_grid_, level), coarse_fixed_);
  // Near its edges the blurred moving image is made of reflections, which the fixed one may lack.
  view_.set_margin(level > 0 ? finest_spacing(grid()) : 0);
}

double Metric::initial_correlation() {
  const Grid places = sampling_grid(grid(), 4096 / initial_share_);
  return sample_displaced(context_, places, view_, moving_, fixed_, {}).correlation();
}

Affine Metric::find_start() {
  const Pose pose =
      find_pose(context_, view_, moving_, fixed_, initial_share_, matches_intensities_);
  polarity_ = pose.polarity;
  return pose.displacement;
}

OverlapSamples Metric::samples() {
  // A large image can afford more samples, which a small object in it needs.
  const double most = std::clamp(static_cast<double>(grid().count()) / 32, 2048.0, 32768.0);
  return sample_warped(context_, sampling_grid(grid(), most / initial_share_), overlap(),
                       image(warped_), fixed_);
}

void Metric::fit_maps(Fit fit) {
  const OverlapSamples found = samples();
  for (int channel = 0; channel < channels_; ++channel) {
    IntensityMap map = fit == Fit::whole_map ? engine_.fetch(maps_ + channel)
                                             : fit_linear_map(found, channel, polarity_);
    if (fit == Fit::whole_map) refine_map(found, channel, map);
    engine_.store(map, maps_ + channel);
  }
}

double Metric::update(const ConstImageView& displacement, Fit fit) {
  view_.mark(displacement, overlap());
  overlap_count_ = reduce(context_, Reduction::sum, overlap());
  warp(context_, moving_, displacement, image(warped_));
  if (matches_intensities_ && fit != Fit::nothing) fit_maps(fit);
  return compare();
}

double Metric::evaluate(const ConstImageView& displacement) {
  warp(context_, moving_, displacement, image(warped_));
  return compare();
}

double Metric::compare() {
  engine_.run(Mismatch{extent_of(grid()), maps_, overlap().data(), image(warped_).data(),
                       fixed_.data(), image(residual_).data(), image(drive_).data(), channels_},
              fdtdk_registration_device_kernels());
  mean_square_ =
      reduce(context_, Reduction::sum_of_squares, image(residual_)) / std::max(overlap_count_, 1.0);
  return mean_square_ * unit_ * unit_ * initial_share_ * static_cast<double>(grid().count());
}

void Metric::find_force(const PaddedField& force) const {
  engine_.run(ImageForce{force.extent, extent_of(grid()), force, image(warped_).data(),
                         image(drive_).data(), channels_},
              fdtdk_registration_device_kernels());
}

bool Metric::is_exact() const {
  constexpr double rounding = 2e-7;
  return mean_square_ <= rounding * rounding * channels_;
}

double Metric::correlation() {
  double squares = 0;
  for (int channel = 0; channel < channels_; ++channel) {
    const double mean =
        dot(context_, fixed_.channel(channel), overlap()) / std::max(overlap_count_, 1.0);
    combine(context_, overlap(), fixed_.channel(channel), overlap(), -mean, spare());
    squares += reduce(context_, Reduction::sum_of_squares, spare());
  }
  return squares > 0 ? std::sqrt(std::max(1 - mean_square_ * overlap_count_ / squares, 0.0)) : 0;
}

}  // namespace fdtdk::image::detail
