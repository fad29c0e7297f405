#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fdtdk/image/arithmetic.hpp>
#include <fdtdk/image/warping.hpp>

#include "base/causes.hpp"
#include "image/checks.hpp"
#include "image/filtering.hpp"
#include "image/inversion.hpp"
#include "image/transport.hpp"

namespace fdtdk::image {
namespace {

using namespace detail;

void check_sampling(const Checks& check, const Sampling& sampling) {
  check.one_of("interpolation", sampling.interpolation, Interpolation::cubic);
  check.one_of("boundary", sampling.boundary, Boundary::constant);
}

Checks check_resampling(const Context& context, const char* name, const ConstImageView& in,
                        const ImageView& out) {
  const Named input = {"the input", in};
  const Named output = {"the output", out};
  const Checks check(context, name, {input, output});
  check.same_channels(input, output);
  if (in.grid().dimensions() == 2) check.same_dimensions(input, output);
  check.apart(output, input);
  return check;
}

/// `moved` is the one of the two images that has the displacement's grid.
void check_warp(const Checks& check, const Named& input, const ConstImageView& displacement,
                const Named& output, const Named& moved) {
  const Named field = {"the displacement", displacement};
  check.on_device(field.name, displacement.data());
  check.field(field);
  check.same_grid(field, moved);
  check.same_channels(input, output);
  check.same_dimensions(input, output);
  check.apart(output, input);
  check.apart(output, field);
}

/// The blur, in samples of `fine`, that widens half a sample of it to half a sample of `coarse`.
Vector antialiasing_sigma(Grid fine, Grid coarse) {
  fine.origin = coarse.origin = {};
  Vector squares = {};
  for (int axis = 0; axis < coarse.dimensions(); ++axis) {
    Vector step = {};
    step[axis] = 1;
    step = fine.to_index(coarse.to_world(step));
    for (int row = 0; row < 3; ++row) squares[row] += step[row] * step[row];
  }
  for (double& square : squares) square = std::sqrt(std::max(square - 1, 0.0)) / 2;
  return squares;
}

}  // namespace

void resample(Context& context, const ConstImageView& in, const ImageView& out,
              const Sampling& sampling) {
  check_sampling(check_resampling(context, "resample", in, out), sampling);
  pull_image(Engine::of(context), in, nullptr, out, sampling);
}

void downsample(Context& context, const ConstImageView& in, const ImageView& out) {
  const Checks check = check_resampling(context, "downsample", in, out);
  Engine& engine = Engine::of(context);
  Gaussian filter(0);
  filter.sigma = antialiasing_sigma(in.grid(), out.grid());
  for (int axis = 0; axis < in.grid().dimensions(); ++axis) {
    if (filter.truncate * filter.sigma[axis] <= most_gaussian_radius) continue;
    check.refuse(fmt::format("the output is {:.6g} times as coarse as the input along {}, and at "
                             "most {:g} is allowed",
                             2 * filter.sigma[axis], "xyz"[axis],
                             2 * most_gaussian_radius / filter.truncate),
                 {"give both spacings in one unit, or go down in several steps"});
  }
  const std::size_t count = in.grid().count();
  Scratch scratch(engine, count);
  const ImageView smooth(in.grid(), {scratch.take(count), count});
  for (int channel = 0; channel < in.channels(); ++channel) {
    gaussian(context, in.channel(channel), smooth, filter);
    pull_image(engine, smooth, nullptr, out.channel(channel), {});
  }
}

std::vector<Image> pyramid(Context& context, const ConstImageView& in, int levels, double factor) {
  constexpr int most_levels = 256;
  const Checks check(context, "pyramid", {{"the input", in}});
  check.between("levels", levels, 1, most_levels);
  if (!(factor > 1 && std::isfinite(factor)))
    check.refuse(fmt::format("the factor is {:g}, and must be finite and more than 1", factor));
  std::vector<Image> images;
  images.emplace_back(context.device(), in.grid(), in.channels());
  assign(context, in, images.back());
  for (int level = 1; level < levels; ++level) {
    images.emplace_back(context.device(), images.back().grid().coarsened(factor), in.channels());
    downsample(context, images[level - 1], images[level]);
  }
  return images;
}

void warp(Context& context, const ConstImageView& in, const ConstImageView& displacement,
          const ImageView& out, const Sampling& sampling) {
  const Named input = {"the input", in};
  const Named output = {"the output", out};
  const Checks check(context, "warp", {input, output});
  check_warp(check, input, displacement, output, output);
  check_sampling(check, sampling);
  pull_image(Engine::of(context), in, displacement.data(), out, sampling);
}

void splat(Context& context, const ConstImageView& in, const ConstImageView& displacement,
           const ImageView& out, const Sampling& sampling) {
  const Named input = {"the input", in};
  const Named output = {"the output", out};
  const Checks check(context, "splat", {input, output});
  check_warp(check, input, displacement, output, input);
  check_sampling(check, sampling);
  push_image(context, in, displacement.data(), out, sampling);
}

void compose(Context& context, const ConstImageView& outer, const ConstImageView& inner,
             const ImageView& out, const Sampling& sampling) {
  const Named first = {"the outer displacement", outer};
  const Named second = {"the inner displacement", inner};
  const Named output = {"the output", out};
  const Checks check(context, "compose", {first, second, output});
  for (const Named& field : {first, second, output}) {
    check.field(field);
    check.same_grid(field, output);
  }
  check.apart(output, first);
  check.apart_or_same(output, second);
  check_sampling(check, sampling);
  pull_image(Engine::of(context), outer, inner.data(), out, sampling, true);
}

double invert(Context& context, const ConstImageView& displacement, const ImageView& out,
              const Inversion& settings) {
  constexpr int most_iterations = 10000;  // a kernel cannot be interrupted
  const Named input = {"the displacement", displacement};
  const Named output = {"the output", out};
  const Checks check(context, "invert", {input, output});
  check.same_grid(input, output);
  check.field(input);
  check.field(output);
  check.apart(output, input);
  check.positive("the tolerance", settings.tolerance);
  check.one_of("boundary", settings.boundary, Boundary::constant);
  check.between("max_iterations", settings.max_iterations, 1, most_iterations);
  if (!std::isfinite(reduce(context, Reduction::l1_norm, displacement)))
    check.refuse("the displacement holds a NaN or an infinity");

  Engine& engine = Engine::of(context);
  const Grid& grid = out.grid();
  Scratch scratch(engine, grid.count());
  const ImageView errors(grid, {scratch.take(grid.count()), grid.count()});
  Invert job = {extent_of(grid),
                lattice_of(grid, {settings.boundary, 0}),
                {},
                static_cast<float>(std::min(settings.tolerance, 1.0) / 8),
                settings.max_iterations,
                displacement.data(),
                out.data(),
                errors.data()};
  for (int axis = 0; axis < 3; ++axis)
    job.per_unit[axis] = static_cast<float>(1 / grid.spacing[axis]);
  engine.run(job);
  const double error = reduce(context, Reduction::maximum, errors);
  if (error <= settings.tolerance) return error;
  fail(cause::diverged,
       fmt::format("invert: after {} iterations a position is off by {:.3g} samples, and the "
                   "tolerance is {:g}",
                   settings.max_iterations, error, settings.tolerance),
       {"check with jacobian_determinant that the map does not fold",
        "raise max_iterations or the tolerance"});
}

}  // namespace fdtdk::image
