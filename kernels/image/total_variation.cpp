#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fdtdk/image/arithmetic.hpp>
#include <fdtdk/image/total_variation.hpp>

#include "base/causes.hpp"
#include "image/checks.hpp"
#include "image/engine.hpp"
#include "image/primal_dual.hpp"

namespace fdtdk::image {
namespace {

using namespace detail;

TvProblem pose_problem(const ConstImageView& in, const float* mask,
                       const TotalVariation& settings) {
  TvProblem problem = {};
  problem.extent = extent_of(in.grid());
  problem.data = in.data();
  problem.mask = mask;
  problem.fidelity = static_cast<float>(settings.fidelity);
  problem.smoothness = static_cast<float>(settings.smoothness);
  for (int axis = 0; axis < in.grid().dimensions(); ++axis)
    problem.per_unit[axis] = static_cast<float>(1 / in.grid().spacing[axis]);
  return problem;
}

/// Their product is the largest that converges.
void choose_steps(TvProblem& problem, std::optional<double> ratio) {
  // q has to travel as far as the smoothness, and u a small part of its range. This part took the
  // fewest iterations on a photograph, with and without noise and holes.
  constexpr double part_of_range = 0.03;
  const double range = double{problem.high} - problem.low;
  const double suited = range > 0 ? part_of_range * range / problem.smoothness : 1;
  const double balance = ratio ? std::sqrt(*ratio) : std::clamp(suited, 1e-15, 1e15);
  double norm_squared = 0;  // of the gradient
  for (const double per_unit : problem.per_unit) norm_squared += 4 * per_unit * per_unit;
  problem.primal_step = static_cast<float>(balance / std::sqrt(norm_squared));
  problem.dual_step = static_cast<float>(1 / (balance * std::sqrt(norm_squared)));
}

class TvSolver {
 public:
  TvSolver(Context& context, const TvProblem& problem, const ImageView& out)
      : context_(context),
        engine_(Engine::of(context)),
        problem_(problem),
        out_(out),
        field_size_(out.size() * out.grid().dimensions()),
        scratch_(engine_, Scratch::padded(out.size()) +
                              Scratch::padded(field_size_) * (engine_.is_gpu() ? 2 : 1)),
        state_{out.data(), scratch_.take(field_size_)},
        other_{scratch_.take(out.size()), engine_.is_gpu() ? scratch_.take(field_size_) : nullptr} {
  }

  /// Writes only scratch memory. Returns false unless the known data is finite.
  bool find_range() {
    problem_.low = static_cast<float>(measure(TvStage::known_or_high, Reduction::minimum));
    problem_.high = static_cast<float>(measure(TvStage::known_or_low, Reduction::maximum));
    return std::isfinite(problem_.low) && std::isfinite(problem_.high);
  }

  void start(std::optional<double> step_ratio) {
    choose_steps(problem_, step_ratio);
    run(TvStage::start);
    run(TvStage::dual);
  }

  void iterate(int count) {
    // Flat data is its own minimiser, with an energy of 0. Rounding would only lead away from it.
    if (problem_.low == problem_.high) return;
    const TvTiling& tiling = problem_.extent.dimensions() == 3 ? tv_tiling_3d : tv_tiling_2d;
    for (; engine_.is_gpu() && count >= tiling.iterations; count -= tiling.iterations)
      march(tiling);
    for (; count > 0; --count) {
      run(TvStage::primal);
      run(TvStage::dual);
    }
  }

  double measure(TvStage::Kind kind, Reduction reduction = Reduction::sum) {
    run(kind);
    return reduce(context_, reduction, ConstImageView(out_.grid(), {other_.u, out_.size()}));
  }

  /// Brings u to the caller's array.
  void deliver() {
    if (state_.u == out_.data()) return;
    engine_.copy_floats(state_.u, out_.data(), problem_.extent.count());
    std::swap(state_.u, other_.u);
  }

 private:
  void run(TvStage::Kind kind) { engine_.run(TvStage{problem_, kind, state_, other_.u}); }

