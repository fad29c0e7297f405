#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fdtdk/image/arithmetic.hpp>
#include <fdtdk/image/total_variation.hpp>
#include <optional>

#include "base/causes.hpp"
#include "image/checks.hpp"
#include "image/engine.hpp"
#include "image/noise.hpp"
#include "image/primal_dual.hpp"

namespace fdtdk::image {
namespace {

using namespace detail;

bool follows_noise(const TotalVariation& settings) {
  return !settings.fidelity.is_set() && !settings.smoothness.is_set();
}

/// The caller's values are offset + scale times the solver's, and its lengths `length` times.
struct TvUnits {
  double offset = 0;
  double scale = 1;
  double length = 1;
};

/// Their product is the largest that converges. `travel` is about how far u has to move.
void choose_steps(TvProblem& problem, double travel, std::optional<double> ratio) {
  // q has to move as far as the smoothness.
  const double suited = travel > 0 ? travel / problem.smoothness : 1;
  const double balance = ratio ? std::sqrt(*ratio) : std::clamp(suited, 1e-15, 1e15);
  double norm_squared = 0;  // of the gradient
  for (const double per_unit : problem.per_unit) norm_squared += 4 * per_unit * per_unit;
  problem.primal_step = static_cast<float>(balance / std::sqrt(norm_squared));
  problem.dual_step = static_cast<float>(1 / (balance * std::sqrt(norm_squared)));
}

class TvSolver {
 public:
  TvSolver(Context& context, const ConstImageView& in, const float* mask, const ImageView& out)
      : context_(context),
        engine_(Engine::of(context)),
        out_(out),
        field_size_(out.size() * out.grid().dimensions()),
        scratch_(engine_, Scratch::padded(out.size()) +
                              Scratch::padded(field_size_) * (engine_.is_gpu() ? 2 : 1)),
        state_{out.data(), scratch_.take(field_size_)},
        other_{scratch_.take(out.size()), engine_.is_gpu() ? scratch_.take(field_size_) : nullptr} {
    problem_.extent = extent_of(in.grid());
    problem_.data = in.data();
    problem_.mask = mask;
  }

  /// Writes only scratch memory. Returns false unless the known data is finite.
  bool find_range() {
    problem_.low = static_cast<float>(measure(TvStage::known_or_high, Reduction::minimum));
    problem_.high = static_cast<float>(measure(TvStage::known_or_low, Reduction::maximum));
    return std::isfinite(problem_.low) && std::isfinite(problem_.high);
  }

