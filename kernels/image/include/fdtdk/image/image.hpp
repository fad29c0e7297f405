#pragma once

#include <cstddef>
#include <fdtdk/buffer.hpp>
#include <fdtdk/image/grid.hpp>
#include <fdtdk/view.hpp>
#include <type_traits>
#include <vector>

namespace fdtdk::image {
namespace detail {

/// Each throws if its arguments are invalid. The first returns the number of values.
FDTDK_API std::size_t count_values(const Grid& grid, int channels);
FDTDK_API void require_values(const Grid& grid, int channels, const void* data, std::size_t size);
FDTDK_API void require_channel(int index, int channels);

}  // namespace detail

/// The caller's memory as an image: one channel after the other, without gaps.
///
/// A vector field has one channel for each dimension, x first. Its components run along the grid's
/// own axes, and a displacement is in the units of the spacing.
template <class T>
class BasicImageView {
 public:
  BasicImageView(const Grid& grid, View<T> values, int channels = 1)
      : grid_(grid), values_(values), channels_(channels) {
    detail::require_values(grid, channels, values.data(), values.size());
  }
  static BasicImageView field(const Grid& grid, View<T> values) {
    return {grid, values, grid.dimensions()};
  }

  template <class Other, class = std::enable_if_t<std::is_convertible_v<Other*, T*>>>
  BasicImageView(const BasicImageView<Other>& other) noexcept
      : grid_(other.grid()), values_(other.data(), other.size()), channels_(other.channels()) {}

  const Grid& grid() const noexcept { return grid_; }
  int channels() const noexcept { return channels_; }
  T* data() const noexcept { return values_.data(); }
  /// The number of values in all channels.
  std::size_t size() const noexcept { return values_.size(); }

  BasicImageView channel(int index) const {
    detail::require_channel(index, channels_);
    const std::size_t count = size() / channels_;
    return {grid_, {data() + count * index, count}};
  }

 private:
  Grid grid_;
  View<T> values_;
  int channels_;
};

using ImageView = BasicImageView<float>;
using ConstImageView = BasicImageView<const float>;

/// An image or a vector field that owns its memory, which starts as zeros.
class Image {
 public:
  Image(const Device& device, const Grid& grid, int channels = 1)
      : grid_(grid), channels_(channels), values_(device, detail::count_values(grid, channels)) {}
  static Image field(const Device& device, const Grid& grid) {
    return {device, grid, grid.dimensions()};
  }

  const Device& device() const noexcept { return values_.device(); }
  const Grid& grid() const noexcept { return grid_; }
  int channels() const noexcept { return channels_; }
  float* data() noexcept { return values_.data(); }
  const float* data() const noexcept { return values_.data(); }
  std::size_t size() const noexcept { return values_.size(); }

  ImageView view() { return {grid_, values_.view(), channels_}; }
  ConstImageView view() const { return {grid_, values_.view(), channels_}; }
  operator ImageView() & { return view(); }
  operator ConstImageView() const& { return view(); }
  ImageView channel(int index) { return view().channel(index); }
  ConstImageView channel(int index) const { return view().channel(index); }

  /// These copy all values after the stream's earlier work, and return when that is done.
  void upload(View<const float> host, StreamHandle stream = nullptr) {
    detail::require_values(grid_, channels_, host.data(), host.size());
    values_.upload(host, 0, stream);
  }
  std::vector<float> download(StreamHandle stream = nullptr) const {
    return values_.download(stream);
  }

 private:
  Grid grid_;
  int channels_;
  Buffer<float> values_;
};

}  // namespace fdtdk::image
