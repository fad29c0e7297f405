#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fdtdk/image/arithmetic.hpp>
#include <fdtdk/image/differences.hpp>
#include <fdtdk/image/registration.hpp>
#include <fdtdk/image/warping.hpp>

#include "base/causes.hpp"
#include "image/engine.hpp"
#include "image/fluid/operator.hpp"
#include "image/fluid/transform.hpp"

namespace fdtdk::image {
namespace detail {
namespace {

Grid level_grid(const Grid& full, int level) {
  return level == 0 ? full : full.coarsened(std::ldexp(1.0, level));
}

int coarsest_level(const Grid& grid, int levels) {
  constexpr std::int64_t least_samples = 16;
  const std::int64_t longest = *std::max_element(grid.size.begin(), grid.size.end());
  int level = 0;
  while (level + 1 < levels && longest >> (level + 1) >= least_samples) ++level;
  return level;
}

/// Where the velocity lives: with sizes that an FFT is quick at, and a smallest spacing of 1.
Grid velocity_grid(Grid grid) {
  const double unit = finest_spacing(grid);
  for (int axis = 0; axis < grid.dimensions(); ++axis) {
    grid.size.at(axis) = quick_size(grid.size.at(axis));
    grid.spacing.at(axis) /= unit;
  }
  return grid;
}

PaddedField padded(const ImageView& field) {
  PaddedField result{extent_of(field.grid()), {}, field.data()};
  for (int axis = 0; axis < 3; ++axis) {
    result.inverse_spacing[axis] = static_cast<float>(1 / field.grid().spacing.at(axis));
  }
  return result;
}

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

class GreedyFluid {
 public:
  GreedyFluid(Context& context, const ConstImageView& moving, const ConstImageView& fixed,
              const Registration& settings, double largest_value)
      : context_(context),
        full_moving_(moving),
        full_fixed_(fixed),
        settings_(settings),
        value_scale_(static_cast<float>(1 / std::max(largest_value, 1e-30))) {}

  RegistrationReport run(const ImageView& out) {
    assign(context_, 0, displacement());
    report_.initial_difference = difference_after(displacement());
    bool goes_on = true;
    for (int level = coarsest_; level >= 0; --level) {
      enter(level);
      goes_on = goes_on && descend();
    }
    assign(context_, displacement(), out);
    return report_;
  }

 private:
  ImageView displacement() const { return displacement_.as_field(grid_); }
  ImageView warped() const { return warped_.as(grid_, channels_); }

  // Coarse levels stay further from folding, which leaves the finer ones room to work.
  double jacobian_floor() const {
    return 1 - (1 - settings_.min_jacobian) * std::pow(0.9, report_.level);
  }

  double least_jacobian_of(const ConstImageView& field) {
    jacobian_determinant(context_, field, spare_.as(grid_, 1));
    return reduce(context_, Reduction::minimum, spare_.as(grid_, 1));
  }

  double difference_after(const ConstImageView& field) {
    warp(context_, moving_, field, warped());
    combine(context_, 1, warped(), -1, fixed_, spare_.as(grid_, channels_));
    return reduce(context_, Reduction::sum_of_squares, spare_.as(grid_, channels_));
  }

  ConstImageView at_level(const ConstImageView& full, const Slot& slot) {
    if (report_.level == 0) return full;
    const ImageView coarse = slot.as(level_grid(full.grid(), report_.level), channels_);
    downsample(context_, full, coarse);
    return coarse;
  }

  void enter(int level) {
    const ConstImageView coarser = displacement();
    report_.level = level;
    moving_ = at_level(full_moving_, coarse_moving_);
    fixed_ = at_level(full_fixed_, coarse_fixed_);
    grid_ = fixed_.grid();
    std::swap(displacement_, trial_);
    resample(context_, coarser, displacement());
    // Finer differences can show a fold that the coarser ones hid.
    while ((report_.least_jacobian = least_jacobian_of(displacement())) < jacobian_floor()) {
      apply(context_, Binary::multiply, displacement(), 0.9, displacement());
    }
    report_.difference = difference_after(displacement());
    if (level == 0 && report_.difference > report_.initial_difference) {
      assign(context_, 0, displacement());
      report_.difference = difference_after(displacement());
      report_.least_jacobian = 1;
    }
  }

  /// Returns false if the progress callback said to stop.
  bool descend() {
    const ImageView pull = pull_.as_field(velocity_grid(grid_));
    const ImageView velocity = velocity_.as_field(pull.grid());
    const double unit = grid_.spacing[0] / pull.grid().spacing[0];
    double step = settings_.max_step;
    bool has_moved = false;
    for (int i = 0; i < settings_.max_iterations && step >= settings_.min_step; ++i) {
      if (has_moved || i == 0) find_pull(pull);
      if (has_moved) {
        combine(context_, settings_.momentum, velocity, 1, pull, velocity);
      } else {
        assign(context_, pull, velocity);
      }
      const double speed = speed_of(velocity);
      if (speed < 1e-30) break;
      has_moved = try_step(padded(velocity), step * unit / speed);
      step = has_moved ? std::min(1.2 * step, settings_.max_step) : step / 2;
      ++report_.iterations;
      if (settings_.progress && !settings_.progress(report_)) return false;
    }
    return true;
  }

