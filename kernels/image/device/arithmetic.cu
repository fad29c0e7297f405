// Pointwise arithmetic and reductions.

#include "image/device/cells.cuh"
#include "image/pointwise.hpp"
#include "image/reduction.hpp"

namespace fdtdk::image::detail {
namespace {

template <class Operation>
FDTDK_CELL void evaluate_block(const Operation& operation, float* out, Offset count) {
  const Offset first =
      static_cast<Offset>(blockIdx.x) * (pointwise_threads * pointwise_per_thread) + threadIdx.x;
  // All loads come before the first store, which might be to the same array.
  float x[pointwise_per_thread][Operation::arity] = {};
#pragma unroll
  for (int i = 0; i < pointwise_per_thread; ++i) {
    const Offset at = first + i * pointwise_threads;
#pragma unroll
    for (int k = 0; k < Operation::arity; ++k) {
      if (at < count) x[i][k] = operation.terms[k].at(at);
    }
  }
#pragma unroll
  for (int i = 0; i < pointwise_per_thread; ++i) {
    const Offset at = first + i * pointwise_threads;
    if (at < count) out[at] = operation.value(x[i]);
  }
}

template <bool aligned>
FDTDK_CELL FourFloats load_four(const float* from) {
  if (aligned) return *reinterpret_cast<const FourFloats*>(from);
  return {{from[0], from[1], from[2], from[3]}};
}

/// Takes whole tiles, several at a time to keep loads in flight. Returns where the thread got to.
template <class Rule, bool aligned>
FDTDK_CELL Offset gather_batches(const Reduce& job, Offset at, Offset stride, double* places) {
  constexpr int batch = 4;
#pragma unroll 1
  for (; at + (batch - 1) * stride + 4 <= job.count; at += batch * stride) {
    FourFloats a[batch];
    FourFloats b[batch];
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      a[i] = load_four<aligned>(job.a + at + i * stride);
      b[i] = Rule::is_dot ? load_four<aligned>(job.b + at + i * stride) : a[i];
    }
#pragma unroll
    for (int i = 0; i < 4 * batch; ++i)
      places[i % 4] = Rule::fold(places[i % 4], Rule::term(a[i / 4].at[i % 4], b[i / 4].at[i % 4]));
  }
  return at;
}

template <class Rule>
FDTDK_CELL void gather(const Reduce& job, double* places) {
  const Offset stride = static_cast<Offset>(gridDim.x) * reduction_tile;
  Offset at = static_cast<Offset>(blockIdx.x) * reduction_tile + 4 * threadIdx.x;
  const bool aligned =
      (reinterpret_cast<Offset>(job.a) | reinterpret_cast<Offset>(job.b)) % 16 == 0;
  at = aligned ? gather_batches<Rule, true>(job, at, stride, places)
               : gather_batches<Rule, false>(job, at, stride, places);
#pragma unroll 1
  for (; at < job.count; at += stride) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (at + i >= job.count) continue;
      const float b = Rule::is_dot ? job.b[at + i] : 0;
      places[i] = Rule::fold(places[i], Rule::term(job.a[at + i], b));
    }
  }
}

/// Only thread 0 gets the result.
template <class Rule>
FDTDK_CELL double fold_block(const double* places, double* tree) {
  double value = Rule::fold_four(places);
#pragma unroll 1
  for (unsigned half = reduction_threads / 2; half > 0; half /= 2) {
    if (threadIdx.x >= half && threadIdx.x < 2 * half) tree[threadIdx.x] = value;
    __syncthreads();
    if (threadIdx.x < half) value = Rule::fold(value, tree[threadIdx.x + half]);
  }
  return value;
}

struct ReduceBlock {
  const Reduce& job;
  double* tree;
  bool& is_last;

  template <class Rule>
  FDTDK_CELL void operator()(Rule /*rule*/) const {
    double places[4] = {Rule::start(), Rule::start(), Rule::start(), Rule::start()};
    gather<Rule>(job, places);
    const double partial = fold_block<Rule>(places, tree);
    volatile double* partials = job.partials;
    if (threadIdx.x == 0) {
      partials[blockIdx.x] = partial;
      __threadfence();
      // The count wraps to 0, ready for the next reduction.
      auto* ticket = reinterpret_cast<unsigned*>(job.partials + ticket_slot);
      is_last = atomicInc(ticket, gridDim.x - 1) == gridDim.x - 1;
      __threadfence();
    }
    __syncthreads();
    if (!is_last) return;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const unsigned group = 4 * threadIdx.x + i;
      places[i] = group < gridDim.x ? partials[group] : Rule::start();
    }
    const double result = fold_block<Rule>(places, tree);
    if (threadIdx.x == 0) *job.result = result;
  }
};

}  // namespace

extern "C" __global__ void fdtdk_image_combine(const Combine operation, float* out, Offset count) {
  evaluate_block(operation, out, count);
}
extern "C" __global__ void fdtdk_image_unary(const ApplyUnary operation, float* out, Offset count) {
  evaluate_block(operation, out, count);
}
extern "C" __global__ void fdtdk_image_binary(const ApplyBinary operation, float* out,
                                              Offset count) {
  evaluate_block(operation, out, count);
}
extern "C" __global__ void fdtdk_image_dot_channels(const DotChannels operation) {
  for_each_cell(operation);
}

extern "C" __global__ void __launch_bounds__(reduction_threads, 4)
    fdtdk_image_reduce(const Reduce job) {
  __shared__ double tree[reduction_threads];
  __shared__ bool is_last;
  with_rule(job, ReduceBlock{job, tree, is_last});
}

}  // namespace fdtdk::image::detail
