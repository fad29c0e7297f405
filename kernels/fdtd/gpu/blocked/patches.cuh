#pragma once

// Sources, poles and monitors within a tile. They compute as the plain method's operations do.

#include "fdtd/gpu/blocked/column.cuh"

namespace fdtdk::fdtd {

/// One array's quad, at one level.
struct Site {
  int array, level;
  int x, y, z;
  bool is_owner;
};

FDTDK_INLINE unsigned site_bit(int array, int level) {
  return 1U << (array * steps_per_sweep + level);
}

/// A tile's patches, in its shared memory.
template <class Word>
class TilePatches {
  using Values = QuadOf<Word>;
  static constexpr int cells = Words<Word>::cells;

 public:
  static FDTDK_INLINE TilePatches& get() {
    static_assert(sizeof(TilePatches) <= warps_begin - patches_begin);
    return *reinterpret_cast<TilePatches*>(shared_memory() + patches_begin);
  }

  /// All threads of the first warp call it.
  FDTDK_INLINE void fill(const BlockedArguments& job, const Tile& tile) {
    const auto lane = static_cast<int>(threadIdx.x);
    const int* list = job.patch_lists + tile.currents_and_poles.begin;
    const int count = tile.monitors.end - tile.currents_and_poles.begin;
    if (lane < min(count, most_copied_patches)) copies_[lane] = job.patches[list[lane]];
    if (lane > 0) return;
    all_ = job.patches;
    list_ = list;
    first_row_ = tile.first_row;
    planes_ = tile.planes;
    owned_rows_ = tile.owned_rows;
    currents_and_poles_ = tile.currents_and_poles.size();
    count_ = count;
    last_level_ = job.depth - 1;
    oscillators_ =
        job.oscillators + 1LL * tile.first_pole * oscillators_in_tile(Words<Word>::storage);
    coefficients_ = job.step.coefficients;
    half_conductivities_ = job.step.half_conductivities;
    grid_ = job.step.grid;
  }

  /// A bit for each array and level at which a current or a pole acts on this warp's planes now.
  template <class Thread>
  FDTDK_INLINE unsigned driven_sites(const Thread& column) const {
    unsigned sites = 0;
    for (int i = column.lane; i < currents_and_poles_; i += lanes) {
      const Patch& patch = at(i);
      if (!patch.cells[2].overlaps({column.z, column.z + cells})) continue;
#pragma unroll
      for (int level = 0; level < steps_per_sweep; ++level) {
        if (patch.acts_at(level) && patch.cells[0].holds(column.plane_of(patch.array, level)))
          sites |= site_bit(patch.array, level);
      }
    }
    return bits_of_any_lane(sites);
  }

  /// `old` is the quad before the step.
  static __device__ __noinline__ Values drive(Site site, Values old, Values value) {
    const TilePatches& self = get();
    int pole = -1;
#pragma unroll 1
    for (int i = 0; i < self.currents_and_poles_; ++i) {
      const Patch& patch = self.at(i);
      const bool is_pole = patch.kind == Patch::Kind::pole;
      if (is_pole) ++pole;
      if (patch.array != site.array || !patch.acts_at(site.level) ||
          !patch.cells[0].holds(site.x) || !patch.cells[1].holds(site.y) ||
          !patch.cells[2].overlaps({site.z, site.z + cells}))
        continue;
      value =
          is_pole ? self.polarise(site, patch, pole, old, value) : self.inject(site, patch, value);
    }
    return value;
  }

  /// A bit for each array that has a monitor in these cells along z.
  FDTDK_INLINE unsigned monitored_arrays(int z) const {
    unsigned arrays = 0;
    for (int i = currents_and_poles_ + static_cast<int>(threadIdx.x) % lanes; i < count_;
         i += lanes) {
      if (at(i).levels != 0 && at(i).cells[2].overlaps({z, z + cells})) arrays |= 1U << at(i).array;
    }
    return bits_of_any_lane(arrays);
  }

  /// What each level has just made of an array. The first of them is on plane x.
  struct Results {
    Values levels[steps_per_sweep];
  };

  static __device__ __noinline__ void sample(int array, int x, int z, Results results) {
    const TilePatches& self = get();
    const int y = self.first_row_ + static_cast<int>(threadIdx.x) % lanes;
#pragma unroll 1
    for (int i = self.currents_and_poles_; i < self.count_; ++i) {
      const Patch& patch = self.at(i);
      const Span planes = patch.cells[0].within(self.planes_);
      if (patch.array != array || !planes.overlaps({x + 1 - steps_per_sweep, x + 1})) continue;
      const Span inside = Span{patch.cells[2].begin - z, patch.cells[2].end - z}.within({0, cells});
      if (!patch.cells[1].within(self.owned_rows_).holds(y)) continue;
#pragma unroll 1
      for (int cell = inside.begin; cell < inside.end; ++cell) {
        const long long index = patch.index(x, y, z + cell);
#pragma unroll
        for (int level = 0; level < steps_per_sweep; ++level) {
          store_sample(patch.acts_at(level) && planes.holds(x - level),
                       patch.monitor.samples[level] + (index - level * patch.stride[0]),
                       patch.monitor.factor * Words<Word>::cell(results.levels[level], cell));
        }
      }
    }
  }