  /// The smoothed force, from the image that the displacement has warped.
  void find_pull(const ImageView& pull) {
    engine_.run(ImageForce{extent_of(pull.grid()), extent_of(grid_), padded(pull), warped().data(),
                           fixed_.data(), channels_, value_scale_},
                fluid_code());
    solve_fluid(context_, pull, pull, settings_.fluid);
  }

  /// The largest component, in samples.
  double speed_of(const ImageView& velocity) {
    const ImageView speeds = spare_.as(grid_, 1);
    engine_.run(Speed{extent_of(grid_), padded(velocity), speeds.data()}, fluid_code());
    const double speed = reduce(context_, Reduction::maximum, speeds);
    if (std::isfinite(speed)) return speed;
    fail(cause::diverged, "register_images: the solver diverged: the velocity is not finite",
         {"raise the fluid's gamma, or lower its power"});
  }

  bool try_step(const PaddedField& velocity, double duration) {
    const ImageView trial = trial_.as_field(grid_);
    engine_.run(Stride{extent_of(grid_), velocity, static_cast<float>(duration), trial.data()},
                fluid_code());
    compose(context_, displacement(), trial, trial);
    const double jacobian = least_jacobian_of(trial);
    if (!(jacobian >= jacobian_floor())) return false;
    const double difference = difference_after(trial);
    if (!(difference < report_.difference)) return false;
    report_.difference = difference;
    report_.least_jacobian = jacobian;
    std::swap(displacement_, trial_);
    return true;
  }

  std::size_t coarse_size(const ConstImageView& full) const {
    return coarsest_ == 0 ? 0 : level_grid(full.grid(), 1).count() * channels_;
  }

  Context& context_;
  ConstImageView full_moving_;
  ConstImageView full_fixed_;
  const Registration& settings_;
  float value_scale_;

  ConstImageView moving_ = full_moving_;
  ConstImageView fixed_ = full_fixed_;
  Grid grid_ = fixed_.grid();
  int channels_ = fixed_.channels();
  int coarsest_ = coarsest_level(grid_, settings_.levels);
  RegistrationReport report_;

  Engine& engine_ = Engine::of(context_);
  std::size_t field_size_ = grid_.count() * grid_.dimensions();
  std::size_t velocity_size_ = velocity_grid(grid_).count() * grid_.dimensions();
  Scratch scratch_{engine_, 2 * Scratch::padded(field_size_) + 2 * Scratch::padded(fixed_.size()) +
                                2 * Scratch::padded(velocity_size_) +
                                Scratch::padded(coarse_size(moving_)) + coarse_size(fixed_)};
  Slot displacement_{scratch_, field_size_};
  Slot trial_{scratch_, field_size_};
  Slot warped_{scratch_, fixed_.size()};
  Slot spare_{scratch_, fixed_.size()};
  Slot pull_{scratch_, velocity_size_};
  Slot velocity_{scratch_, velocity_size_};
  Slot coarse_moving_{scratch_, coarse_size(moving_)};
  Slot coarse_fixed_{scratch_, coarse_size(fixed_)};
};

void check_registration(const Checks& checks, const Grid& grid, const Registration& settings) {
  check_fluid(checks, velocity_grid(grid), settings.fluid, true);
  checks.at_least("levels", settings.levels, 1);
  checks.at_least("max_iterations", settings.max_iterations, 0);
  checks.at_least("min_step", settings.min_step, 0);
  checks.positive("max_step", settings.max_step);
  checks.at_least("max_step", settings.max_step, settings.min_step);
  checks.at_least("momentum", settings.momentum, 0);
  if (settings.momentum >= 1) checks.refuse("momentum must be below 1");
  checks.positive("min_jacobian", settings.min_jacobian);
  if (settings.min_jacobian >= 1) checks.refuse("min_jacobian must be below 1");
}

double largest_value(Context& context, const Checks& checks, const Named& image) {
  const double largest = std::max(-reduce(context, Reduction::minimum, image.view),
                                  reduce(context, Reduction::maximum, image.view));
  if (std::isfinite(largest)) return largest;
  checks.refuse(fmt::format("{} has values that are not finite", image.name));
}

}  // namespace
}  // namespace detail

RegistrationReport register_images(Context& context, const ConstImageView& moving,
                                   const ConstImageView& fixed, const ImageView& displacement,
                                   const Registration& settings) {
  const detail::Named source{"the moving image", moving};
  const detail::Named target{"the fixed image", fixed};
  const detail::Named out{"the displacement", displacement};
  const detail::Checks checks(context, "register_images", {source, target, out});
  checks.same_dimensions(source, target);
  checks.same_channels(source, target);
  checks.same_grid(target, out);
  checks.field(out);
  for (const detail::Named& input : {source, target}) checks.apart(out, input);
  detail::check_registration(checks, fixed.grid(), settings);
  const double largest = std::max(detail::largest_value(context, checks, source),
                                  detail::largest_value(context, checks, target));
  return detail::GreedyFluid(context, moving, fixed, settings, largest).run(displacement);
}

}  // namespace fdtdk::image
