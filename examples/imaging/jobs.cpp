#include "jobs.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <utility>

#include "transfers.hpp"

namespace imaging {
namespace {

/// A terminal gets one line that changes, and a log a line for each quarter.
class Progress {
 public:
  explicit Progress(const char* job) : job_(job) { print(0); }

  bool show(double part) {
    const int percent = std::clamp(static_cast<int>(100 * part), shown_, 99);
    if (is_live_ ? percent > shown_ : percent / 25 > shown_ / 25) print(percent);
    return true;
  }

  /// Leaves the line open for the result.
  void finish() const {
    const std::chrono::duration<double> seconds = Clock::now() - start_;
    std::printf("%s%s 100%% in %.2f s: ", is_live_ ? "\r" : "", job_, seconds.count());
  }

 private:
  using Clock = std::chrono::steady_clock;

  void print(int percent) {
    std::printf(is_live_ ? "\r%s %3d%%" : "%s %3d%%\n", job_, shown_ = percent);
    std::fflush(stdout);
  }

  const char* job_;
  bool is_live_ = isatty(STDOUT_FILENO) == 1;
  int shown_ = 0;
  Clock::time_point start_ = Clock::now();
};

/// Gives the samples that are not `seen` the colours near them, or else the mean of all, so that a
/// filter cannot bring out what nobody sees.
void fill_hidden_colours(fi::Context& context, fi::Image& image, int colours,
                         const fi::Image& seen) {
  constexpr double sigma = 3, weight_of_mean = 1e-3;
  fi::Image hidden_share(context.device(), image.grid());
  fi::Image near(context.device(), image.grid());
  const double count = std::max(1.0, reduce(context, fi::Reduction::sum, seen));
  gaussian(context, seen, near, sigma);
  apply(context, fi::Binary::add, near, weight_of_mean, near);
  apply(context, fi::Binary::subtract, 1, seen, hidden_share);
  apply(context, fi::Binary::divide, hidden_share, near, hidden_share);
  for (int index = 0; index < colours; ++index) {
    const fi::ImageView colour = image.channel(index);
    const double mean = dot(context, colour, seen) / count;
    combine(context, seen, colour, seen, -mean, colour);
    gaussian(context, colour, near, sigma);
    combine(context, 1, colour, hidden_share, near, colour);
    apply(context, fi::Binary::add, colour, mean, colour);
  }
}

/// The solver's work grows faster than the picture, and a deformation is smooth. So a large shape
/// is solved on a coarser grid.
fi::Image rigid_displacement(fi::Context& context, const fi::Image& mask,
                             fi::RigidDeformation settings, fi::LeastSquaresReport& report) {
  const fi::Grid& fine = mask.grid();
  const double most_samples = context.device().is_gpu() ? 500e3 : 125e3;
  const double excess = reduce(context, fi::Reduction::sum, mask) / most_samples;
  const fi::Grid grid = fine.coarsened(std::sqrt(std::max(1.0, excess)));
  fi::Image shape(context.device(), grid);
  downsample(context, mask, shape);
  apply(context, fi::Binary::less, 0.05, shape, shape);
  for (fi::Handle& handle : settings.handles) {
    for (const int axis : {0, 1}) {
      const auto from = static_cast<double>(handle.sample.at(axis));
      const double nearest = std::round((from - grid.origin.at(axis)) / grid.spacing.at(axis));
      handle.sample.at(axis) = static_cast<std::int64_t>(nearest);
      handle.target.at(axis) = nearest + (handle.target.at(axis) - from) / grid.spacing.at(axis);
    }
  }
  fi::Image coarse = fi::Image::field(context.device(), grid);
  report = deform_rigidly(context, shape, coarse, settings);

  // Dividing by the share of the shape keeps the zeros outside it from dragging its rim back.
  fi::Image displacement = fi::Image::field(context.device(), fine);
  fi::Image share(context.device(), fine);
  resample(context, coarse, displacement);
  resample(context, shape, share);
  apply(context, fi::Binary::divide, displacement, share, displacement);
  return displacement;
}

}  // namespace

Picture denoised(fi::Context& context, const Picture& picture, std::optional<double> strength) {
  const Picture finite = patched(picture);
  const fi::Image seen = uploaded(context, known_part(picture));
  if (reduce(context, fi::Reduction::maximum, seen) == 0) return picture;
  const bool has_hidden = reduce(context, fi::Reduction::minimum, seen) == 0;
  fi::Image in = uploaded(context, finite);
  if (has_hidden) fill_hidden_colours(context, in, picture.colours(), seen);
  fi::Image out = uploaded(context, finite);

  const auto [low, high] = std::minmax_element(finite.channel(0), finite.channel(finite.colours()));
  const fi::Vector& spacing = picture.grid.spacing;
  const double full_strength =
      (*high > *low ? *high - *low : 1) *
      *std::min_element(spacing.begin(), spacing.begin() + picture.grid.dimensions());

  Progress progress("Denoising");
  fi::TotalVariationReport total;
  total.converged = true;
  for (int colour = 0; colour < picture.colours(); ++colour) {
    fi::TotalVariation settings;
    if (strength) {
      settings.fidelity = 1;
      settings.smoothness = *strength * full_strength;
    } else if (has_hidden) {
      // The filled samples have no noise, so the weight comes from the others alone.
      fi::TotalVariation probe;
      probe.max_iterations = 0;
      settings.fidelity = 1;
      settings.smoothness =
          inpaint(context, in.channel(colour), seen, out.channel(colour), probe).weight;
    }
    settings.progress = [&](const fi::TotalVariationReport& now) {
      const double part =
          now.gap > 0 ? std::log(now.gap / now.energy) / std::log(settings.tolerance) : 1;
      return progress.show((colour + std::clamp(part, 0.0, 1.0)) / picture.colours());
    };
    const auto report = denoise(context, in.channel(colour), out.channel(colour), settings);
    total.weight += report.weight / picture.colours();
    total.iterations += report.iterations;
    total.converged = total.converged && report.converged;
  }
  progress.finish();
  std::printf("strength %.3g, %d iterations%s\n", total.weight / full_strength, total.iterations,
              total.converged ? "" : ", which is the limit");
  Picture result = with_values(picture, out);
  result.voxels = nullptr;
  for (std::size_t i = 0; i < result.values.size(); ++i) {
    if (!std::isfinite(picture.values[i])) result.values[i] = picture.values[i];
  }
  return result;
}

Picture registered(fi::Context& context, const Picture& moving, const Picture& fixed,
                   bool match_intensities) {
  Progress progress("Registering");
  fi::Registration settings;
  settings.match_intensities = match_intensities;
  settings.progress = [&, level = -1, first = 0](const fi::RegistrationReport& now) mutable {
    if (std::exchange(level, now.level) != now.level) first = now.iterations;
    // Each level is 4 or 8 times the work of the one before.
    const double before = std::pow(2.0, -fixed.grid.dimensions());
    const double part = static_cast<double>(now.iterations - first) / settings.max_iterations;
    return progress.show(std::pow(before, now.level) * (before + (1 - before) * part));
  };
  fi::Image displacement = fi::Image::field(context.device(), fixed.grid);
  const fi::Image from = uploaded(context, moving);
  const fi::Image to = uploaded(context, fixed);
  const auto report = register_images(context, from, to, displacement, settings);
  progress.finish();
  const double left =
      report.initial_difference > 0 ? report.difference / report.initial_difference : 1;
  std::printf("squared difference cut by %.1f%%, least Jacobian %.2f, correlation %.3f\n",
              std::floor(1000 * (1 - left)) / 10, report.least_jacobian, report.correlation);
  if (report.correlation < 0.95 || report.least_jacobian < 2 * settings.min_jacobian) {
    std::puts("That is a poor match. Check in the picture that the images show the same thing.");
  }
  return {fixed.grid, displacement.channels(), false, displacement.download()};
}

Picture visible_part(const Picture& picture) {
  Picture mask{picture.grid, 1, false, std::vector<float>(picture.grid.count(), 1)};
  if (!picture.has_alpha) return mask;
  fi::Context cpu(fdtdk::Device::cpu());
  const fi::ImageView view(mask.grid, mask.values);
  gaussian(cpu, picture.view().channel(picture.colours()), view, 0.5);
  apply(cpu, fi::Binary::less, 0, view, view);
  return mask;
}

Picture deformed(fi::Context& context, const Picture& picture, const Picture& mask,
                 const std::vector<fi::Handle>& handles) {
  Progress progress("Deforming");
  fi::RigidDeformation settings;
  settings.handles = handles;
  settings.stages = 3;
  settings.solver.tolerance = 1e-3;
  settings.solver.progress = [&](const fi::LeastSquaresReport& now) {
    const double stages = std::max(now.stage - 1.0, 1.0 * now.steps / settings.solver.max_steps);
    return progress.show(stages / settings.stages);
  };
  const fi::Image shape = uploaded(context, mask);
  fi::LeastSquaresReport report;
  const fi::Image displacement = rigid_displacement(context, shape, settings, report);

  const fi::Image in = premultiplied(context, picture);
  fi::Image out(context.device(), picture.grid, picture.channels);
  assign(context, picture.has_alpha ? 0 : 1, out);
  if (reduce(context, fi::Reduction::minimum, shape) > 0) assign(context, in, out);
  draw_deformed(context, in, shape, displacement, out);
  progress.finish();
  std::printf("cost %.4g after %d steps\n", report.cost, report.steps);
  return unpremultiplied(with_values(picture, out));
}

}  // namespace imaging
