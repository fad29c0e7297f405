#include "jobs.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <utility>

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

fi::Image uploaded(const fi::Context& context, const Picture& picture) {
  fi::Image image(context.device(), picture.grid, picture.channels);
  image.upload(picture.values);
  return image;
}

Picture with_values(Picture picture, const fi::Image& image) {
  picture.grid = image.grid();
  picture.values = image.download();
  return picture;
}

/// Colours are blended times their alpha, or else those that nobody sees would leak out.
fi::Image premultiplied(fi::Context& context, const Picture& picture) {
  fi::Image image = uploaded(context, picture);
  for (int colour = 0; picture.has_alpha && colour < picture.colours(); ++colour) {
    apply(context, fi::Binary::multiply, image.channel(colour), image.channel(picture.colours()),
          image.channel(colour));
  }
  return image;
}

Picture unpremultiplied(Picture picture) {
  const std::size_t count = picture.grid.count();
  for (std::size_t i = 0; picture.has_alpha && i < count * picture.colours(); ++i) {
    const float alpha = picture.values[count * picture.colours() + i % count];
    picture.values[i] = alpha > 0 ? picture.values[i] / alpha : 0;
  }
  return picture;
}

/// Gives transparent pixels the visible colours near them, or else the mean of all, so that a
/// filter cannot bring out what nobody sees. The last channel is the alpha.
void fill_hidden_colours(fi::Context& context, fi::Image& image) {
  constexpr double sigma = 3, weight_of_mean = 1e-3;
  const int colours = image.channels() - 1;
  const auto blank = [&] { return fi::Image(context.device(), image.grid()); };
  fi::Image seen = blank(), hidden_share = blank(), near = blank();
  apply(context, fi::Binary::less, 0, image.channel(colours), seen);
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

double strength_for(const Picture& picture) {
  const auto [low, high] =
      std::minmax_element(picture.channel(0), picture.channel(picture.colours()));
  // Most neighbours differ by noise alone, unless they lie in a background that was blanked out.
  std::vector<float> steps;
  for (const float *value = picture.channel(0) + 1, *end = picture.channel(picture.colours());
       value < end; ++value) {
    if (value[0] > *low || value[-1] > *low) steps.push_back(std::abs(value[0] - value[-1]));
  }
  constexpr double least = 0.002;
  if (steps.empty()) return least;
  const auto median = steps.begin() + static_cast<std::ptrdiff_t>(steps.size() / 2);
  std::nth_element(steps.begin(), median, steps.end());
  return std::max(least, (picture.grid.dimensions() == 2 ? 1 : 0.5) * *median / (*high - *low));
}

Picture denoised(fi::Context& context, const Picture& picture, double strength) {
  Picture unit = picture;  // whose finest spacing is 1, so that the strength has no unit
  fi::Vector& spacing = unit.grid.spacing;
  const double finest = *std::min_element(spacing.begin(), spacing.end());
  for (double& step : spacing) step /= finest;
  fi::Image in = uploaded(context, unit);
  if (unit.has_alpha) fill_hidden_colours(context, in);
  fi::Image out = uploaded(context, unit);
  const auto [low, high] = std::minmax_element(unit.channel(0), unit.channel(unit.colours()));

  Progress progress("Denoising");
  fi::TotalVariation settings;
  settings.fidelity = 1;
  settings.smoothness = strength * (*high > *low ? *high - *low : 1);
  double energy = 0;
  int iterations = 0;
  bool converged = true;
  for (int colour = 0; colour < picture.colours(); ++colour) {
    settings.progress = [&](const fi::TotalVariationReport& now) {
      const double part =
          now.gap > 0 ? std::log(now.gap / now.energy) / std::log(settings.tolerance) : 1;
      return progress.show((colour + std::clamp(part, 0.0, 1.0)) / picture.colours());
    };
    const auto report = denoise(context, in.channel(colour), out.channel(colour), settings);
    energy += report.energy;
    iterations += report.iterations;
    converged = converged && report.converged;
  }
  progress.finish();
  std::printf("strength %.3g, energy %.6g after %d iterations%s\n", strength, energy, iterations,
              converged ? "" : ", which is the limit");
  Picture result = picture;
  result.values = out.download();
  return result;
}

Picture registered(fi::Context& context, const Picture& moving, const Picture& fixed) {
  Progress progress("Registering");
  fi::Registration settings;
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
  std::printf("squared difference cut by %.1f%%, least Jacobian %.2f\n", 100 * (1 - left),
              report.least_jacobian);
  if (left > 0.5 && report.initial_difference > 0) {
    std::puts("That is little. The images must overlap, and be equally bright: see --help");
  }
  return {fixed.grid, displacement.channels(), false, displacement.download()};
}

Picture matched(Picture picture, const Picture& model) {
  fi::Context cpu(fdtdk::Device::cpu());
  const auto mean_and_deviation = [&](const Picture& of) {
    const auto count = static_cast<double>(of.values.size());
    const double mean = reduce(cpu, fi::Reduction::sum, of.view()) / count;
    const double square = reduce(cpu, fi::Reduction::sum_of_squares, of.view()) / count;
    return std::pair(mean, std::sqrt(std::max(0.0, square - mean * mean)));
  };
  const auto [mean, deviation] = mean_and_deviation(picture);
  const auto [new_mean, new_deviation] = mean_and_deviation(model);
  const double gain = deviation > 0 ? new_deviation / deviation : 1;
  for (float& value : picture.values) value = static_cast<float>(new_mean + gain * (value - mean));
  return picture;
}

Picture warped(fi::Context& context, const Picture& picture, const Picture& field,
               fi::Interpolation interpolation) {
  const fi::Image in = premultiplied(context, picture);
  const fi::Image displacement = uploaded(context, field);
  fi::Image out(context.device(), field.grid, picture.channels);
  warp(context, in, displacement, out, {interpolation});
  Picture result = unpremultiplied(with_values(picture, out));
  result.nifti = field.nifti;
  return result;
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