  void start(const TotalVariation& settings, double largest_mask) {
    // This part of the range took the fewest iterations on a photograph, with and without holes.
    constexpr double part_of_range = 0.03;
    choose_units(follows_noise(settings));
    double travel = part_of_range * range();
    problem_.fidelity = static_cast<float>(settings.fidelity);
    problem_.smoothness = static_cast<float>(settings.smoothness);
    if (follows_noise(settings)) {
      const double weight = weight_for_noise();
      problem_.fidelity = static_cast<float>(settings.fidelity / (largest_mask * largest_mask));
      problem_.smoothness = static_cast<float>(settings.fidelity * weight);
      if (problem_.mask == nullptr) travel = std::min(travel, 0.6 * weight);
    }
    choose_steps(problem_, travel, settings.step_ratio);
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

  /// Brings u to the caller's array, still in the solver's units, and checks the duality gap.
  TotalVariationReport check_gap(int iterations, double tolerance) {
    if (state_.u != out_.data()) {
      engine_.copy_floats(state_.u, out_.data(), problem_.extent.count());
      std::swap(state_.u, other_.u);
    }
    const double square = units_.scale * units_.scale;
    const double energy = square * measure(TvStage::energy);
    const double gap = square * std::max(measure(TvStage::gap), 0.0);
    return {iterations, energy, gap, gap <= tolerance * energy,
            units_.scale * units_.length * problem_.smoothness / problem_.fidelity};
  }

  void finish() {
    if (rescaled_) combine(context_, units_.scale, out_, units_.offset, 1, out_);
  }

 private:
  double range() const { return double{problem_.high} - problem_.low; }

  /// The solver takes a copy of data whose offset would swamp its steps, or whose squares would
  /// leave the range of a float. Weights that the caller has set keep the caller's scale.
  void choose_units(bool may_scale) {
    const Grid& grid = out_.grid();
    if (may_scale) units_.length = finest_spacing(grid);
    for (int axis = 0; axis < grid.dimensions(); ++axis) {
      // An axis of one sample has no differences, and must not shorten the steps.
      if (grid.size[axis] == 1 && grid.count() > 1) continue;
      problem_.per_unit[axis] = static_cast<float>(units_.length / grid.spacing[axis]);
    }
    if (range() == 0) return;
    if (may_scale && (range() < 1e-6 || range() > 1e6)) units_.scale = range();
    if (units_.scale == 1 && std::abs(problem_.low) < 16 * range()) return;
    units_.offset = problem_.low;
    const ImageView copy(grid,
                         {rescaled_.emplace(engine_, out_.size()).take(out_.size()), out_.size()});
    apply(context_, Binary::subtract, ConstImageView(grid, {problem_.data, out_.size()}),
          units_.offset, copy);
    apply(context_, Binary::divide, copy, units_.scale, copy);
    problem_.data = copy.data();
    find_range();
  }

  /// smoothness / fidelity. These multiples of the noise leave the least error in photographs and
  /// scans. An image without noise still needs a weight, to fill its holes.
  double weight_for_noise() {
    const double noise =
        estimate_noise(engine_, out_.grid(), problem_.data, problem_.mask, other_.u);
    const Size& size = out_.grid().size;
    const bool is_plane = *std::min_element(size.begin(), size.end()) == 1;
    const double weight = (is_plane ? 0.7 : 0.4) * noise;
    return range() > 0 ? std::max(weight, 2e-6 * range()) : 1;
  }

  double measure(TvStage::Kind kind, Reduction reduction = Reduction::sum) {
    run(kind);
    return reduce(context_, reduction, ConstImageView(out_.grid(), {other_.u, out_.size()}));
  }

  void run(TvStage::Kind kind) { engine_.run(TvStage{problem_, kind, state_, other_.u}); }

  void march(const TvTiling& tiling) {
    const Extent& extent = problem_.extent;
    const bool is_3d = extent.dimensions() == 3;
    const int halo = 2 * tiling.iterations;
    const unsigned tiles_x = blocks_for(extent.size[0], tiling.width - halo);
    const unsigned tiles_y = is_3d ? blocks_for(extent.size[1], tiling.height - halo) : 1;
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
  TvProblem problem_ = {};
  TvUnits units_;
  ImageView out_;
  std::size_t field_size_;
  Scratch scratch_;
  TvState state_;
  TvState other_;  // between marches, its u is the stages' spare array
  std::optional<Scratch> rescaled_;
};

void check_settings(const Checks& check, const TotalVariation& settings) {
  // Their squares must fit a float.
  for (const auto& [name, value] : {std::pair("fidelity", double{settings.fidelity}),
                                    std::pair("smoothness", double{settings.smoothness}),
                                    std::pair("step_ratio", settings.step_ratio.value_or(1))}) {
    check.positive(name, value);
    check.between(name, value, 1e-15, 1e15);
  }
  check.at_least("the tolerance", settings.tolerance, 0);
  check.at_least("max_iterations", settings.max_iterations, 0);
  check.at_least("check_every", settings.check_every, 1);
}

/// Returns the largest.
double check_mask_values(Context& context, const Checks& check, const ConstImageView& mask) {
  check.at_least("a value of the mask", reduce(context, Reduction::minimum, mask), 0);
  const double most = reduce(context, Reduction::maximum, mask);
  check.finite("a value of the mask", most);
  if (most == 0) check.refuse("the mask is 0 everywhere", {"it is 1 where the image is known"});
  return most;
}

void require_finite(const Checks& check, const TotalVariationReport& report) {
  if (std::isfinite(report.energy) && std::isfinite(report.gap)) return;
  fail(cause::diverged,
       fmt::format("{}: the energy is not finite after {} iterations", check.operation(),
                   report.iterations),
       {"scale the image, the mask and the spacing towards 1"});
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
  const double largest_mask = mask != nullptr ? check_mask_values(context, check, *mask) : 1;
  TvSolver solver(context, in, mask != nullptr ? mask->data() : nullptr, out);
  if (!solver.find_range()) {
    check.refuse("the input holds a NaN or an infinity",
                 {"call inpaint, with a mask that is 0 at such samples"});
  }

  solver.start(settings, largest_mask);
  const bool may_stop = settings.tolerance > 0;
  const int stretch =
      may_stop || settings.progress ? settings.check_every : settings.max_iterations;
  for (int done = 0;;) {
    const int count = std::min(stretch, settings.max_iterations - done);
    solver.iterate(count);
    done += count;
    const TotalVariationReport report = solver.check_gap(done, settings.tolerance);
    require_finite(check, report);
    const bool goes_on = !settings.progress || settings.progress(report);
    if (!goes_on || done == settings.max_iterations || (may_stop && report.converged)) {
      solver.finish();
      return report;
    }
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
