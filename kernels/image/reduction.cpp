#include "image/reduction.hpp"

#include <algorithm>
#include <array>
#include <fdtdk/image/arithmetic.hpp>

#include "image/checks.hpp"
#include "image/engine.hpp"

namespace fdtdk::image {
namespace {

using namespace detail;

using Places = std::array<double, reduction_tile>;

template <class Rule>
double fold_places(Places& places) {
  for (std::size_t i = 0; i < reduction_threads; ++i) places[i] = Rule::fold_four(&places[4 * i]);
  for (int half = reduction_threads / 2; half > 0; half /= 2) {
    for (int i = 0; i < half; ++i) places[i] = Rule::fold(places[i], places[i + half]);
  }
  return places[0];
}

template <class Rule>
double reduce_group(const Reduce& job, Offset group, Offset groups) {
  Places places;
  places.fill(Rule::start());
  const float* b = Rule::is_dot ? job.b : job.a;
  for (Offset first = group * reduction_tile; first < job.count; first += groups * reduction_tile) {
    const Offset count = std::min<Offset>(reduction_tile, job.count - first);
    for (Offset i = 0; i < count; ++i)
      places[i] = Rule::fold(places[i], Rule::term(job.a[first + i], b[first + i]));
  }
  return fold_places<Rule>(places);
}

template <class Rule>
void reduce_on_cpu(const Reduce& job, int groups) {
  Places partials;
  partials.fill(Rule::start());
#pragma omp parallel for schedule(static) if (job.count > least_parallel_work)
  for (int group = 0; group < groups; ++group)
    partials[group] = reduce_group<Rule>(job, group, groups);
  *job.result = fold_places<Rule>(partials);
}

void start_reduction(Context& context, const Checks& check, Reduce job) {
  check.on_device("the result", job.result);
  if (reinterpret_cast<std::uintptr_t>(job.result) % alignof(double) != 0)
    check.refuse("the result is not aligned to 8 bytes");
  Engine& engine = Engine::of(context);
  const unsigned groups = std::min<unsigned>(blocks_for(job.count, reduction_tile), most_groups);
  if (!engine.is_gpu()) {
    with_rule(job,
              [&](auto rule) { reduce_on_cpu<decltype(rule)>(job, static_cast<int>(groups)); });
    return;
  }
  job.partials = engine.partials();
  engine.kernel("fdtdk_image_reduce")
      .launch({{groups}, {reduction_threads}, 0, engine.stream()}, job);
}

}  // namespace

void reduce(Context& context, Reduction reduction, const ConstImageView& a, double* result) {
  const Checks check(context, "reduce", {{"the input", a}});
  check.one_of("reduction", reduction, Reduction::maximum);
  start_reduction(context, check,
                  {reduction, a.data(), nullptr, static_cast<Offset>(a.size()), nullptr, result});
}

void dot(Context& context, const ConstImageView& a, const ConstImageView& b, double* result) {
  const Named first = {"operand a", a};
  const Named second = {"operand b", b};
  const Checks check(context, "dot", {first, second});
  check.same_grid(first, second);
  check.same_channels(first, second);
  start_reduction(
      context, check,
      {Reduction::sum, a.data(), b.data(), static_cast<Offset>(a.size()), nullptr, result});
}

double reduce(Context& context, Reduction reduction, const ConstImageView& a) {
  Engine& engine = Engine::of(context);
  double* result = engine.partials() + result_slot;
  reduce(context, reduction, a, result);
  return engine.fetch(result);
}

double dot(Context& context, const ConstImageView& a, const ConstImageView& b) {
  Engine& engine = Engine::of(context);
  double* result = engine.partials() + result_slot;
  dot(context, a, b, result);
  return engine.fetch(result);
}

}  // namespace fdtdk::image
