#include "image/fluid/operator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <fdtdk/image/arithmetic.hpp>
#include <list>

#include "fdtdk_fluid_device_kernels.hpp"
#include "image/engine.hpp"
#include "image/fluid/transform.hpp"

namespace fdtdk::image {
namespace detail {
namespace {

/// The plans of a context, the last used first.
class PlanCache {
 public:
  static Transform& find(Engine& engine, const Size& size, int channels) {
    std::shared_ptr<void>& slot = engine.fft_plans();
    if (slot == nullptr) slot = std::make_shared<PlanCache>();
    std::list<Entry>& entries = static_cast<PlanCache*>(slot.get())->entries_;
    const auto known = std::find_if(entries.begin(), entries.end(), [&](const Entry& entry) {
      return entry.size == size && entry.channels == channels;
    });
    if (known != entries.end()) {
      entries.splice(entries.begin(), entries, known);
      return *known->plan;
    }
    if (entries.size() == most_plans) {
      synchronize(engine.device(), engine.stream());
      entries.pop_back();
    }
    entries.push_front({size, channels,
                        engine.is_gpu()
                            ? plan_on_gpu(engine.device(), engine.stream(), size, channels)
                            : plan_on_cpu(size, channels)});
    return *entries.front().plan;
  }

 private:
  static constexpr std::size_t most_plans = 32;

  struct Entry {
    Size size;
    int channels;
    std::unique_ptr<Transform> plan;
  };
  std::list<Entry> entries_;
};

/// The same memory, with the axes of one sample last.
Size squeezed(const Size& size) {
  Size result = {1, 1, 1};
  std::copy_if(size.begin(), size.end(), result.begin(), [](std::int64_t n) { return n > 1; });
  return result;
}

FluidSpectrum spectrum_pass(const Grid& grid, const Fluid& fluid, bool inverse) {
  FluidSpectrum pass{};
  pass.extent = pass.whole = extent_of(grid);
  int& halved = pass.extent.size[grid.size[0] > 1 ? 0 : grid.size[1] > 1 ? 1 : 2];
  halved = halved / 2 + 1;
  for (int axis = 0; axis < 3; ++axis) {
    pass.inverse_spacing[axis] = static_cast<float>(1 / grid.spacing.at(axis));
  }
  pass.alpha = static_cast<float>(fluid.alpha);
  pass.beta = static_cast<float>(fluid.beta);
  pass.gamma = static_cast<float>(fluid.gamma);
  pass.normalisation = static_cast<float>(1 / static_cast<double>(grid.count()));
  pass.power = fluid.power;
  pass.inverse = inverse;
  pass.divergence_free = fluid.divergence_free;
  return pass;
}

/// Refuses an operator that floats cannot hold, which would give NaNs or zeros.
void check_gain(const Checks& checks, const Grid& grid, const Fluid& fluid, bool inverse) {
  constexpr double float_range = 1e37;
  // The range of what the negated Laplacian multiplies a wave by, other than the constant one.
  double steepest = 0;
  double flattest = float_range;
  for (int axis = 0; axis < 3; ++axis) {
    const auto samples = static_cast<double>(grid.size.at(axis));
    if (samples == 1) continue;
    const double shortest = std::pow(2 / grid.spacing.at(axis), 2);
    const double longest = shortest * std::pow(std::sin(std::acos(-1.0) / samples), 2);
    if (shortest > float_range || longest < 1 / float_range) {
      checks.refuse(fmt::format("the spacing along {} is {:g}, which puts second derivatives "
                                "beyond the range of a float",
                                "xyz"[axis], grid.spacing.at(axis)),
                    {"use a unit of length in which the spacing is nearer to 1"});
    }
    steepest += shortest;
    flattest = std::min(flattest, longest);
  }
  if (fluid.power == 0) return;
  const double largest = fluid.gamma + (fluid.alpha + fluid.beta) * steepest;
  const double least = fluid.gamma > 0 ? fluid.gamma : fluid.alpha * flattest;
  const double digits =
      std::max(std::log10(largest), fluid.power * std::log10(inverse ? 1 / least : largest));
  if (digits <= std::log10(float_range)) return;
  checks.refuse(fmt::format("the fluid operator scales a wave by up to 1e{:.0f} on this grid, "
                            "which is beyond the range of a float",
                            digits),
                {"lower the power, or bring gamma, and alpha and beta over the squared spacing, "
                 "nearer to 1"});
}

// cuFFT takes real numbers two at a time.
bool is_misaligned(const Engine& engine, const float* data) {
  return engine.is_gpu() && reinterpret_cast<std::uintptr_t>(data) % sizeof(Complex) != 0;
}

void run_fluid(Context& context, const ConstImageView& field, const ImageView& out,
               const Fluid& fluid, bool inverse) {
  const Named input{"the field", field};
  const Named output{"the output", out};
  const Checks checks(context, inverse ? "solve_fluid" : "apply_fluid", {input, output});
  checks.field(input);
  checks.field(output);
  checks.same_grid(input, output);
  checks.apart_or_same(output, input);
  check_fluid(checks, field.grid(), fluid, inverse);

  Engine& engine = Engine::of(context);
  Transform& transform = PlanCache::find(engine, squeezed(field.grid().size), field.channels());
  FluidSpectrum pass = spectrum_pass(field.grid(), fluid, inverse);
  const std::size_t spectrum_floats = 2 * pass.extent.count() * field.channels();
  const bool is_staged = is_misaligned(engine, field.data()) || is_misaligned(engine, out.data());
  Scratch scratch(engine, Scratch::padded(spectrum_floats) +
                              Scratch::padded(transform.work_floats()) +
                              (is_staged ? out.size() : 0));
  pass.spectrum = reinterpret_cast<Complex*>(scratch.take(spectrum_floats));
  float* work = scratch.take(transform.work_floats());
  const ImageView stage =
      is_staged ? ImageView::field(out.grid(), {scratch.take(out.size()), out.size()}) : out;

  if (is_staged) assign(context, field, stage);
  transform.forward(is_staged ? stage.data() : field.data(), pass.spectrum, work);
  engine.run(pass, fdtdk_fluid_device_kernels());
  transform.backward(pass.spectrum, stage.data(), work);
  if (is_staged) assign(context, stage, out);
}

}  // namespace

std::int64_t fast_fft_size(std::int64_t least) {
  for (std::int64_t size = least;; ++size) {
    std::int64_t rest = size;
    for (const int factor : {2, 3, 5}) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest == 1) return size;
  }
}

void check_fluid(const Checks& checks, const Grid& grid, const Fluid& fluid, bool inverse) {
  constexpr int most_power = 16;
  checks.weight("alpha", fluid.alpha);
  checks.weight("beta", fluid.beta);
  checks.weight("gamma", fluid.gamma);
  checks.between("the power", fluid.power, 0, most_power);
  if (inverse && fluid.power > 0 && fluid.alpha == 0 && fluid.gamma == 0) {
    checks.refuse("alpha and gamma are both 0, so the operator has no inverse");
  }
  check_gain(checks, grid, fluid, inverse);
}

}  // namespace detail

void apply_fluid(Context& context, const ConstImageView& field, const ImageView& out,
                 const Fluid& fluid) {
  detail::run_fluid(context, field, out, fluid, false);
}

void solve_fluid(Context& context, const ConstImageView& field, const ImageView& out,
                 const Fluid& fluid) {
  detail::run_fluid(context, field, out, fluid, true);
}

}  // namespace fdtdk::image
