#pragma once

// What the CPU and the GPU share. Like all that device code includes, it uses no standard header
// there.
//
// An operation is a plain struct with an `extent`, the name of its `kernel`, and an operator() that
// is called once for each Cell of the extent, in any order.

#if defined(__CUDACC__) || defined(__CUDACC_RTC__)
#define FDTDK_CELL __device__ __forceinline__
#define FDTDK_UNROLL _Pragma("unroll")
#define FDTDK_NO_UNROLL _Pragma("unroll 1")
#else
#include <cmath>
#define FDTDK_CELL inline
#define FDTDK_UNROLL
#define FDTDK_NO_UNROLL
#endif

#include "image/include/fdtdk/image/kinds.hpp"

namespace fdtdk::image::detail {

using Offset = long long;

/// In each block of an operation's kernel.
constexpr unsigned cell_threads = 256;

FDTDK_CELL float infinity() {
#ifdef __CUDA_ARCH__
  return __int_as_float(0x7f800000);
#else
  return HUGE_VALF;
#endif
}

template <class T>
FDTDK_CELL T clamped(T value, T low, T high) {
  const T raised = value < low ? low : value;
  return raised > high ? high : raised;
}

/// The smaller and the larger, or a NaN if either is one.
template <class T>
FDTDK_CELL T least(T a, T b) {
  return a < b || a != a ? a : b;  // NOLINT(misc-redundant-expression)
}
template <class T>
FDTDK_CELL T greatest(T a, T b) {
  return a > b || a != a ? a : b;  // NOLINT(misc-redundant-expression)
}

/// Four floats that move as one.
struct alignas(16) FourFloats {
  float at[4];
};

struct Cell {
  int at[3];
  Offset index;
};

struct Extent {
  int size[3];

  FDTDK_CELL int dimensions() const { return size[2] == 1 ? 2 : 3; }
  FDTDK_CELL Offset count() const { return stride(2) * size[2]; }
  FDTDK_CELL Offset stride(int axis) const {
    if (axis == 0) return 1;
    return axis == 1 ? size[0] : static_cast<Offset>(size[0]) * size[1];
  }
  FDTDK_CELL Cell cell(int x, int y, int z) const {
    return {{x, y, z}, (static_cast<Offset>(z) * size[1] + y) * size[0] + x};
  }
};

}  // namespace fdtdk::image::detail
