#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <fdtdk/image/image.hpp>

#include "base/text.hpp"
#include "image/checks.hpp"

namespace fdtdk::image {
namespace {

using detail::refuse;
using detail::text_of;

// An axis is indexed with 32 bits, with room for two periods and a filter's reach.
constexpr std::int64_t longest_axis = std::int64_t{1} << 28;
constexpr double most_values = 1e15;

double cofactor(const std::array<double, 9>& matrix, int row, int column) {
  const auto at = [&](int i, int j) { return matrix[(row + i) % 3 * 3 + (column + j) % 3]; };
  return at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1);
}

double determinant_of(const std::array<double, 9>& matrix) {
  return matrix[0] * cofactor(matrix, 0, 0) + matrix[1] * cofactor(matrix, 0, 1) +
         matrix[2] * cofactor(matrix, 0, 2);
}

void validate_size(const Size& size) {
  double count = 1;
  for (const std::int64_t n : size) {
    if (n < 1) refuse(fmt::format("the image is empty: its size is {}", text_of(size)));
    count *= static_cast<double>(n);
    if (n > longest_axis || count > most_values) {
      refuse(fmt::format("an image of {} is too large: an axis holds at most {} samples",
                         text_of(size), longest_axis));
    }
  }
}

void validate_grid(const Grid& grid) {
  validate_size(grid.size);
  for (int axis = 0; axis < 3; ++axis) {
    // Kernels hold it and its reciprocal as floats.
    if (!(grid.spacing[axis] >= 1e-30 && grid.spacing[axis] <= 1e30)) {
      refuse(fmt::format("the spacing along {} is {:g}, and must be positive, from 1e-30 to 1e30",
                         "xyz"[axis], grid.spacing[axis]));
    }
    if (!std::isfinite(grid.origin[axis]))
      refuse(fmt::format("the origin ({}) is not finite", fmt::join(grid.origin, ", ")));
  }
  const double volume = std::abs(determinant_of(grid.direction));
  if (!(volume > 1e-6 && std::isfinite(volume))) {
    refuse(fmt::format("the direction ({}) does not hold three independent axes",
                       fmt::join(grid.direction, ", ")));
  }
}

}  // namespace

std::size_t Grid::count() const {
  validate_grid(*this);
  return size[0] * size[1] * size[2];
}

Vector Grid::to_world(const Vector& index) const {
  validate_grid(*this);
  Vector world = origin;
  for (int row = 0; row < 3; ++row) {
    for (int axis = 0; axis < 3; ++axis)
      world[row] += direction[row * 3 + axis] * spacing[axis] * index[axis];
  }
  return world;
}

Vector Grid::to_index(const Vector& world) const {
  validate_grid(*this);
  Vector index = {};
  for (int axis = 0; axis < 3; ++axis) {
    for (int row = 0; row < 3; ++row)
      index[axis] += cofactor(direction, row, axis) * (world[row] - origin[row]);
    index[axis] /= determinant_of(direction) * spacing[axis];
  }
  return index;
}

Grid Grid::resized(const Size& new_size) const {
  validate_size(new_size);
  Grid result = *this;
  result.size = new_size;
  Vector first = {};
  for (int axis = 0; axis < 3; ++axis) {
    const double ratio = static_cast<double>(size[axis]) / static_cast<double>(new_size[axis]);
    result.spacing[axis] *= ratio;
    first[axis] = (ratio - 1) / 2;
  }
  result.origin = to_world(first);
  return result;
}

Grid Grid::coarsened(double factor) const {
  validate_grid(*this);
  if (!(factor >= 1 && std::isfinite(factor)))
    refuse(fmt::format("a grid cannot be coarsened by {:g}: the factor must be 1 or more", factor));
  Size coarse = {};
  for (int axis = 0; axis < 3; ++axis)
    coarse[axis] = static_cast<std::int64_t>(std::ceil(static_cast<double>(size[axis]) / factor));
  if (dimensions() == 3) coarse[2] = std::max<std::int64_t>(coarse[2], 2);
  return resized(coarse);
}

std::size_t detail::count_values(const Grid& grid, int channels) {
  const std::size_t count = grid.count();
  if (channels < 1 || static_cast<double>(count) * channels > most_values)
    refuse(fmt::format("an image of {} cannot have {} channels", text_of(grid.size), channels));
  return count * channels;
}

void detail::require_values(const Grid& grid, int channels, const void* data, std::size_t size) {
  const std::size_t count = count_values(grid, channels);
  if (size != count) {
    refuse(fmt::format("an image of {} with {} has {}, and the array has {}", text_of(grid.size),
                       counted(channels, "channel"), counted(count, "value"), size));
  }
  if (data == nullptr) refuse("the image's array is a null pointer");
  if (reinterpret_cast<std::uintptr_t>(data) % alignof(float) != 0)
    refuse("the image's array is not aligned to 4 bytes");
}

void detail::require_channel(int index, int channels) {
  if (index >= 0 && index < channels) return;
  refuse(fmt::format("there is no channel {}: the image has {}, counted from 0", index, channels));
}

}  // namespace fdtdk::image
