#pragma once

// The real images of tests/data, and images that a formula gives.

#include <fdtdk/image.hpp>
#include <string>
#include <vector>

namespace fdtdk::test::solvers {

/// The red or grey channel, from 0 to 1.
image::Image load_png(const Device& device, const std::string& name);
image::Image load_head(const Device& device);

/// With Opt's schedule.
struct Cat {
  explicit Cat(const Device& device);

  image::Image mask;
  image::RigidDeformation settings;
};

struct DepthScan {
  explicit DepthScan(const Device& device);

  image::Image depth, intensity, continuity;
  image::Shading settings;
};

/// `value(channel, x, y, z)` takes indices, as doubles.
template <class Value>
image::Image drawn(const Device& device, const image::Grid& grid, int channels, Value value) {
  std::vector<float> values;
  for (int channel = 0; channel < channels; ++channel) {
    for (int z = 0; z < grid.size[2]; ++z) {
      for (int y = 0; y < grid.size[1]; ++y) {
        for (int x = 0; x < grid.size[0]; ++x) {
          values.push_back(static_cast<float>(value(channel, 1.0 * x, 1.0 * y, 1.0 * z)));
        }
      }
    }
  }
  image::Image result(device, grid, channels);
  result.upload(values);
  return result;
}

/// A field of values from -1 to 1, the same each time.
image::Image noise_field(const Device& device, const image::Grid& grid);

/// The largest difference, or NaN if there is one.
double distance(const std::vector<float>& a, const std::vector<float>& b);

}  // namespace fdtdk::test::solvers
