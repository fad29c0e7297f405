#pragma once

// Sources, poles and monitors, as every stepper takes them: boxes of one component's array.

#include "fdtd/update/arguments.hpp"

namespace fdtdk::fdtd {

/// The most steps that one sweep over memory takes. They are its levels.
constexpr int steps_per_sweep = 4;

/// The real part of a profile times an amplitude. It is taken from H before the update of H, and
/// from E after that of E.
struct CurrentPatch {
  const float* real;  ///< Null stands for 1, and for 0 in the next.
  const float* imaginary;
  float amplitudes[steps_per_sweep][2];

  FDTDK_SHARED float of(float real_part, float imaginary_part, int level) const {
    return fused(-imaginary_part, amplitudes[level][1], times(real_part, amplitudes[level][0]));
  }
  FDTDK_SHARED float at(long long index, int level) const {
    return of(real == nullptr ? 1 : real[index], imaginary == nullptr ? 0 : imaginary[index],
              level);
  }
};

/// `change` is what the polarisation gained in the last step.
struct Oscillator {
  float polarisation, change;
};

struct PolePatch {
  const float* weights;
  /// The polarisations, and `size` further on their changes. Only tiles need two copies.
  const float* in;
  float* out;
  long long size;
  float friction, drive, spring;
  float rate;  ///< One over the time step, which makes a change a current.

  /// `e` is from before the step.
  FDTDK_SHARED Oscillator advance(Oscillator old, float weight, float e) const {
    const float force = fused(times(drive, weight), e, -times(spring, old.polarisation));
    const float change = old.change + fused(-friction, old.change, force);
    return {old.polarisation + change, change};
  }
  FDTDK_SHARED float current(float change) const { return times(change, rate); }
};

/// Copies the field out after a step.
struct MonitorPatch {
  float* samples[steps_per_sweep];
  float factor;
};

struct Patch {
  /// They act in this order.
  enum class Kind { current, pole, monitor };

  Kind kind;
  int array;        ///< Of Ex, Ey, Ez, Hx, Hy and Hz.
  unsigned levels;  ///< A bit for each level at which it acts.
  Span cells[3];
  long long stride[3];  ///< Of its own arrays.
  union {
    CurrentPatch current;
    PolePatch pole;
    MonitorPatch monitor;
  };

  FDTDK_SHARED bool is_electric() const { return array < 3; }
  FDTDK_SHARED bool acts_at(int level) const { return (levels >> level & 1U) != 0; }
  FDTDK_SHARED long long index(int x, int y, int z) const {
    return (x - cells[0].begin) * stride[0] + (y - cells[1].begin) * stride[1] +
           (z - cells[2].begin) * stride[2];
  }
};

/// What a current is multiplied by to change E. `at` counts from the first coefficient of Ex.
FDTDK_SHARED float response(const float* coefficients, const float* half_conductivities,
                            long long at) {
  if (half_conductivities == nullptr) return coefficients[at];
  return conducting_coefficient(coefficients[at], half_conductivities[at]);
}

}  // namespace fdtdk::fdtd
