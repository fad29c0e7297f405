#include "image/least_squares/solver.hpp"

#include <fmt/format.h>

#include <cmath>
#include <fdtdk/image/arithmetic.hpp>
#include <limits>

#include "base/causes.hpp"
#include "fdtdk_least_squares_device_kernels.hpp"
#include "image/least_squares/sums.hpp"

namespace fdtdk::image {
namespace detail {
namespace {

/// Levenberg-Marquardt's damping is the diagonal over this radius, which moves by Nielsen's rule.
class TrustRegion {
 public:
  double radius() const { return radius_; }
  bool has_collapsed() const { return radius_ <= 1e-32; }

  /// Whether to keep a step that gained this part of what the model promised.
  bool judge(double gain_ratio) {
    if (!(gain_ratio > 1e-3)) {
      radius_ /= shrink_;
      shrink_ *= 2;
      return false;
    }
    radius_ = std::min(1e16, radius_ / std::max(1.0 / 3, 1 - std::pow(2 * gain_ratio - 1, 3)));
    shrink_ = 2;
    return true;
  }

 private:
  double radius_ = 1e4;
  double shrink_ = 2;
};

class Solver {
 public:
  Solver(Context& context, const char* operation, LeastSquaresProblem& problem,
         FusedIterations* fused, const ImageView& x, const LeastSquares& settings,
         LeastSquaresReport& report)
      : context_(context),
        operation_(operation),
        problem_(problem),
        fused_(fused),
        x_(x),
        settings_(settings),
        report_(report) {
    extent_.size[2] *= x.channels();
  }

  bool run() {
    start();
    bool goes_on = true;
    for (int step = 0; step < settings_.max_steps && goes_on && !is_over(); ++step) {
      take_step();
      goes_on = !settings_.progress || settings_.progress(report_);
    }
    if (report_.cost > report_.initial_cost) handle_rise();
    return goes_on;
  }

 private:
  bool is_over() const { return report_.converged || region_.has_collapsed(); }
  float* take_vector() { return scratch_.take(x_.size() + stagger); }
  ImageView shaped(float* values) const { return {x_.grid(), {values, x_.size()}, x_.channels()}; }

  void start() {
    best_cost_ = report_.initial_cost = report_.cost = problem_.cost(context_, x_);
    report_.converged = report_.cost == 0;
    if (!std::isfinite(report_.cost) || report_.cost < 0) {
      refuse(fmt::format("{}: the cost at the start is {:g}", operation_, report_.cost),
             {"look for NaN, infinite or huge values in the inputs"});
    }
    assign(context_, x_, best_);
  }

  void take_step() {
    ++report_.steps;
    const double linear_gain = solve_linear();
    const double promised = linear_gain + total_of(engine_, TakeStep{extent_, v_, x_.data(), {}});
    const double cost = problem_.cost(context_, x_);
    const double gained = report_.cost - cost;
    report_.converged =
        cost == 0 || promised == 0 || std::abs(gained) < settings_.tolerance * report_.cost;
    if (is_damped_ && !region_.judge(promised > 0 ? gained / promised : 0)) {
      assign(context_, best_, x_);
      return;
    }
    if (!std::isfinite(cost)) diverge(fmt::format("the cost became {:g}", cost));
    report_.cost = cost;
    if (cost < best_cost_) {
      best_cost_ = cost;
      assign(context_, x_, best_);
    }
  }

  double solve_linear() {
    problem_.linearise(context_, x_, shaped(v_.r), shaped(v_.preconditioner));
    PcgScalars fresh{};
    // Past a float's precision, the iterations would only stir up rounding errors.
    fresh.least_residual = settings_.tolerance > 0 ? 1e-15 : 0;
    fresh.least_gain = is_damped_ ? 1e-4 : 0;
    run_sum(engine_, PcgStart{extent_, v_, fresh, static_cast<float>(1 / region_.radius()),
                              settings_.precondition});
    PcgScalars scalars{};
    for (int left = settings_.max_linear_iterations;
         left > 0 && scalars.state == PcgScalars::running;) {
      left -= fused_ != nullptr ? fused_->iterate(context_, v_, left) : iterate(left);
      scalars = engine_.fetch(v_.scalars);
    }
    if (scalars.state == PcgScalars::not_finite) diverge("the derivatives are not finite");
    report_.linear_iterations += scalars.iterations;
    return scalars.gain;
  }

