#pragma once

// Runs the sums of pcg.hpp. The order of the terms depends on the extent and the kind of device
// alone, so a solve repeats bit for bit.

#include <algorithm>
#include <numeric>

#include "image/engine.hpp"
#include "image/least_squares/pcg.hpp"
#include "image/reduction.hpp"
#include "runtime/subnormals.hpp"

namespace fdtdk::image::detail {

/// The device code of this folder.
std::string_view least_squares_code();

template <class Sum>
void sum_on_cpu(const Sum& shared, double* partials) {
  const Extent extent = shared.extent;
  const Offset rows = static_cast<Offset>(extent.size[1]) * extent.size[2];
  const Offset groups = std::min<Offset>(rows, most_groups);
#pragma omp parallel if (extent.count() > least_parallel_work)
  {
    [[maybe_unused]] const fdtdk::detail::FlushSubnormals flush;
    const Sum sum = shared;
#pragma omp for schedule(static, 4)
    for (Offset group = 0; group < groups; ++group) {
      double total = 0;
      for (Offset row = rows * group / groups; row < rows * (group + 1) / groups; ++row) {
        const auto y = static_cast<int>(row % extent.size[1]);
        const auto z = static_cast<int>(row / extent.size[1]);
        for (int x = 0; x < extent.size[0]; ++x) total += sum(extent.cell(x, y, z));
      }
      partials[group] = total;
    }
  }
  shared.finish(std::accumulate(partials, partials + groups, 0.0));
}

template <class Sum>
void run_sum(Engine& engine, const Sum& sum) {
  if (!engine.is_gpu()) return sum_on_cpu(sum, engine.partials());
  const Offset cells = std::min<Offset>(sum.extent.count(), Offset{most_groups} * summing_threads);
  engine.kernel(Sum::kernel, least_squares_code())
      .launch({{blocks_for(cells, summing_threads)}, {summing_threads}, 0, engine.stream()}, sum,
              engine.partials());
}

/// Waits for the total of a sum that leaves it in its `result`.
template <class Sum>
double total_of(Engine& engine, Sum sum) {
  sum.result = engine.partials() + result_slot;
  run_sum(engine, sum);
  return engine.fetch(sum.result);
}

}  // namespace fdtdk::image::detail
