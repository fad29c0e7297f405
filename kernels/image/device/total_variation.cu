#include "image/device/cells.cuh"
#include "image/haar_details.hpp"
#include "image/primal_dual.hpp"

namespace fdtdk::image::detail {
namespace {

/// What one cell holds, as it passes from one iteration to the next.
template <int dimensions>
struct TvCell {
  float u;
  float q[dimensions];
  Prox prox;
};

/// A cell as it is in memory.
template <int dimensions>
struct TvInputs {
  float u;
  float q[dimensions];
  float value, weight;
};

/// One thread of a block that marches through the slices. The iterations form a pipeline: each
/// takes a slice from the one before it, and hands on the slice before that.
template <int dimensions, int iterations, int width, int height>
class Marcher {
 public:
  static constexpr int threads = width * height;
  static constexpr int along = dimensions - 1;
  static_assert(iterations > 1, "an iteration's exchange is reused after another's barrier");

  /// Shared memory, for the neighbours within a slice.
  struct Exchange {
    float q[along][threads];
    float w[threads];
  };

  FDTDK_CELL explicit Marcher(const TvMarch& job) : job_(job) {
    const unsigned line = blockIdx.x / job.tiles_x;
    const unsigned tile[2] = {blockIdx.x - line * job.tiles_x, line % job.tiles_y};
    const int place[2] = {static_cast<int>(threadIdx.x % width),
                          static_cast<int>(threadIdx.x / width)};
    first_ = static_cast<int>(line / job.tiles_y) * job.chunk;
#pragma unroll
    for (int axis = 0; axis < along; ++axis) {
      const int useful = (axis == 0 ? width : height) - 2 * iterations;
      const int at = tile[axis] * useful + place[axis] - iterations;
      is_inside_ &= at >= 0 && at < job.extent.size[axis];
      is_owner_ &= place[axis] >= iterations && place[axis] < iterations + useful;
      dual_step_[axis] = dual_step(at, axis);
      column_ += at * job.extent.stride(axis);
    }
  }

  FDTDK_CELL void march(Exchange* exchanges) {
    const int end = min(first_ + job_.chunk, job_.extent.size[along]);
    TvInputs<dimensions> next = load(first_ - iterations);
#pragma unroll 1
    for (int slice = first_ - iterations; slice < end + iterations; ++slice) {
      TvCell<dimensions> cell = {next.u, {}, job_.prox(next.value, next.weight)};
#pragma unroll
      for (int axis = 0; axis < dimensions; ++axis) cell.q[axis] = next.q[axis];
      if (slice + 1 < end + iterations) next = load(slice + 1);
#pragma unroll
      for (int i = 0; i < iterations; ++i) cell = iterate(i, cell, slice - i, exchanges[i]);
      if (is_inside_ && is_owner_ && slice - iterations >= first_) store(cell, slice - iterations);
    }
  }

 private:
  /// The step is 0 at the last sample and outside the image, which keeps q at 0 there.
  FDTDK_CELL float dual_step(int at, int axis) const {
    return at >= 0 && at < job_.extent.size[axis] - 1 ? job_.dual_step * job_.per_unit[axis] : 0;
  }

  FDTDK_CELL TvInputs<dimensions> load(int slice) const {
    TvInputs<dimensions> inputs = {0, {}, 0, 1};
    if (!is_inside_ || slice < 0 || slice >= job_.extent.size[along]) return inputs;
    const Offset index = column_ + slice * job_.extent.stride(along);
    inputs.u = __ldg(job_.from.u + index);
#pragma unroll
    for (int axis = 0; axis < dimensions; ++axis)
      inputs.q[axis] = __ldg(job_.from.q + axis * job_.extent.count() + index);
    inputs.value = __ldg(job_.data + index);
    if (job_.mask != nullptr) inputs.weight = __ldg(job_.mask + index);
    return inputs;
  }

  FDTDK_CELL void store(const TvCell<dimensions>& cell, int slice) const {
    const Offset index = column_ + slice * job_.extent.stride(along);
    job_.to.u[index] = cell.u;
#pragma unroll
    for (int axis = 0; axis < dimensions; ++axis)
      job_.to.q[axis * job_.extent.count() + index] = cell.q[axis];
  }

  /// Makes u' of this slice, and then q' of the one before, which it returns.
  FDTDK_CELL TvCell<dimensions> iterate(int i, const TvCell<dimensions>& cell, int slice,
                                        Exchange& exchange) {
    const auto me = static_cast<int>(threadIdx.x);
#pragma unroll
    for (int axis = 0; axis < along; ++axis) exchange.q[axis][me] = cell.q[axis];
    exchange.w[me] = w_[i];
    __syncthreads();

    TvCell<dimensions> done = waiting_[i];
    float divergence = job_.per_unit[along] * (cell.q[along] - done.q[along]);
    float square = 0;
#pragma unroll
    for (int axis = 0; axis < along; ++axis) {
      // At the halo's outer edge any finite neighbour will do.
      const int stride = axis == 0 ? 1 : width;
      divergence += job_.per_unit[axis] * (cell.q[axis] - exchange.q[axis][max(me - stride, 0)]);
      done.q[axis] += dual_step_[axis] * (exchange.w[min(me + stride, threads - 1)] - w_[i]);
      square += done.q[axis] * done.q[axis];
    }
    const float u = cell.prox(cell.u + job_.primal_step * divergence);
    const float w = 2 * u - cell.u;
    done.q[along] += dual_step(slice - 1, along) * (w - w_[i]);
    const float factor = job_.projection(square + done.q[along] * done.q[along]);
#pragma unroll
    for (int axis = 0; axis < dimensions; ++axis) done.q[axis] *= factor;

    waiting_[i] = cell;
    waiting_[i].u = u;
    w_[i] = w;
    return done;
  }

  const TvMarch& job_;
  int first_;
  Offset column_ = 0;
  bool is_inside_ = true;
  bool is_owner_ = true;
  float dual_step_[along];
  // For each iteration, the slice that has its u' and w, and waits for its q'.
  TvCell<dimensions> waiting_[iterations] = {};
  float w_[iterations] = {};
};

using Marcher2d = Marcher<2, tv_tiling_2d.iterations, tv_tiling_2d.width, tv_tiling_2d.height>;
using Marcher3d = Marcher<3, tv_tiling_3d.iterations, tv_tiling_3d.width, tv_tiling_3d.height>;

}  // namespace

extern "C" __global__ void __launch_bounds__(Marcher2d::threads, 4)
    fdtdk_image_tv_march_2d(const TvMarch job) {
  __shared__ Marcher2d::Exchange exchanges[tv_tiling_2d.iterations];
  Marcher2d(job).march(exchanges);
}

extern "C" __global__ void __launch_bounds__(Marcher3d::threads, 1)
    fdtdk_image_tv_march_3d(const TvMarch job) {
  __shared__ Marcher3d::Exchange exchanges[tv_tiling_3d.iterations];
  Marcher3d(job).march(exchanges);
}

extern "C" __global__ void fdtdk_image_tv_stage(const TvStage operation) {
  for_each_cell(operation);
}
extern "C" __global__ void fdtdk_image_haar_details(const HaarDetails operation) {
  for_each_cell(operation);
}

}  // namespace fdtdk::image::detail
