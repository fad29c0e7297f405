#include "image/device/cells.cuh"
#include "image/least_squares/mesh_cells.hpp"
#include "image/least_squares/shading_cells.hpp"
#include "image/reduction.hpp"

namespace fdtdk::image::detail {
namespace {

__device__ double warp_total(double value) {
#pragma unroll
  for (int lanes = 16; lanes > 0; lanes /= 2) value += __shfl_xor_sync(~0U, value, lanes);
  return value;
}

/// The first warp gets the total. A barrier must come before `of_warps` is used again.
__device__ double block_total(double value, double* of_warps) {
  value = warp_total(value);
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x >= 32) return 0;
  return warp_total(threadIdx.x < blockDim.x / 32 ? of_warps[threadIdx.x] : 0);
}

/// The block that ends last adds up the totals of all.
template <class Sum>
__device__ void sum_cells(const Sum& sum, double* partials) {
  __shared__ double of_warps[32];
  __shared__ bool is_last;
  const Extent& extent = sum.extent;
  double total = 0;
  const unsigned first = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned stride = gridDim.x * blockDim.x;
#pragma unroll 1
  for (Offset i = first; i < extent.count(); i += stride) {
    const Offset row = i / extent.size[0];
    total += sum(Cell{{static_cast<int>(i % extent.size[0]), static_cast<int>(row % extent.size[1]),
                       static_cast<int>(row / extent.size[1])},
                      i});
  }
  total = block_total(total, of_warps);
  volatile double* of_blocks = partials;
  if (threadIdx.x == 0) {
    of_blocks[blockIdx.x] = total;
    __threadfence();
    auto* ticket = reinterpret_cast<unsigned*>(partials + ticket_slot);
    is_last = atomicInc(ticket, gridDim.x - 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last) return;
  __threadfence();
  total = 0;
  for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x) {
    total += of_blocks[block];
  }
  total = block_total(total, of_warps);
  if (threadIdx.x == 0) sum.finish(total);
}

/// Orders this thread's accesses for the whole GPU. __threadfence promises more, and takes longer.
__device__ void fence() {
#if __CUDA_ARCH__ >= 700
  asm volatile("fence.acq_rel.gpu;" ::: "memory");
#else
  __threadfence();
#endif
}

/// A barrier for all blocks of a cooperative launch, which also sums. Each block posts its total
/// and the number of the round in one word, and reads everybody's: one round trip through the L2
/// cache, where a counter and a sum would take three. No block can be two rounds ahead of another,
/// so two sets of words are enough.
class GridSum {
 public:
  __device__ explicit GridSum(float* zeroed_mailbox)
      : mailbox_(reinterpret_cast<unsigned long long*>(zeroed_mailbox)) {}

  /// The first warp gets the total. With `publishes`, all blocks then see what all have written.
  __device__ double operator()(double value, bool publishes) {
    __shared__ double of_warps[2][32];
    ++round_;
    volatile unsigned long long* words = mailbox_ + (round_ % 2 == 0 ? 0 : resident_threads);
    const auto mine = static_cast<float>(block_total(value, of_warps[0]));
    if (threadIdx.x == 0) {
      if (publishes) fence();
      words[blockIdx.x] = static_cast<unsigned long long>(round_) << 32 | __float_as_uint(mine);
    }
    __syncwarp();
    unsigned long long word = 0;
    if (threadIdx.x < gridDim.x) {
      while (word >> 32 != round_) word = words[threadIdx.x];
      if (publishes) fence();
    }
    return block_total(__uint_as_float(static_cast<unsigned>(word)), of_warps[1]);
  }

