#pragma once

// How field values are kept, on the CPU and on a GPU.

#include "fdtd/update/cell.hpp"

namespace fdtdk::fdtd {

/// The CPU has no `half`. It keeps floats that are `rounded` to the same values.
enum class Storage { single, half, rounded };

FDTDK_SHARED constexpr int bytes_in(Storage storage) {
  return storage == Storage::half ? 2 : 4;
}

struct Half {
  unsigned short bits;
};

#ifdef __CUDA_ARCH__
__device__ inline float to_float(Half value) {
  float result;
  asm("{ .reg .f16 h; mov.b16 h, %1; cvt.f32.f16 %0, h; }" : "=f"(result) : "h"(value.bits));
  return result;
}
__device__ inline Half to_half(float value) {
  Half result;
  asm("{ .reg .f16 h; cvt.rn.f16.f32 h, %1; mov.b16 %0, h; }" : "=h"(result.bits) : "f"(value));
  return result;
}
__device__ inline float round_to_half(float value) {
  return to_float(to_half(value));
}
#else
// Only declared, for the host's pass over device code.
float to_float(Half value);
Half to_half(float value);

/// Adding a number whose last place is a half's last place rounds to nearest, with ties to even.
inline float round_to_half(float value) {
  constexpr int exponent_mask = 0x7F800000;
  constexpr int smallest_normal_half = (127 - 14) << 23;
  constexpr int times_1_5_times_2_to_13 = (13 << 23) + (1 << 22);
  int bits = 0;
  __builtin_memcpy(&bits, &value, sizeof bits);
  bits &= exponent_mask;
  const unsigned shifted =
      static_cast<unsigned>(bits > smallest_normal_half ? bits : smallest_normal_half) +
      times_1_5_times_2_to_13;
  float shifter = 0;
  __builtin_memcpy(&shifter, &shifted, sizeof shifter);
  return (value + shifter) - shifter;
}
#endif

/// What a store and a load would give.
FDTDK_SHARED float as_stored(Storage storage, float value) {
  return storage == Storage::single ? value : round_to_half(value);
}

struct Cell {
  long long i, j, k;
};

/// A box's size. Its cells count in C order.
struct Extent {
  long long n[3];

  FDTDK_SHARED long long count() const { return n[0] * n[1] * n[2]; }
  FDTDK_SHARED Cell cell(long long index) const {
    return {index / n[2] / n[1], index / n[2] % n[1], index % n[2]};
  }
};

/// A box within an array, whatever the order of that array's axes.
struct Strided {
  void* data;  ///< The box's first value.
  Storage storage;
  long long stride[3];

  FDTDK_SHARED long long offset(const Cell& cell) const {
    return cell.i * stride[0] + cell.j * stride[1] + cell.k * stride[2];
  }
  FDTDK_SHARED Strided moved(long long by) const {
    Strided result = *this;
    result.data = static_cast<char*>(data) + by * bytes_in(storage);
    return result;
  }

  FDTDK_SHARED float load(long long at) const {
#ifdef __CUDA_ARCH__
    if (storage == Storage::half) return to_float(static_cast<const Half*>(data)[at]);
#endif
    return static_cast<const float*>(data)[at];
  }

  FDTDK_SHARED void store(long long at, float value) const {
#ifdef __CUDA_ARCH__
    if (storage == Storage::half) {
      static_cast<Half*>(data)[at] = to_half(value);
      return;
    }
#endif
    static_cast<float*>(data)[at] = as_stored(storage, value);
  }
};

/// Floats in C order.
FDTDK_SHARED Strided packed(float* data, const Extent& extent) {
  return {data, Storage::single, {extent.n[1] * extent.n[2], extent.n[2], 1}};
}

}  // namespace fdtdk::fdtd
