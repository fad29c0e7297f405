#include "voxels.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <type_traits>
#include <unordered_map>

namespace imaging {
namespace {

template <class Array>
using SampleOf = typename std::decay_t<Array>::value_type;

template <class Sample>
Sample nearest_sample(double value) {
  using Limits = std::numeric_limits<Sample>;
  if constexpr (Limits::is_integer) {
    if (value >= static_cast<double>(Limits::max())) return Limits::max();
    if (!(value > static_cast<double>(Limits::min()))) return Limits::min();
    value = std::round(value);
  }
  return static_cast<Sample>(value);
}

template <class Sample>
bool can_hold(double value) {
  return std::is_floating_point_v<Sample> ||
         static_cast<double>(nearest_sample<Sample>(value)) == value;
}

[[noreturn]] void refuse_fill() {
  throw std::runtime_error("the image's integer type cannot hold the value of --fill");
}

template <class Sample>
bool look_like_labels(const std::vector<Sample>& samples, const fdtdk::image::Size& size) {
  constexpr double largest_exact_float = 1 << 24;
  struct Region {
    std::size_t voxels = 0, inner_voxels = 0;
  };
  std::unordered_map<float, Region> regions;
  const auto count = static_cast<std::int64_t>(samples.size());
  for (std::int64_t i = 0; i < count; ++i) {
    const auto value = static_cast<double>(samples[i]);
    if (std::is_integral_v<Sample> && std::abs(value) > largest_exact_float) return true;
    if (value != std::floor(value)) return false;
    const auto equals = [&](std::int64_t step) {
      return i + step >= count || samples[i + step] == samples[i];
    };
    Region& region = regions[static_cast<float>(value)];
    ++region.voxels;
    if (equals(1) && equals(size[0]) && equals(size[0] * size[1])) ++region.inner_voxels;
  }
  const auto solid = std::count_if(regions.begin(), regions.end(), [](const auto& entry) {
    return 5 * entry.second.inner_voxels > entry.second.voxels;
  });
  return 2 * static_cast<std::size_t>(solid) > regions.size();
}

}  // namespace

std::vector<float> Voxels::values() const {
  return std::visit(
      [&](const auto& samples) {
        std::vector<float> result(samples.size());
        std::transform(samples.begin(), samples.end(), result.begin(), [&](auto sample) {
          return static_cast<float>(slope * static_cast<double>(sample) + intercept);
        });
        return result;
      },
      stored);
}

std::optional<Voxels> Voxels::gathered(const std::vector<std::int64_t>& sources,
                                       double fill) const {
  const double stored_fill = (fill - intercept) / slope;
  return std::visit(
      [&](const auto& samples) -> std::optional<Voxels> {
        using Sample = SampleOf<decltype(samples)>;
        if (!can_hold<Sample>(stored_fill)) {
          if (is_scaled()) return std::nullopt;
          refuse_fill();
        }
        std::vector<Sample> result(sources.size(), nearest_sample<Sample>(stored_fill));
        for (std::size_t i = 0; i < sources.size(); ++i) {
          if (sources[i] >= 0) result[i] = samples[sources[i]];
        }
        return Voxels{std::move(result), slope, intercept, intent};
      },
      stored);
}

Voxels Voxels::holding(const std::vector<float>& values, double fill) const {
  if (is_scaled()) return {values};
  return std::visit(
      [&](const auto& samples) {
        using Sample = SampleOf<decltype(samples)>;
        if (!can_hold<Sample>(fill)) refuse_fill();
        std::vector<Sample> result(values.size());
        std::transform(values.begin(), values.end(), result.begin(), nearest_sample<Sample>);
        return Voxels{std::move(result)};
      },
      stored);
}

bool Voxels::are_labels(const fdtdk::image::Grid& grid) const {
  if (has_label_intent()) return true;
  return std::visit([&](const auto& samples) { return look_like_labels(samples, grid.size); },
                    stored);
}

}  // namespace imaging
