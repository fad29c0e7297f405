#include "image/noise.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>
#include <vector>

#include "image/haar_details.hpp"

namespace fdtdk::image::detail {
namespace {

/// Leaves out the largest fifth, which edges and hot pixels cause. A median would jump between the
/// few sizes that 8-bit data allows.
double deviation_of(std::vector<float>& details) {
  constexpr double trimmed_mean_of_unit_normal = 0.5586;
  constexpr double least_noisy_share = 0.005;
  const auto known = std::remove(details.begin(), details.end(), HaarDetails::unknown);
  const auto noisy = std::remove(details.begin(), known, HaarDetails::noiseless);
  const auto count = noisy - details.begin();
  if (static_cast<double>(count) <=
      least_noisy_share * static_cast<double>(known - details.begin()))
    return 0;
  const auto kept = count - count / 5;
  std::nth_element(details.begin(), details.begin() + kept - 1, noisy);
  return std::accumulate(details.begin(), details.begin() + kept, 0.0) / static_cast<double>(kept) /
         trimmed_mean_of_unit_normal;
}

}  // namespace

double estimate_noise(Engine& engine, const Grid& grid, const float* data, const float* mask,
                      float* spare) {
  constexpr std::size_t most_windows = 8192;
  // Thick slices differ by more than their noise, so the windows lie along the finest axes.
  std::array<int, 3> axes = {0, 1, 2};
  const auto rank = [&](int axis) {
    return std::tuple(grid.size[axis] < 3, grid.spacing[axis], axis);
  };
  std::sort(axes.begin(), axes.end(), [&](int a, int b) { return rank(a) < rank(b); });
  const bool is_line = grid.size[axes[1]] < 3;

  const std::size_t windows = std::min(grid.count(), most_windows);
  double deviation = 0;
  // Demosaicing and interpolation hide noise from next neighbours, so a wider window is tried too.
  // That also sees more texture, and so counts half.
  for (const int side : {1, 2}) {
    engine.run(HaarDetails{{{static_cast<int>(windows), 1, 1}},
                           extent_of(grid),
                           data,
                           mask,
                           {axes[0], axes[is_line ? 0 : 1]},
                           {side, is_line ? 2 * side : side},
                           spare});
    deviation = std::max(deviation, deviation_of(engine.fetch_samples(spare, windows)) / side);
  }
  return deviation;
}

}  // namespace fdtdk::image::detail
