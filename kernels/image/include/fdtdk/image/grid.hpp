#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <fdtdk/export.hpp>

namespace fdtdk::image {

/// Along x, y and z.
using Size = std::array<std::int64_t, 3>;
using Vector = std::array<double, 3>;

/// Where the samples of an image lie. In memory x runs fastest, so NumPy's shape is (z, y, x).
/// Sample i is at the world position `origin + direction * (spacing * i)`.
struct FDTDK_API Grid {
  Grid() = default;
  /// With one sample along z, the grid is 2D.
  Grid(std::int64_t x, std::int64_t y, std::int64_t z = 1) : size{x, y, z} {}

  Size size = {0, 0, 0};
  Vector spacing = {1, 1, 1};
  Vector origin = {0, 0, 0};
  /// Row by row. Column j is the direction of axis j in the world.
  std::array<double, 9> direction = {1, 0, 0, 0, 1, 0, 0, 0, 1};

  int dimensions() const noexcept { return size[2] == 1 ? 2 : 3; }
  /// The number of samples. Like the functions below, it throws if the grid is empty or invalid.
  std::size_t count() const;

  Vector to_world(const Vector& index) const;
  Vector to_index(const Vector& world) const;

  /// The same region of the world, divided into other cells.
  Grid resized(const Size& new_size) const;
  /// The same region with `factor` times fewer samples along each axis, rounded up. 3D stays 3D.
  Grid coarsened(double factor) const;
};

}  // namespace fdtdk::image
