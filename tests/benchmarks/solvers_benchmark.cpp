#include <benchmark/benchmark.h>

#include "kernels/image/solvers/data.hpp"

namespace fdtdk::test::solvers {
namespace {

using namespace image;

/// Times `work` by the device's clock, after one call that warms up.
template <class Work>
void time_calls(benchmark::State& state, const Context& context, const Work& work) {
  Event start(context.device());
  Event end(context.device());
  work();
  for ([[maybe_unused]] const auto iteration : state) {
    start.record();
    work();
    end.record();
    state.SetIterationTime(end.seconds_since(start));
  }
}

template <void (*measure)(benchmark::State&, Context&)>
void on_the_gpu(benchmark::State& state) try {
  static Context context(Device::gpu());
  measure(state, context);
} catch (const Error& error) {
  state.SkipWithError(error.finding().message.c_str());
}

void fluid_operator(benchmark::State& state, Context& context) {
  const Grid grid(state.range(0), state.range(0), state.range(0));
  const Image field = noise_field(context.device(), grid);
  Image out = Image::field(context.device(), grid);
  time_calls(state, context, [&] { solve_fluid(context, field, out); });
}

void cat_warp(benchmark::State& state, Context& context) {
  const Cat cat(context.device());
  Image displacement = Image::field(context.device(), cat.mask.grid());
  LeastSquaresReport report;
  time_calls(state, context,
             [&] { report = deform_rigidly(context, cat.mask, displacement, cat.settings); });
  if (report.linear_iterations != 60800) state.SkipWithError("it left iterations out");
  state.counters["cost"] = report.cost;
}

void depth_scan(benchmark::State& state, Context& context) {
  const DepthScan scan(context.device());
  Image out(context.device(), scan.depth.grid());
  time_calls(state, context, [&] {
    shape_from_shading(context, scan.depth, scan.intensity, scan.continuity, out, scan.settings);
  });
}

void brain_pair(benchmark::State& state, Context& context) {
  const Image moving = load_png(context.device(), "itk/BrainProtonDensitySliceBorder20.png");
  const Image fixed = load_png(context.device(), "itk/BrainProtonDensitySliceBSplined10.png");
  Image displacement = Image::field(context.device(), fixed.grid());
  time_calls(state, context, [&] { register_images(context, moving, fixed, displacement); });
}

auto* add(const char* name, void (*function)(benchmark::State&), int calls) {
  return benchmark::RegisterBenchmark(name, function)
      ->Iterations(calls)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

[[maybe_unused]] const auto registered = {
    add("fluid_operator", on_the_gpu<fluid_operator>, 50)->Arg(256),
    add("cat_warp", on_the_gpu<cat_warp>, 2), add("shape_from_shading", on_the_gpu<depth_scan>, 3),
    add("register_brain", on_the_gpu<brain_pair>, 3)};

}  // namespace
}  // namespace fdtdk::test::solvers
