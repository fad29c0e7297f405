#pragma once

#include <algorithm>
#include <cmath>
#include <fdtdk/image.hpp>
#include <optional>
#include <random>

#include "kernels/device_test.hpp"

namespace fdtdk::test {

using namespace image;

inline constexpr Boundary all_boundaries[] = {
    Boundary::reflect, Boundary::mirror, Boundary::nearest, Boundary::wrap, Boundary::constant};

inline Grid spaced(Grid grid) {
  grid.spacing = {0.7, 1.3, 2};
  return grid;
}

/// It is NaN if any difference is.
inline double largest_difference(const Image& a, const Image& b) {
  const std::vector<float> first = a.download();
  const std::vector<float> second = b.download();
  double largest = 0;
  for (std::size_t i = 0; i < first.size() && !std::isnan(largest); ++i)
    largest = std::max(std::abs(double{first[i]} - second.at(i)), largest);
  return largest;
}

class ImageOperationTest : public DeviceTest {
 protected:
  Context& context() { return context_ ? *context_ : context_.emplace(device); }

  Image image_of(const Grid& grid, const std::vector<float>& values) const {
    Image image(device, grid, static_cast<int>(values.size() / grid.count()));
    image.upload(values);
    return image;
  }

  /// For outputs: it shows what was not written.
  Image blank(const Grid& grid, int channels = 1) const {
    return image_of(grid, std::vector<float>(grid.count() * channels, NAN));
  }

  Image noise(const Grid& grid, int channels = 1, float low = 0, float high = 1) {
    std::vector<float> values(grid.count() * channels);
    for (float& value : values) value = std::uniform_real_distribution<float>(low, high)(random_);
    return image_of(grid, values);
  }

  /// `function(index, channel)` gives each value.
  template <class Function>
  Image drawn(const Grid& grid, int channels, Function function) const {
    std::vector<float> values;
    for (std::size_t i = 0; i < grid.count() * channels; ++i) {
      Vector index = {};
      std::size_t rest = i;
      for (int axis = 0; axis < 3; rest /= grid.size[axis++])
        index[axis] = static_cast<double>(rest % grid.size[axis]);
      values.push_back(static_cast<float>(function(index, static_cast<int>(rest))));
    }
    return image_of(grid, values);
  }

  static Image on_cpu(const Image& image) {
    Image copy(Device::cpu(), image.grid(), image.channels());
    copy.upload(image.download());
    return copy;
  }

  Context cpu{Device::cpu()};

 private:
  std::optional<Context> context_;
  std::minstd_rand random_{1};
};

}  // namespace fdtdk::test
