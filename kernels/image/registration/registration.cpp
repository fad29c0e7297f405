#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <fdtdk/image/arithmetic.hpp>
#include <fdtdk/image/differences.hpp>
#include <fdtdk/image/registration.hpp>
#include <fdtdk/image/warping.hpp>

#include "base/causes.hpp"
#include "fdtdk_registration_device_kernels.hpp"
#include "image/engine.hpp"
#include "image/fluid/operator.hpp"
#include "image/fluid/transform.hpp"
#include "image/registration/metric.hpp"
#include "image/registration/normalise.hpp"

namespace fdtdk::image {
namespace detail {
namespace {

/// `share` is the part of the grid that overlaps the moving image.
int coarsest_level(const Grid& grid, double share, int levels) {
  constexpr double least_samples = 16;
  const double longest =
      static_cast<double>(*std::max_element(grid.size.begin(), grid.size.end())) *
      std::pow(share, 1.0 / grid.dimensions());
  int level = 0;
  while (level + 1 < levels && std::ldexp(longest, -level - 1) >= least_samples) ++level;
  return level;
}

/// The velocity's grid: padded for the FFT, with a smallest spacing of 1.
Grid velocity_grid(Grid grid) {
  const double unit = finest_spacing(grid);
  for (int axis = 0; axis < grid.dimensions(); ++axis) {
    grid.size.at(axis) = fast_fft_size(grid.size.at(axis));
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

class GreedyFluid {
 public:
  GreedyFluid(Context& context, Metric& metric, const Registration& settings)
      : context_(context), metric_(metric), settings_(settings) {}

  RegistrationReport run(const ImageView& out) {
    assign(context_, 0, displacement());
    report_.initial_difference = metric_.update(displacement(), Metric::Fit::gain_and_offset);
    bool goes_on = begin();
    for (int level = coarsest_ - 1; level >= 0; --level) {
      enter(level);
      goes_on = goes_on && descend(Metric::Fit::whole_map);
    }
    conclude();
    assign(context_, displacement(), out);
    return report_;
  }

 private:
  ImageView displacement() const { return displacement_.as_field(metric_.grid()); }
  ImageView trial() const { return trial_.as_field(metric_.grid()); }

  // Coarse levels stay further from folding, which leaves the finer ones room to work.
  double jacobian_floor() const {
    return 1 - (1 - settings_.min_jacobian) * std::pow(0.9, report_.level);
  }

  double least_jacobian_of(const ConstImageView& field) {
    jacobian_determinant(context_, field, metric_.spare());
    return reduce(context_, Reduction::minimum, metric_.spare());
  }

  void start_from(const Affine& pose) {
    engine_.run(AffineField{extent_of(metric_.grid()), pose, displacement().data()},
                fdtdk_registration_device_kernels());
    unfold();
    metric_.update(displacement(), Metric::Fit::gain_and_offset);
  }

  /// The coarsest level. In a smooth image a tone curve or a bias field can mimic a deformation, so
  /// it is tried without them too, and they must earn their place.
  bool begin() {
    constexpr double near_perfect = 0.998;
    metric_.set_level(report_.level = coarsest_);
    const bool may_move = settings_.max_iterations > 0;
    const Affine pose = may_move ? metric_.find_start() : Affine{};
    std::copy_n(pose.at_centre, 3, shift_.begin());
    start_from(pose);
    if (!may_move || !descend(Metric::Fit::gain_and_offset)) return false;
    if (!settings_.match_intensities) return true;
    metric_.evaluate(displacement());
    if (metric_.correlation() > near_perfect) return true;

    const RegistrationReport plain = report_;
    const std::size_t size = displacement().size();
    Scratch scratch(engine_, size);
    const ImageView saved = Slot(scratch, size).as_field(metric_.grid());
    assign(context_, displacement(), saved);
    start_from(pose);
    const bool goes_on = descend(Metric::Fit::whole_map);
    if (report_.difference < plain.difference / 2) return goes_on;
    assign(context_, saved, displacement());
    report_.least_jacobian = plain.least_jacobian;
    metric_.update(displacement(), Metric::Fit::gain_and_offset);
    return goes_on;
  }

  void enter(int level) {
    const ConstImageView coarser = displacement();
    metric_.set_level(report_.level = level);
    std::swap(displacement_, trial_);
    resample(context_, coarser, displacement());
    unfold();
  }

  /// Shrinks the displacement towards a plain shift, until its Jacobian is above the floor. Finer
  /// differences can show a fold that the coarser ones hid.
  void unfold() {
    while ((report_.least_jacobian = least_jacobian_of(displacement())) < jacobian_floor()) {
      for (int axis = 0; axis < metric_.grid().dimensions(); ++axis) {
        const ImageView component = displacement().channel(axis);
        combine(context_, 0.9, component, 0.1, shift_.at(axis), component);
      }
    }
  }

  /// Takes both differences under the last intensity map, so that their ratio is the displacement's
  /// gain alone.
  void conclude() {
    report_.difference = metric_.update(displacement(), Metric::Fit::whole_map);
    report_.correlation = metric_.correlation();
    assign(context_, 0, trial());
    report_.initial_difference = metric_.update(trial(), Metric::Fit::nothing);
    if (report_.difference <= report_.initial_difference) return;
    std::swap(displacement_, trial_);
    report_.difference = report_.initial_difference;
    report_.correlation = metric_.correlation();
    report_.least_jacobian = 1;
  }

  /// Returns false if the progress callback said to stop.
  bool descend(Metric::Fit fit) {
    constexpr int steps_between_updates = 8;
    const ImageView force = force_.as_field(velocity_grid(metric_.grid()));
    const ImageView velocity = velocity_.as_field(force.grid());
    const double unit = metric_.grid().spacing[0] / force.grid().spacing[0];
    double step = settings_.max_step;
    bool has_moved = false;
    for (int i = 0, kept = 0; i < settings_.max_iterations && step >= settings_.min_step; ++i) {
      if (has_moved || i == 0) {
        if (kept++ % steps_between_updates == 0)
          report_.difference = metric_.update(displacement(), fit);
        if (metric_.is_exact()) break;
        metric_.find_force(padded(force));
        solve_fluid(context_, force, force, settings_.fluid);
      }
      if (has_moved) {
        combine(context_, settings_.momentum, velocity, 1, force, velocity);
      } else {
        assign(context_, force, velocity);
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

  /// The largest component, in samples.
  double speed_of(const ImageView& velocity) {
    const ImageView speeds = metric_.spare();
    engine_.run(Speed{extent_of(speeds.grid()), padded(velocity), speeds.data()},
                fdtdk_registration_device_kernels());
    const double speed = reduce(context_, Reduction::maximum, speeds);
    if (std::isfinite(speed)) return speed;
    fail(cause::diverged, "register_images: the solver diverged: the velocity is not finite",
         {"raise the fluid's gamma, or lower its power"});
  }

  bool try_step(const PaddedField& velocity, double duration) {
    const ImageView next = trial();
    engine_.run(Stride{extent_of(next.grid()), velocity, static_cast<float>(duration), next.data()},
                fdtdk_registration_device_kernels());
    compose(context_, displacement(), next, next);
    const double jacobian = least_jacobian_of(next);
    if (!(jacobian >= jacobian_floor())) return false;
    const double difference = metric_.evaluate(next);
    if (!(difference < report_.difference)) return false;
    report_.difference = difference;
    report_.least_jacobian = jacobian;
    std::swap(displacement_, trial_);
    return true;
  }

  Context& context_;
  Metric& metric_;
  const Registration& settings_;
  int coarsest_ = coarsest_level(metric_.grid(), metric_.initial_share(), settings_.levels);
  Vector shift_ = {};
  RegistrationReport report_;

  Engine& engine_ = Engine::of(context_);
  std::size_t field_size_ = metric_.grid().count() * metric_.grid().dimensions();
  std::size_t velocity_size_ = velocity_grid(metric_.grid()).count() * metric_.grid().dimensions();
  Scratch scratch_{engine_, 2 * Scratch::padded(field_size_) + 2 * Scratch::padded(velocity_size_)};
  Slot displacement_{scratch_, field_size_};
  Slot trial_{scratch_, field_size_};
  Slot force_{scratch_, velocity_size_};
  Slot velocity_{scratch_, velocity_size_};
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

std::string centre_text(const Grid& grid) {
  const Vector centre = grid.resized({1, 1, 1}).origin;
  return fmt::format("({:.6g})",
                     fmt::join(centre.begin(), centre.begin() + grid.dimensions(), ", "));
}

/// A header that has lost its origin leaves the images apart, or with unrelated corners in common.
void check_overlap(const Checks& checks, Metric& metric, const Grid& moving, const Grid& fixed) {
  constexpr double least_share = 0.1;
  constexpr double ample_share = 0.5;
  constexpr double least_correlation = 0.5;
  const auto volume = [](const Grid& grid) {
    return cell_volume(grid) * static_cast<double>(grid.count());
  };
  const double share = metric.initial_share() * std::max(1.0, volume(fixed) / volume(moving));
  if (share >= ample_share) return;
  if (share >= least_share && metric.initial_correlation() >= least_correlation) return;
  const std::string fault =
      share == 0
          ? "the images do not overlap"
          : fmt::format("the images overlap in only {:.2g}% of the smaller one{}", 100 * share,
                        share < least_share ? "" : ", and do not look alike there");
  checks.refuse(fmt::format("{}: the moving image has its centre at {}, and the fixed image at {}",
                            fault, centre_text(moving), centre_text(fixed)),
                {"correct the origin, spacing and direction of their grids, so that the same "
                 "features lie near each other in the world"});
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
  for (const detail::Named& input : {source, target}) {
    if (std::isfinite(detail::full_range(context, input.view).width())) continue;
    checks.refuse(fmt::format("{} has values that are not finite", input.name));
  }
  detail::Metric metric(context, moving, fixed, settings.match_intensities);
  detail::check_overlap(checks, metric, moving.grid(), fixed.grid());
  return detail::GreedyFluid(context, metric, settings).run(displacement);
}

}  // namespace fdtdk::image
