// A small separable filter along all three axes, in one sweep through memory.
//
// A block marches along z. It filters each plane of its tile along x and y in shared memory, and
// adds the result to the outputs that are still open, which live in registers.

#include "image/stencil.hpp"

namespace fdtdk::image::detail {
namespace {

// Each is an odd number of FourFloats, so that neighbouring rows start in different banks.
constexpr int input_pitch = volume_tile_width + 2 * most_volume_radius + 4;
constexpr int middle_pitch = volume_tile_width + 4;

template <int radius>
class VolumeFilter {
  static constexpr int taps = 2 * radius + 1;
  static constexpr int columns = volume_tile_width + 2 * radius;
  static constexpr int rows = volume_tile_height + 2 * radius;
  static constexpr int rows_at_once = volume_threads / columns;
  static constexpr int loads = (rows + rows_at_once - 1) / rows_at_once;
  // The outputs of one thread.
  static constexpr int across = 8;
  static constexpr int down = volume_tile_width * volume_tile_height / volume_threads;

 public:
  struct Tiles {
    FourFloats input[loads * rows_at_once * input_pitch / 4];
    FourFloats middle[rows * middle_pitch / 4];  ///< Filtered along x.
  };

  FDTDK_CELL VolumeFilter(const VolumePass& pass, Tiles& tiles) : pass_(pass), tiles_(tiles) {
    const int width = pass.extent.size[0];
    const int x = pass.edges.source(left() - radius + threadIdx.x % columns, width);
#pragma unroll
    for (int i = 0; i < loads; ++i) {
      const int row = min(i * rows_at_once + static_cast<int>(threadIdx.x / columns), rows - 1);
      const int y = pass.edges.source(top() - radius + row, pass.extent.size[1]);
      sources_[i] = x < 0 || y < 0 || !is_loader() ? -1 : y * width + x;
    }
  }

  FDTDK_CELL void march() {
    const int first = blockIdx.z * pass_.chunk;
    const int end = min(first + pass_.chunk, pass_.extent.size[2]);
    fetch(first - radius);
#pragma unroll 1
    for (int z = first - radius; z < end + radius; ++z) {
      publish();
      if (z + 1 < end + radius) fetch(z + 1);  // it arrives during the arithmetic
      __syncthreads();
      filter_along_x();
      __syncthreads();
      float values[down];
      filter_along_y(values);
      filter_along_z(values);
      if (z - radius >= first) store(values, z - radius);
    }
  }

 private:
  FDTDK_CELL static int left() { return static_cast<int>(blockIdx.x * volume_tile_width); }
  FDTDK_CELL static int top() { return static_cast<int>(blockIdx.y * volume_tile_height); }
  FDTDK_CELL static bool is_loader() { return threadIdx.x < rows_at_once * columns; }
  FDTDK_CELL static int own_x() { return static_cast<int>(threadIdx.x % volume_tile_width); }
  FDTDK_CELL static int own_y() { return static_cast<int>(threadIdx.x / volume_tile_width * down); }

  FDTDK_CELL float weight(int axis, int tap) const {
    return pass_.weights[axis][tap < radius ? radius - tap : tap - radius];
  }

  FDTDK_CELL void fetch(int z) {
    const int plane = pass_.edges.source(z, pass_.extent.size[2]);
    const float* from = pass_.in + plane * pass_.extent.stride(2);
#pragma unroll
    for (int i = 0; i < loads; ++i)
      fetched_[i] = (plane | sources_[i]) < 0 ? pass_.edges.fill : __ldg(from + sources_[i]);
  }

  FDTDK_CELL void publish() const {
    if (!is_loader()) return;
    auto* to = reinterpret_cast<float*>(tiles_.input);
    to += threadIdx.x / columns * input_pitch + threadIdx.x % columns;
#pragma unroll
    for (int i = 0; i < loads; ++i) to[i * rows_at_once * input_pitch] = fetched_[i];
  }

  /// Adds input number `place` of a run to the outputs that it reaches.
  template <int count>
  FDTDK_CELL void spread(int axis, int place, float value, float (&sums)[count]) const {
#pragma unroll
    for (int i = 0; i < count; ++i) {
      if (place == i) sums[i] = weight(axis, 0) * value;
      if (place > i && place - i < taps) sums[i] = fmaf(weight(axis, place - i), value, sums[i]);
    }
  }

  FDTDK_CELL void filter_along_x() const {
    if (threadIdx.x >= rows * (volume_tile_width / across)) return;
    const int row = threadIdx.x % rows;
    const int start = threadIdx.x / rows * (across / 4);
    float sums[across];
#pragma unroll
    for (int j = 0; j < (across + 2 * radius + 3) / 4; ++j) {
      const FourFloats four = tiles_.input[row * (input_pitch / 4) + start + j];
#pragma unroll
      for (int i = 0; i < 4; ++i) spread(0, 4 * j + i, four.at[i], sums);
    }
#pragma unroll
    for (int j = 0; j < across; j += 4) {
      tiles_.middle[row * (middle_pitch / 4) + start + j / 4] = {
          {sums[j], sums[j + 1], sums[j + 2], sums[j + 3]}};
    }
  }

  FDTDK_CELL void filter_along_y(float (&sums)[down]) const {
    const float* from = reinterpret_cast<float*>(tiles_.middle) + own_y() * middle_pitch + own_x();
#pragma unroll
    for (int j = 0; j < down + 2 * radius; ++j) spread(1, j, from[j * middle_pitch], sums);
  }

  /// Replaces this plane's values by the outputs that they complete.
  FDTDK_CELL void filter_along_z(float (&values)[down]) {
#pragma unroll
    for (int i = 0; i < down; ++i) {
      const float value = values[i];
      values[i] = fmaf(weight(2, taps - 1), value, open_[i][taps - 2]);
#pragma unroll
      for (int tap = taps - 2; tap > 0; --tap)
        open_[i][tap] = fmaf(weight(2, tap), value, open_[i][tap - 1]);
      open_[i][0] = weight(2, 0) * value;
    }
  }

  FDTDK_CELL void store(const float (&values)[down], int z) const {
    const Cell cell = pass_.extent.cell(left() + own_x(), top() + own_y(), z);
    if (cell.at[0] >= pass_.extent.size[0]) return;
    float* to = pass_.out + cell.index;
#pragma unroll
    for (int i = 0; i < down; ++i, to += pass_.extent.size[0]) {
      if (cell.at[1] + i < pass_.extent.size[1]) *to = values[i];
    }
  }

  const VolumePass& pass_;
  Tiles& tiles_;
  int sources_[loads];  // within a plane, or -1 for the fill
  float fetched_[loads];
  float open_[down][taps - 1] = {};  // by the last tap that each has had
};

}  // namespace

// The registers that a radius needs must be known when compiling.
#define FDTDK_VOLUME_FILTER(radius)                               \
  extern "C" __global__ void __launch_bounds__(volume_threads, 1) \
      fdtdk_image_filter_volume_##radius(const VolumePass pass) { \
    __shared__ VolumeFilter<radius>::Tiles tiles;                 \
    VolumeFilter<radius>(pass, tiles).march();                    \
  }

FDTDK_VOLUME_FILTER(3)
FDTDK_VOLUME_FILTER(4)
FDTDK_VOLUME_FILTER(5)
FDTDK_VOLUME_FILTER(6)
FDTDK_VOLUME_FILTER(7)
FDTDK_VOLUME_FILTER(8)

}  // namespace fdtdk::image::detail
