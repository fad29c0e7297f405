#include "fdtd/io/caller_arrays.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "fdtd/io/fingerprint.hpp"

namespace fdtdk::fdtd {
namespace {

/// Divides `count` values into at most `most` runs, of at least `shortest` but for the last.
Runs runs_of(View<const float> values, long long shortest, long long most) {
  const auto count = static_cast<long long>(values.size());
  return {values.data(), count, std::max(shortest, (count + most - 1) / most)};
}

ValueRange range_of(State& state, View<const float> values) {
  const bool is_on_gpu = is_device_memory(state.device, values.data());
  if (!is_on_gpu) synchronize(state.device, state.stream);  // It may be writing pinned memory.
  const Runs runs = runs_of(values, 4096, 2048);
  const Extent extent = {{1, runs.number(), is_on_gpu ? 32 : 1}};
  Buffer<ValueRange> ranges(is_on_gpu ? state.device : Device::cpu(), extent.count());
  const FindRanges search = {extent, runs, ranges.data()};
  is_on_gpu ? state.engine.run(search) : make_cpu_engine()->run(search);
  const std::vector<ValueRange> all = ranges.download(is_on_gpu ? state.stream : nullptr);
  return std::accumulate(all.begin(), all.end(), ValueRange::empty(), ValueRange::join);
}

}  // namespace

bool is_at_hand(const State& state, const void* array) {
  return is_device_memory(state.device, array) || !state.device.is_gpu();
}

void require_finite(State& state, View<const float> values) {
  if (!range_of(state, values).is_finite) report_divergence("the fields are no longer finite");
}

MaterialArray::MaterialArray(State& state, Component its_component, const Box& its_region,
                             View<const float> values, const char* quantity)
    : component(its_component),
      region(its_region),
      state_(state),
      values_(values),
      quantity_(quantity) {
  const Grid& grid = state.lattice.grid;
  require_electric(component, fmt::format("a {}", quantity).c_str());
  validate_box(grid, region, fmt::format("the {}'s region", quantity).c_str());
  const Extent extent = extent_of(region);
  if (values.size() != static_cast<std::size_t>(extent.count())) {
    refuse(fmt::format("the {} of {} has {} values, and {} of {} has {} cells", quantity,
                       name_of(component), values.size(),
                       contains(region, grid.all()) ? "the grid" : "its region",
                       text_of(Index{extent.n[0], extent.n[1], extent.n[2]}), extent.count()));
  }
  range_ = range_of(state, values);
}

std::uint32_t MaterialArray::crc() const {
  Checksum sum;
  if (!is_device_memory(state_.device, values_.data())) {
    sum.add_bytes(values_.data(), values_.size() * sizeof(float));
    return sum.value();
  }
  const Runs runs = runs_of(values_, 512, 4096);
  Buffer<unsigned> crcs(state_.device, runs.number());
  state_.engine.run(FindCrcs{{{1, runs.number(), 1}}, runs, crcs.data()});
  long long run = 0;
  for (const unsigned crc : crcs.download(state_.stream)) {
    sum.add_hashed(crc, (runs.end(run) - runs.begin(run)) * sizeof(float));
    ++run;
  }
  return sum.value();
}

View<const float> MaterialArray::on_host() {
  if (is_device_memory(state_.device, values_.data())) {
    copy_.resize(values_.size());
    copy<float>(state_.device, values_, copy_, state_.stream);
    values_ = copy_;
  }
  return values_;
}

void MaterialArray::for_each_piece(const std::function<void(const Section& piece)>& visit) const {
  const bool is_staged = !is_at_hand(state_, values_.data());
  Buffer<float> staging(state_.device, 0);
  fdtd::for_each_piece(region, [&](const Box& piece) {
    const auto count = static_cast<std::size_t>(extent_of(piece).count());
    auto* first = const_cast<float*>(values_.data()) + number_in(region, piece.begin);
    if (is_staged) {
      // No piece is larger than the first.
      if (staging.size() == 0) staging = Buffer<float>(state_.device, count);
      staging.upload({first, count}, 0, state_.stream);
    }
    visit({piece, packed(is_staged ? staging.data() : first, extent_of(piece))});
  });
  synchronize(state_.device, state_.stream);
}

std::string MaterialArray::describe(const float* on_host) const {
  const Cell cell = extent_of(region).cell(on_host - values_.begin());
  const Index& first = region.begin;
  return fmt::format("the {} of {} is {} at {}", quantity_, name_of(component), *on_host,
                     text_of(Index{first.x + cell.i, first.y + cell.j, first.z + cell.k}));
}

/// No step reads them, so any value will do that leaves the range of the others as it is.
void MaterialArray::replace_zeros_on_walls() {
  const View<const float> given = on_host();
  if (copy_.empty()) copy_.assign(given.begin(), given.end());
  const float harmless = range_.is_finite && range_.largest > 0 ? range_.largest : 1;
  float* value = copy_.data();
  for_each_cell(region, [&](const Index& node) {
    if (*value == 0 && state_.lattice.is_in_conductor(component, node)) *value = harmless;
    ++value;
  });
  values_ = copy_;
  range_ = range_of(state_, values_);
}

LeastPermittivity MaterialArray::validate_permittivity(bool is_time_step_fixed) {
  if (range_.least <= 0) replace_zeros_on_walls();
  const bool is_stable = !is_time_step_fixed || range_.least >= state_.lattice.least_permittivity();
  if (range_.is_finite && range_.least > 0 && is_stable) return {range_.least, {}};
  const View<const float> values = on_host();
  const float* worst = std::find_if_not(values.begin(), values.end(), is_positive);
  if (worst == values.end()) worst = std::min_element(values.begin(), values.end());
  LeastPermittivity least = {*worst, describe(worst)};
  validate_permittivity_value(least.value, least.fact);
  return least;
}

void MaterialArray::validate_amounts() {
  if (range_.is_finite && range_.least >= 0) return;
  const View<const float> values = on_host();
  refuse(describe(std::find_if_not(values.begin(), values.end(), is_non_negative)) +
         ", and must be finite and 0 or more");
}

Box support_of(const float* values, const Box& region) {
  const Extent extent = extent_of(region);
  const auto is_above_zero = [](float value) { return value > 0; };
  Box all = {};
#pragma omp parallel if (extent.count() > 1 << 16)
  {
    Box own = {};
#pragma omp for nowait
    for (long long row = 0; row < extent.n[0] * extent.n[1]; ++row) {
      const float* begin = values + row * extent.n[2];
      const float* end = begin + extent.n[2];
      const float* first = std::find_if(begin, end, is_above_zero);
      if (first == end) continue;
      while (!is_above_zero(end[-1])) --end;
      Box found = Box::at({region.begin.x + row / extent.n[1], region.begin.y + row % extent.n[1],
                           region.begin.z + (first - begin)});
      found.end.z = region.begin.z + (end - begin);
      own = hull(own, found);
    }
#pragma omp critical
    all = hull(all, own);
  }
  return all;
}

}  // namespace fdtdk::fdtd
