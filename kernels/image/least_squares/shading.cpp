#include <fdtdk/image/arithmetic.hpp>

#include "image/least_squares/shading_cells.hpp"
#include "image/least_squares/solver.hpp"
#include "image/least_squares/sums.hpp"

namespace fdtdk::image {
namespace detail {
namespace {

class ShadingProblem final : public LeastSquaresProblem {
 public:
  ShadingProblem(Engine& engine, const ShadingScene& scene) : engine_(engine), scene_(scene) {}

  double cost(Context& /*context*/, const ConstImageView& x) override {
    run<ShadingEvaluate>(x.data());
    return total_of(engine_, ShadingCost{scene_.extent, scene_, x.data(), {}});
  }

  void linearise(Context& /*context*/, const ConstImageView& x, const ImageView& gradient,
                 const ImageView& diagonal) override {
    run<ShadingEvaluate>(x.data());
    run<ShadingPull>(x.data(), gradient.data());
    run<ShadingDiagonal>(diagonal.data());
  }

  void multiply(Context& /*context*/, const ConstImageView& /*x*/, const ConstImageView& direction,
                const ImageView& out) override {
    run<ShadingPush>(direction.data());
    run<ShadingPull>(direction.data(), out.data());
  }

 private:
  template <class Operation, class... Arguments>
  void run(Arguments... arguments) {
    engine_.run(Operation{scene_.extent, scene_, arguments...}, least_squares_code());
  }

  Engine& engine_;
  ShadingScene scene_;
};

void check_shading(const Checks& checks, const Shading& settings) {
  for (const double length : settings.focal_length) checks.positive("focal_length", length);
  for (const double place : settings.principal_point) checks.finite("principal_point", place);
  for (const double factor : settings.lighting) checks.finite("lighting", factor);
  checks.positive("fit", settings.fit);
  checks.weight("fit", settings.fit);
  checks.weight("smoothness", settings.smoothness);
  checks.weight("shading", settings.shading);
  checks.positive("depth_edge", settings.depth_edge);
  check_settings(checks, settings.solver);
}

/// The default weights hold for depths in metres and intensities up to about 1. In other units they
/// would leave the depth as it is, or drown it in the shading.
void check_shading_units(Context& context, const Checks& checks, const ConstImageView& depth,
                         const ConstImageView& intensity, const Shading& settings) {
  constexpr double least_metres = 0.01, most_metres = 30, most_intensity = 16;
  const Shading usual;
  Scratch scratch(Engine::of(context), depth.size());
  const ImageView marks(depth.grid(), {scratch.take(depth.size()), depth.size()});
  const auto count_above = [&](const ConstImageView& image, double value) {
    apply(context, Binary::less, value, image, marks);
    return reduce(context, Reduction::sum, marks);
  };
  const double infinite = count_above(depth, 3e38);
  const double half = (count_above(depth, 0) - infinite) / 2;
  if (settings.fit == usual.fit && settings.smoothness == usual.smoothness &&
      settings.depth_edge == usual.depth_edge &&
      (count_above(depth, most_metres) - infinite > half ||
       count_above(depth, least_metres) - infinite < half)) {
    checks.refuse("most depths are outside 0.01 to 30, and the default weights are for metres",
                  {"convert the depth to metres, or set fit, smoothness and depth_edge"});
  }
  if (settings.shading == usual.shading && count_above(intensity, most_intensity) > half / 8 &&
      half > 0) {
    checks.refuse("many intensities are above 16, and the default weights are for 0 to 1",
                  {"divide the intensity and the lighting by the value of white, or set shading"});
  }
}

ShadingScene scene_of(const Shading& settings) {
  ShadingScene scene{};
  for (int axis = 0; axis < 2; ++axis) {
    scene.inverse_focal[axis] = static_cast<float>(1 / settings.focal_length[axis]);
    scene.principal[axis] = static_cast<float>(settings.principal_point[axis]);
  }
  for (int k = 0; k < 9; ++k) scene.lighting[k] = static_cast<float>(settings.lighting[k]);
  scene.fit = static_cast<float>(settings.fit);
  scene.smoothness = static_cast<float>(settings.smoothness);
  scene.shading = static_cast<float>(settings.shading);
  scene.depth_edge = static_cast<float>(settings.depth_edge);
  return scene;
}

}  // namespace
}  // namespace detail

LeastSquaresReport shape_from_shading(Context& context, const ConstImageView& depth,
                                      const ConstImageView& intensity,
                                      const ConstImageView& continuity, const ImageView& out,
                                      const Shading& settings) {
  using detail::Scratch;
  const detail::Named map{"the depth", depth};
  const detail::Named picture{"the intensity", intensity};
  const detail::Named weights{"the continuity", continuity};
  const detail::Named result{"the output", out};
  const detail::Checks checks(context, "shape_from_shading", {map, picture, weights, result});
  require_2d(checks, map);
  for (const detail::Named& other : {picture, weights, result}) checks.same_grid(map, other);
  for (const detail::Named& image : {map, picture, result}) checks.scalar(image);
  checks.field(weights);
  checks.apart_or_same(result, map);
  for (const detail::Named& input : {picture, weights}) checks.apart(result, input);
  detail::check_shading(checks, settings);
  detail::check_shading_units(context, checks, depth, intensity, settings);

  detail::Engine& engine = detail::Engine::of(context);
  const std::size_t count = depth.size();
  Scratch scratch(engine, 2 * Scratch::padded(count) + 2 * Scratch::padded(4 * count));
  detail::ShadingScene scene = detail::scene_of(settings);
  scene.extent = detail::extent_of(depth.grid());
  scene.depth = depth.data();
  scene.intensity = intensity.data();
  scene.continuity = continuity.data();
  scene.errors = reinterpret_cast<detail::Jet*>(scratch.take(4 * count));
  scene.gates = scratch.take(count);
  scene.terms = reinterpret_cast<detail::ShadingTerms*>(scratch.take(4 * count));
  const ImageView x(depth.grid(), {scratch.take(count), count});

  detail::ShadingProblem problem(engine, scene);
  assign(context, 0, x);
  LeastSquaresReport report;
  detail::run_solver(context, "shape_from_shading", problem, nullptr, x, settings.solver, report);
  apply(context, Binary::add, depth, x, out);  // x is still 0 in the holes
  return report;
}

}  // namespace fdtdk::image
