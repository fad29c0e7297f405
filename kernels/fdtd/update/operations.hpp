#pragma once

// All work other than the step itself. An operation is called once for each cell of its `extent`,
// with that cell and its number, in any order, on the CPU or on a GPU.

#include "fdtd/update/patch.hpp"

namespace fdtdk::fdtd {

struct Copy {
  Extent extent;
  Strided from, to;
  float factor;

  FDTDK_SHARED void operator()(const Cell& cell, long long /*index*/) const {
    to.store(to.offset(cell), factor * from.load(from.offset(cell)));
  }
};

/// A Copy that rounds no value to above `most`.
struct ClampedCopy {
  Extent extent;
  Strided from, to;
  float factor, most;

  FDTDK_SHARED void operator()(const Cell& cell, long long /*index*/) const {
    const float value = factor * from.load(from.offset(cell));
    to.store(to.offset(cell), value < most ? value : most);
  }
};

/// Fills the ghosts at both ends of a periodic axis, which `extent` counts as if they were joined.
/// Its first axis is repeated for each array.
struct Wrap {
  Extent extent;
  Strided values;
  long long first_axis_cells, array_stride;
  int axis;
  long long ghosts, period;

  struct Offsets {
    long long to, from;
  };

  FDTDK_SHARED Offsets offsets_of(Cell cell) const {
    const long long array = cell.i / first_axis_cells * array_stride;
    cell.i %= first_axis_cells;
    const long long ghost = axis == 0 ? cell.i : axis == 1 ? cell.j : cell.k;
    const long long stride = axis == 0   ? values.stride[0]
                             : axis == 1 ? values.stride[1]
                                         : values.stride[2];
    const long long to = ghost < ghosts ? ghost : ghost + period;
    const long long from = ghosts + (to + (period - 1) * ghosts) % period;
    const long long line = array + values.offset(cell) - ghost * stride;
    return {line + to * stride, line + from * stride};
  }

  FDTDK_SHARED void operator()(const Cell& cell, long long /*index*/) const {
    const Offsets at = offsets_of(cell);
    values.store(at.to, values.load(at.from));
  }
};

/// A part of a patch at one level. All pointers and `first` lead to its first cell.
struct PatchWork {
  Extent extent;
  Patch patch;
  int level;
  long long first;
  Strided field;
  /// Both have the field's strides. H has neither, and E the second only in a conductor.
  const float* coefficients;
  const float* half_conductivities;

  FDTDK_SHARED long long index_of(const Cell& cell) const {
    return first + cell.i * patch.stride[0] + cell.j * patch.stride[1] + cell.k * patch.stride[2];
  }
};

/// Takes a source's or a pole's current from the field.
struct Inject : PatchWork {
  FDTDK_SHARED void operator()(const Cell& cell, long long /*index*/) const {
    const long long at = field.offset(cell);
    const float current =
        patch.kind == Patch::Kind::current
            ? patch.current.at(index_of(cell), level)
            : patch.pole.current(patch.pole.out[index_of(cell) + patch.pole.size]);
    const float factor =
        coefficients == nullptr ? 1 : response(coefficients, half_conductivities, at);
    field.store(at, fused(-factor, current, field.load(at)));
  }
};

/// Advances a pole's oscillators in place.
struct Polarise : PatchWork {
  FDTDK_SHARED void operator()(const Cell& cell, long long /*index*/) const {
    const PolePatch& pole = patch.pole;
    float* state = pole.out + index_of(cell);
    const Oscillator next = pole.advance({state[0], state[pole.size]}, pole.weights[index_of(cell)],
                                         field.load(field.offset(cell)));
    state[0] = next.polarisation;
    state[pole.size] = next.change;
  }
};

struct Sample : PatchWork {
  FDTDK_SHARED void operator()(const Cell& cell, long long /*index*/) const {
    patch.monitor.samples[level][index_of(cell)] =
        patch.monitor.factor * field.load(field.offset(cell));
  }
};

/// Adds samples of a field to its running Fourier transforms, one after the other. Each lies
/// between two values.
struct Transform {
  static constexpr int most_frequencies = 64;

  /// The box, with its first axis repeated for each group of frequencies.
  Extent extent;
  long long first_axis_cells, box_cells;
  int frequencies, group_size;
  int sample_count;
  Strided samples;
  long long sample_stride, to_second;
  float first_share, second_share;
  float* sums;  ///< Pairs of a real and an imaginary part.
  long long cell_stride, frequency_stride;
  float phases[steps_per_sweep][2 * most_frequencies];

