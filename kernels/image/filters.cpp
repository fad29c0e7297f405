#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fdtdk/image/filters.hpp>

#include "base/text.hpp"
#include "image/checks.hpp"
#include "image/filtering.hpp"

namespace fdtdk::image {
namespace {

using namespace detail;

constexpr int most_stencil_weights = 1 << 16;

Checks check_filter(const Context& context, const char* name, const ConstImageView& in,
                    const ImageView& out, Boundary boundary) {
  const Named input = {"the input", in};
  const Named output = {"the output", out};
  const Checks check(context, name, {input, output});
  check.same_grid(input, output);
  check.same_channels(input, output);
  check.apart_or_same(output, input);
  check.one_of("boundary", boundary, Boundary::constant);
  return check;
}

int radius_of(const Checks& check, double sigma, double truncate) {
  check.at_least("sigma", sigma, 0);
  const double radius = std::floor(truncate * sigma + 0.5);
  if (radius > most_gaussian_radius) {
    check.refuse(
        fmt::format("sigma {:g} gives a radius of {:g} samples, and at most {} are allowed", sigma,
                    radius, most_gaussian_radius),
        {"give sigma in samples: divide a length by the spacing"});
  }
  return static_cast<int>(radius);
}

void append_gaussian(std::vector<float>& weights, double sigma, int radius) {
  const auto bell = [&](int k) { return k == 0 ? 1 : std::exp(-0.5 * (k / sigma) * (k / sigma)); };
  double sum = 0;
  for (int k = -radius; k <= radius; ++k) sum += bell(k);
  for (int k = -radius; k <= radius; ++k) weights.push_back(static_cast<float>(bell(k) / sum));
}

void check_stencil(const Checks& check, const Stencil& stencil, const Grid& grid) {
  double count = 1;
  for (const std::int64_t n : stencil.size) count *= static_cast<double>(std::max<Offset>(n, 0));
  if (count < 1 || count > most_stencil_weights) {
    check.refuse(fmt::format("the stencil is {}, and must have 1 to {} weights",
                             text_of(stencil.size), most_stencil_weights));
  }
  if (count != static_cast<double>(stencil.weights.size())) {
    check.refuse(fmt::format("the stencil is {}, and has {}", text_of(stencil.size),
                             counted(stencil.weights.size(), "weight")));
  }
  if (grid.dimensions() == 2 && stencil.size[2] > 1)
    check.refuse(fmt::format("the stencil is {}, and the image is 2D", text_of(stencil.size)));
  for (const float weight : stencil.weights) check.finite("a weight", weight);
}

}  // namespace

void gaussian(Context& context, const ConstImageView& in, const ImageView& out,
              const Gaussian& filter) {
  const Checks check = check_filter(context, "gaussian", in, out, filter.boundary);
  check.positive("truncate", filter.truncate);
  Engine& engine = Engine::of(context);
  std::vector<float>& weights = engine.host_weights();
  weights.clear();
  std::array<int, 3> radius = {};
  for (int axis = 0; axis < 3; ++axis) {
    if (axis < in.grid().dimensions())
      radius[axis] = radius_of(check, filter.sigma[axis], filter.truncate);
    append_gaussian(weights, filter.sigma[axis], radius[axis]);
  }
  const SeparablePlan plan(engine, extent_of(in.grid()),
                           {radius, weights.data(), {filter.boundary, filter.fill}},
                           in.data() == out.data());
  Scratch scratch(engine, plan.scratch_size());
  float* spare = scratch.take(plan.scratch_size());
  for (int channel = 0; channel < in.channels(); ++channel)
    plan.run(in.channel(channel).data(), out.channel(channel).data(), spare);
}

void correlate(Context& context, const ConstImageView& in, const ImageView& out,
               const Stencil& stencil) {
  check_stencil(check_filter(context, "correlate", in, out, stencil.boundary), stencil, in.grid());
  Engine& engine = Engine::of(context);
  const Extent extent = extent_of(in.grid());
  const std::size_t spare_size = in.data() == out.data() ? extent.count() : 0;
  const std::size_t room_size = engine.is_gpu() ? stencil.weights.size() : 0;
  Scratch scratch(engine, Scratch::padded(spare_size) + room_size);
  float* spare = scratch.take(spare_size);
  float* room = scratch.take(room_size);
  const Extent taps = extent_of({stencil.size[0], stencil.size[1], stencil.size[2]});
  for (int channel = 0; channel < in.channels(); ++channel) {
    const float* from = in.channel(channel).data();
    if (spare_size > 0) engine.copy_floats(std::exchange(from, spare), spare, extent.count());
    correlate_channel(engine,
                      {extent,
                       taps,
                       {stencil.boundary, stencil.fill},
                       stencil.weights.data(),
                       from,
                       out.channel(channel).data()},
                      room);
  }
}

}  // namespace fdtdk::image