  void march(const TvTiling& tiling) {
    const Extent& extent = problem_.extent;
    const bool is_3d = extent.dimensions() == 3;
    const int rim = 2 * tiling.iterations;
    const unsigned tiles_x = blocks_for(extent.size[0], tiling.width - rim);
    const unsigned tiles_y = is_3d ? blocks_for(extent.size[1], tiling.height - rim) : 1;
    // Long chunks repeat less work at their ends, and short ones keep every multiprocessor busy.
    const int slices = extent.size[is_3d ? 2 : 1];
    const Offset wanted_blocks = Offset{8} * engine_.device().multiprocessors();
    const auto chunk = static_cast<int>(
        std::clamp<Offset>(Offset{slices} * tiles_x * tiles_y / wanted_blocks, 8, 64));
    const Launch launch = {{tiles_x * tiles_y * blocks_for(slices, chunk)},
                           {static_cast<unsigned>(tiling.width * tiling.height)},
                           0,
                           engine_.stream()};
    engine_.kernel(is_3d ? "fdtdk_image_tv_march_3d" : "fdtdk_image_tv_march_2d")
        .launch(launch, TvMarch{problem_, state_, other_, chunk, tiles_x, tiles_y});
    std::swap(state_, other_);
  }

  Context& context_;
  Engine& engine_;
  TvProblem problem_;
  ImageView out_;
  std::size_t field_size_;
  Scratch scratch_;
  TvState state_;
  TvState other_;  // between marches, its u is the stages' spare array
};

void check_settings(const Checks& check, const TotalVariation& settings) {
  // Their squares must fit a float.
  for (const auto& [name, value] :
       {std::pair("fidelity", settings.fidelity), std::pair("smoothness", settings.smoothness),
        std::pair("step_ratio", settings.step_ratio.value_or(1))}) {
    check.positive(name, value);
    check.between(name, value, 1e-15, 1e15);
  }
  check.at_least("the tolerance", settings.tolerance, 0);
  check.at_least("max_iterations", settings.max_iterations, 0);
  check.at_least("check_every", settings.check_every, 1);
}

void check_mask_values(Context& context, const Checks& check, const ConstImageView& mask) {
  check.at_least("a value of the mask", reduce(context, Reduction::minimum, mask), 0);
  const double most = reduce(context, Reduction::maximum, mask);
  check.finite("a value of the mask", most);
  if (most == 0) check.refuse("the mask is 0 everywhere", {"it is 1 where the image is known"});
}

TotalVariationReport look(TvSolver& solver, const Checks& check, int iterations, double tolerance) {
  solver.deliver();
  const double energy = solver.measure(TvStage::energy);
  const double gap = std::max(solver.measure(TvStage::gap), 0.0);
  if (!std::isfinite(energy) || !std::isfinite(gap)) {
    fail(cause::diverged,
         fmt::format("{}: the energy is not finite after {} iterations", check.operation(),
                     iterations),
         {"scale the image, the mask and the spacing towards 1"});
  }
  return {iterations, energy, gap, gap <= tolerance * energy};
}

TotalVariationReport minimise(Context& context, const char* name, const ConstImageView& in,
                              const ConstImageView* mask, const ImageView& out,
                              const TotalVariation& settings) {
  const Named input = {"the input", in};
  const Named output = {"the output", out};
  const Checks check(context, name, {input, output});
  check.scalar(output);
  for (const Named& given : {input, mask != nullptr ? Named{"the mask", *mask} : input}) {
    check.on_device(given.name, given.view.data());
    check.scalar(given);
    check.same_grid(given, output);
    check.apart(output, given);
  }
  check_settings(check, settings);
  if (mask != nullptr) check_mask_values(context, check, *mask);
  TvSolver solver(context, pose_problem(in, mask != nullptr ? mask->data() : nullptr, settings),
                  out);
  if (!solver.find_range()) {
    check.refuse("the input holds a NaN or an infinity",
                 {"call inpaint, with a mask that is 0 at such samples"});
  }

  solver.start(settings.step_ratio);
  const bool may_stop = settings.tolerance > 0;
  const int stretch =
      may_stop || settings.progress ? settings.check_every : settings.max_iterations;
  for (int done = 0;;) {
    const int count = std::min(stretch, settings.max_iterations - done);
    solver.iterate(count);
    done += count;
    const TotalVariationReport report = look(solver, check, done, settings.tolerance);
    const bool goes_on = !settings.progress || settings.progress(report);
    if (!goes_on || done == settings.max_iterations || (may_stop && report.converged))
      return report;
  }
}

}  // namespace

TotalVariationReport denoise(Context& context, const ConstImageView& in, const ImageView& out,
                             const TotalVariation& settings) {
  return minimise(context, "denoise", in, nullptr, out, settings);
}

TotalVariationReport inpaint(Context& context, const ConstImageView& in, const ConstImageView& mask,
                             const ImageView& out, const TotalVariation& settings) {
  return minimise(context, "inpaint", in, &mask, out, settings);
}

}  // namespace fdtdk::image