  FDTDK_SHARED void operator()(Cell cell, long long index) const {
    int first = 0;
    if (group_size < frequencies) {
      first = static_cast<int>(cell.i / first_axis_cells) * group_size;
      cell.i %= first_axis_cells;
      index %= box_cells;
    }
    const int end = first + group_size < frequencies ? first + group_size : frequencies;
    float values[steps_per_sweep] = {};
    for (int s = 0; s < steps_per_sweep; ++s) {
      const long long at = samples.offset(cell) + s * sample_stride;
      if (s < sample_count)
        values[s] =
            fused(first_share, samples.load(at), times(second_share, samples.load(at + to_second)));
    }
    const auto add = [&](float sum, int part) {
      for (int s = 0; s < steps_per_sweep; ++s) sum = fused(values[s], phases[s][part], sum);
      return sum;
    };
    float* sum = sums + index * cell_stride;
    if (frequency_stride == 2) {  // which the CPU vectorises
      for (int i = 2 * first; i < 2 * end; ++i) sum[i] = add(sum[i], i);
      return;
    }
    for (int f = first; f < end; ++f) {
      float* pair = sum + f * frequency_stride;
      const float real = add(pair[0], 2 * f);
      pair[1] = add(pair[1], 2 * f + 1);
      pair[0] = real;
    }
  }
};

/// Twice the energy in a box, and its largest value, as partial results. The extent is (1, groups,
/// lanes): a group takes every groups-th row, and a lane every lanes-th cell of it.
struct EnergyReduction {
  Extent extent;
  Strided fields;  ///< From the first cell of the box, in the stepper's axes.
  long long component;
  const float* coefficients;
  float time_step;
  long long size[3];
  /// The widths of the cells around whole and around half positions.
  const float* whole[3];
  const float* half[3];
  double* results;

  FDTDK_SHARED void operator()(const Cell& part, long long index) const {
    double energy = 0;
    float peak = 0;
    for (long long row = part.j; row < size[0] * size[1]; row += extent.n[1]) {
      const long long x = row / size[1];
      const long long y = row % size[1];
      for (long long z = part.k; z < size[2]; z += extent.n[2]) {
        const long long at = fields.offset({x, y, z});
        for (int c = 0; c < 3; ++c) {
          const float e = fields.load(at + c * component);
          const float h = fields.load(at + (c + 3) * component);
          const float coefficient = coefficients[at + c * component];
          const float permittivity = coefficient > 0 ? time_step / coefficient : 0;
          energy += static_cast<double>(e) * e * (permittivity * volume(c, true, x, y, z)) +
                    static_cast<double>(h) * h * volume(c, false, x, y, z);
          peak = larger(peak, larger(larger(e, -e), larger(h, -h)));
        }
      }
    }
    results[2 * index] = energy;
    results[2 * index + 1] = peak;
  }

 private:
  static FDTDK_SHARED float larger(float a, float b) { return a > b ? a : b; }

  FDTDK_SHARED float volume(int c, bool electric, long long x, long long y, long long z) const {
    return ((c == 0) == electric ? half : whole)[0][x] *
           ((c == 1) == electric ? half : whole)[1][y] *
           ((c == 2) == electric ? half : whole)[2][z];
  }
};

/// Twice the energy of a pole's oscillators in a box, and the sum of their weights times E^2, as
/// partial results. It is divided as an EnergyReduction is.
struct PoleEnergyReduction {
  Extent extent;
  Strided field, weights;      ///< From the first cell of the box, in the stepper's axes.
  const float* polarisations;  ///< With the strides of the weights.
  long long to_changes;
  double stiffness;
  long long size[3];
  const float* widths[3];
  double* results;

  FDTDK_SHARED void operator()(const Cell& part, long long index) const {
    double energy = 0;
    double weighted = 0;
    for (long long row = part.j; row < size[0] * size[1]; row += extent.n[1]) {
      for (Cell cell = {row / size[1], row % size[1], part.k}; cell.k < size[2];
           cell.k += extent.n[2]) {
        const long long at = weights.offset(cell);
        const double weight = weights.load(at);
        if (weight == 0) continue;
        const double volume = widths[0][cell.i] * widths[1][cell.j] * widths[2][cell.k];
        const double now = polarisations[at];
        const double change = polarisations[at + to_changes];
        const double e = field.load(field.offset(cell));
        energy += volume * (change * change + stiffness * now * (now - change)) / weight;
        weighted += volume * weight * e * e;
      }
    }
    results[2 * index] = energy;
    results[2 * index + 1] = weighted;
  }
};

}  // namespace fdtdk::fdtd