 private:
  FDTDK_INLINE const Patch& at(int i) const {
    return i < most_copied_patches ? copies_[i] : all_[list_[i]];
  }

  /// Where a quad's cells are in a patch's arrays. Those outside it stand for the nearest inside,
  /// so that all loads can start at once.
  struct Cells {
    FDTDK_INLINE Cells(const Site& site, const Patch& patch)
        : inside{patch.cells[2].begin - site.z, patch.cells[2].end - site.z},
          first(patch.index(site.x, site.y, site.z)),
          stride(patch.stride[2]) {}
    FDTDK_INLINE long long index(int i) const {
      return first + min(max(i, inside.begin), inside.end - 1) * stride;
    }

    Span inside;
    long long first, stride;
  };

  static FDTDK_INLINE void load(const float* array, const Cells& where, float otherwise,
                                float (&values)[cells]) {
#pragma unroll
    for (int i = 0; i < cells; ++i)
      values[i] = load_if(array != nullptr, {array, where.index(i) * sizeof(float)}, otherwise);
  }

  FDTDK_INLINE Values take(const Site& site, const Cells& where, const float (&currents)[cells],
                           Values from) const {
    const long long at = site.array * grid_.component + grid_.offset(site.x, site.y, site.z);
    float factors[cells];
    float values[cells];
    const auto load_quads = [at](const float* array, float (&into)[cells]) {
#pragma unroll
      for (int i = 0; i < cells; i += quad) {
        const Quad q = *reinterpret_cast<const Quad*>(array + at + i);
        into[i] = q.a, into[i + 1] = q.b, into[i + 2] = q.c, into[i + 3] = q.d;
      }
    };
    Words<Word>::unpack(from, values);
#pragma unroll
    for (int i = 0; i < cells; ++i) factors[i] = 1;
    if (site.array < 3) load_quads(coefficients_, factors);
    if (site.array < 3 && half_conductivities_ != nullptr) {
      float losses[cells];
      load_quads(half_conductivities_, losses);
#pragma unroll
      for (int i = 0; i < cells; ++i) factors[i] = conducting_coefficient(factors[i], losses[i]);
    }
#pragma unroll
    for (int i = 0; i < cells; ++i) {
      if (where.inside.holds(i)) values[i] = fused(-factors[i], currents[i], values[i]);
    }
    return Words<Word>::pack(values);
  }

  FDTDK_INLINE Values inject(const Site& site, const Patch& patch, Values values) const {
    const Cells where(site, patch);
    const CurrentPatch& current = patch.current;
    float reals[cells];
    float imaginaries[cells];
    load(current.real, where, 1, reals);
    load(current.imaginary, where, 0, imaginaries);
    float currents[cells];
#pragma unroll
    for (int i = 0; i < cells; ++i) currents[i] = current.of(reals[i], imaginaries[i], site.level);
    return take(site, where, currents, values);
  }

  // Other tiles read the old oscillators too, so between levels they wait in the tile's own memory.
  FDTDK_INLINE Values polarise(const Site& site, const Patch& patch, int number, Values old,
                               Values values) const {
    constexpr int threads = most_general_warps * lanes;
    const Cells where(site, patch);
    const PolePatch pole = patch.pole;
    Oscillator* waiting = oscillators_ + 1LL * number * oscillators_in_tile(Words<Word>::storage) +
                          (site.x % steps_per_sweep * cells * threads + threadIdx.x);
    float before[cells];
    Words<Word>::unpack(old, before);
    Oscillator states[cells];
    float currents[cells];
#pragma unroll
    for (int i = 0; i < cells; ++i) {
      const long long index = where.index(i);
      const float* polarisation =
          site.level == 0 ? pole.in + index : &waiting[i * threads].polarisation;
      const Oscillator state = {*polarisation, polarisation[site.level == 0 ? pole.size : 1]};
      states[i] = pole.advance(state, pole.weights[index], before[i]);
      currents[i] = pole.current(states[i].change);
    }
    values = take(site, where, currents, values);
#pragma unroll
    for (int i = 0; i < cells; ++i) {
      if (site.level < last_level_) {
        waiting[i * threads] = states[i];
      } else if (site.is_owner && where.inside.holds(i)) {
        pole.out[where.index(i)] = states[i].polarisation;
        pole.out[where.index(i) + pole.size] = states[i].change;
      }
    }
    return values;
  }

  Patch copies_[most_copied_patches];
  const Patch* all_;
  const int* list_;
  int currents_and_poles_, count_, last_level_;
  Oscillator* oscillators_;
  const float* coefficients_;
  const float* half_conductivities_;
  Layout grid_;
  int first_row_;
  Span planes_, owned_rows_;
};

}  // namespace fdtdk::fdtd