 private:
  unsigned long long* mailbox_;
  unsigned round_ = 0;
};

/// Every block keeps its own scalars, and comes to the same ones.
template <class System>
__device__ void iterate(const System& system, const PcgVectors& v, int iterations, float* mailbox) {
  __shared__ PcgScalars scalars;
  if (threadIdx.x == 0) scalars = *v.scalars;
  __syncthreads();
  GridSum grid_sum(mailbox);
  // Warps take the blocks in turn, so that each block gets its share of a shape.
  const unsigned first = (threadIdx.x / 32 * gridDim.x + blockIdx.x) * 32 + threadIdx.x % 32;
  const unsigned stride = gridDim.x * blockDim.x;
  const auto count = static_cast<unsigned>(system.count);
  for (int k = 0; k < iterations && scalars.state == PcgScalars::running; ++k) {
    double total = 0;
#pragma unroll 1
    for (unsigned i = first; i < count; i += stride) total += system.turn(v, i, scalars.beta);
    total = grid_sum(total, false);  // no other thread reads what this pass writes
    if (threadIdx.x == 0) scalars.take_curvature(total);
    __syncthreads();
    if (scalars.state != PcgScalars::running) break;

    total = 0;
#pragma unroll 1
    for (unsigned i = first; i < count; i += stride) total += system.advance(v, i, scalars.alpha);
    total = grid_sum(total, true);
    if (threadIdx.x == 0) scalars.take_residual(total);
    __syncthreads();
  }
  if (blockIdx.x == 0 && threadIdx.x == 0) *v.scalars = scalars;
}

}  // namespace

extern "C" __global__ void __launch_bounds__(resident_threads)
    fdtdk_rigid_iterate(const RigidMesh mesh, const PcgVectors v, int iterations, float* mailbox) {
  iterate(mesh, v, iterations, mailbox);
}

extern "C" __global__ void fdtdk_pcg_start(const PcgStart sum, double* partials) {
  sum_cells(sum, partials);
}
extern "C" __global__ void fdtdk_pcg_turn(const PcgTurn<StoredProduct> sum, double* partials) {
  sum_cells(sum, partials);
}
extern "C" __global__ void fdtdk_pcg_advance(const PcgAdvance<StoredProduct> sum,
                                             double* partials) {
  sum_cells(sum, partials);
}
extern "C" __global__ void fdtdk_take_step(const TakeStep sum, double* partials) {
  sum_cells(sum, partials);
}
extern "C" __global__ void fdtdk_rigid_turn(const PcgTurn<RigidMesh> sum, double* partials) {
  sum_cells(sum, partials);
}
extern "C" __global__ void fdtdk_rigid_advance(const PcgAdvance<RigidMesh> sum, double* partials) {
  sum_cells(sum, partials);
}
extern "C" __global__ void fdtdk_rigid_cost(const RigidCost sum, double* partials) {
  sum_cells(sum, partials);
}
extern "C" __global__ void fdtdk_shading_cost(const ShadingCost sum, double* partials) {
  sum_cells(sum, partials);
}

extern "C" __global__ void fdtdk_rigid_set_up(const RigidSetUp operation) {
  for_each_cell(operation);
}
extern "C" __global__ void fdtdk_rigid_rotations(const RigidRotations operation) {
  for_each_cell(operation);
}
extern "C" __global__ void fdtdk_rigid_linearise(const RigidLinearise operation) {
  for_each_cell(operation);
}
extern "C" __global__ void fdtdk_claim_samples(const ClaimSamples operation) {
  for_each_cell(operation);
}
extern "C" __global__ void fdtdk_paint_samples(const PaintSamples operation) {
  for_each_cell(operation);
}
extern "C" __global__ void fdtdk_shading_evaluate(const ShadingEvaluate operation) {
  for_each_cell(operation);
}
extern "C" __global__ void fdtdk_shading_push(const ShadingPush operation) {
  for_each_cell(operation);
}
extern "C" __global__ void fdtdk_shading_pull(const ShadingPull operation) {
  for_each_cell(operation);
}
extern "C" __global__ void fdtdk_shading_diagonal(const ShadingDiagonal operation) {
  for_each_cell(operation);
}

}  // namespace fdtdk::image::detail