  int iterate(int most) {
    const int count = engine_.is_gpu() ? std::min(most, iterations_between_checks) : 1;
    for (int i = 0; i < count; ++i) {
      problem_.multiply(context_, x_, shaped(v_.z), shaped(product_));
      run_sum(engine_, PcgTurn<StoredProduct>{extent_, v_, {product_}});
      run_sum(engine_, PcgAdvance<StoredProduct>{extent_, v_, {product_}});
    }
    return count;
  }

  // Rounding alone can raise the cost of a start that was the minimum already.
  void handle_rise() {
    constexpr double rounding = 100 * std::numeric_limits<float>::epsilon();
    combine(context_, 1, x_, -1, best_, shaped(product_));
    const double moved = std::sqrt(reduce(context_, Reduction::sum_of_squares, shaped(product_)));
    const double size = std::sqrt(reduce(context_, Reduction::sum_of_squares, best_));
    if (moved > rounding * size && report_.cost > (1 + rounding) * report_.initial_cost) {
      diverge(fmt::format("the cost rose from {:g} to {:g}", report_.initial_cost, report_.cost));
    }
    assign(context_, best_, x_);
    report_.cost = best_cost_;
    report_.converged = true;
  }

  [[noreturn]] void diverge(const std::string& symptom) {
    assign(context_, best_, x_);
    std::vector<std::string> fixes = {"start nearer to the solution, or scale the problem"};
    if (!is_damped_) fixes.insert(fixes.begin(), "use Method::levenberg_marquardt");
    fail(cause::diverged,
         fmt::format("{}: the solver diverged: by step {}, {}", operation_, report_.steps, symptom),
         fixes);
  }

  // With sizes that are powers of two, all vectors would fall into the same sets of a CPU's cache.
  static constexpr std::size_t stagger = 64;
  static constexpr std::size_t scalar_floats = sizeof(PcgScalars) / sizeof(float);

  Context& context_;
  const char* operation_;
  LeastSquaresProblem& problem_;
  FusedIterations* fused_;
  const ImageView& x_;
  const LeastSquares& settings_;
  LeastSquaresReport& report_;

  Engine& engine_ = Engine::of(context_);
  Extent extent_ = extent_of(x_.grid());
  bool is_damped_ = settings_.method == Method::levenberg_marquardt;
  Scratch scratch_{engine_,
                   (is_damped_ ? 9 : 8) * Scratch::padded(x_.size() + stagger) + scalar_floats};
  PcgVectors v_{take_vector(),
                take_vector(),
                take_vector(),
                take_vector(),
                take_vector(),
                take_vector(),
                is_damped_ ? take_vector() : nullptr,
                reinterpret_cast<PcgScalars*>(scratch_.take(scalar_floats))};
  float* product_ = take_vector();
  ImageView best_ = shaped(take_vector());
  double best_cost_ = 0;
  TrustRegion region_;
};

}  // namespace

std::string_view least_squares_code() {
  return fdtdk_least_squares_device_kernels();
}

void require_2d(const Checks& checks, const Named& image) {
  const Grid& grid = image.view.grid();
  if (grid.dimensions() == 2) return;
  checks.refuse(fmt::format("{} is {}, and must be 2D", image.name, text_of(grid.size)));
}

void check_settings(const Checks& checks, const LeastSquares& settings) {
  checks.one_of("method", settings.method, Method::levenberg_marquardt);
  checks.at_least("max_steps", settings.max_steps, 0);
  checks.at_least("max_linear_iterations", settings.max_linear_iterations, 1);
  checks.at_least("the tolerance", settings.tolerance, 0);
}

bool run_solver(Context& context, const char* operation, LeastSquaresProblem& problem,
                FusedIterations* fused, const ImageView& x, const LeastSquares& settings,
                LeastSquaresReport& report) {
  return Solver(context, operation, problem, fused, x, settings, report).run();
}

}  // namespace detail

LeastSquaresReport minimise(Context& context, LeastSquaresProblem& problem, const ImageView& x,
                            const LeastSquares& settings) {
  detail::check_settings(detail::Checks(context, "minimise", {{"x", x}}), settings);
  LeastSquaresReport report;
  detail::run_solver(context, "minimise", problem, nullptr, x, settings, report);
  return report;
}

}  // namespace fdtdk::image
