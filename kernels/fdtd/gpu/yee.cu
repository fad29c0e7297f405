// One pass over memory advances both H and E: 36 bytes read and 24 written for each cell.
//
// E needs the new H of the cells before it. Along x that is the thread's own last plane. Along y
// and z it comes through shared memory, where extra threads recompute the row and the column
// before the tile. They read old values that another block advances, hence separate in and out.

#include "fdtd/gpu/quad.cuh"
#include "fdtd/gpu/tiling.hpp"

namespace fdtdk::fdtd {
namespace {

struct Vector {
  Quad x, y, z;
};

/// Two components' derivatives along one axis: those after the axis in the cycle x, y, z.
struct Derivatives {
  Quad first, second;
};

struct Place {
  int y, z;
  bool is_inside;     ///< Of the grid.
  bool is_owner;      ///< False for the threads that only recompute H.
  int below, before;  ///< The threads at y - 1 and z - 1.
};

/// What a thread's neighbours need of its new H.
struct Exchange {
  Quad hx[step_threads], hz[step_threads];
  float last_hy[step_threads];
};

__device__ Place find_place(const Layout& grid, const Tiling& tiling, int tile_y, int tile_z) {
  const auto thread = static_cast<int>(threadIdx.x);
  const int rows_before = tiling.tiles_y > 1 ? 1 : 0;
  const int in_rows = (tiling.rows + rows_before) * tiling.quads;
  const int row = thread < in_rows ? thread / tiling.quads - rows_before : thread - in_rows;
  const int column = thread < in_rows ? thread % tiling.quads : -1;
  Place place;
  place.y = tile_y * tiling.rows + row;
  place.z = (tile_z * tiling.quads + column) * quad;
  place.is_inside = row < tiling.rows && place.y >= 0 && place.y < grid.ny && place.z >= 0 &&
                    place.z < grid.pitch;
  place.is_owner = place.is_inside && row >= 0 && column >= 0;
  // On a face the derivative counts for nothing, so any finite neighbour will do.
  place.below = place.y > 0 ? thread - tiling.quads : thread;
  place.before = place.z == 0 ? thread : column > 0 ? thread - 1 : in_rows + row;
  return place;
}

template <class T>
__device__ Vector load_vector(const T* from, long long component) {
  return {load(from), load(from + component), load(from + 2 * component)};
}

template <class T>
__device__ void store_vector(T* to, long long component, const Vector& value) {
  store(to, value.x);
  store(to + component, value.y);
  store(to + 2 * component, value.z);
}

template <int Axis>
__device__ Quad look_up(const float* table, int x, const Place& place) {
  return Axis == 2 ? load(table + place.z) : splat(table[Axis == 0 ? x : place.y]);
}

template <int Axis>
__device__ void stretch(const float* slopes, int x, const Place& place, Derivatives& derivatives) {
  const Quad slope = look_up<Axis>(slopes, x, place);
  derivatives = {times(derivatives.first, slope), times(derivatives.second, slope)};
}

/// E lies at a half position along its own axis, and H along the other two.
template <bool Electric>
__device__ Vector damp(const AxisTables (&axes)[3], int x, const Place& place, const Vector& v) {
  const Vector own = {look_up<0>(axes[0].keep(Electric), x, place),
                      look_up<1>(axes[1].keep(Electric), x, place),
                      look_up<2>(axes[2].keep(Electric), x, place)};
  const Vector other = {look_up<0>(axes[0].keep(!Electric), x, place),
                        look_up<1>(axes[1].keep(!Electric), x, place),
                        look_up<2>(axes[2].keep(!Electric), x, place)};
  const auto kept = [](Quad value, Quad x_keep, Quad y_keep, Quad z_keep) {
    return times(value, times(times(x_keep, y_keep), z_keep));
  };
  return {kept(v.x, own.x, other.y, other.z), kept(v.y, other.x, own.y, other.z),
          kept(v.z, other.x, other.y, own.z)};
}

__device__ Quad advance_in_conductor(const float* half_conductivities, Quad e, Quad coefficient,
                                     Quad curl) {
  const auto advance = [](float loss, float value, float factor, float its_curl) {
    if (loss == 0) return fused(factor, its_curl, value);
    return advance_lossy_e(value, conducting_coefficient(factor, loss), loss, its_curl);
  };
  const Quad loss = load(half_conductivities);
  return {advance(loss.a, e.a, coefficient.a, curl.a), advance(loss.b, e.b, coefficient.b, curl.b),
          advance(loss.c, e.c, coefficient.c, curl.c), advance(loss.d, e.d, coefficient.d, curl.d)};
}

template <int Axis, class T>
__device__ void apply_pml(const StepArguments& step, const PmlTerms& terms, int x,
                          const Place& place, bool keep, Derivatives& derivatives) {
  const PmlAxis& pml = step.pml[Axis];
  if (!pml.covers(Axis == 0 ? x : Axis == 1 ? place.y : place.z)) return;
  const Quad decay = look_up<Axis>(terms.decay, x, place);
  const Quad gain = look_up<Axis>(terms.gain, x, place);
  const long long at = psi_offset<Axis>(step.grid, pml, x, place.y, place.z);
  const T* in = static_cast<const T*>(terms.psi_in) + at;
  const Quad first = advance_psi(load(in), decay, gain, derivatives.first);
  const Quad second = advance_psi(load(in + pml.size), decay, gain, derivatives.second);
  if (keep) {
    store(static_cast<T*>(terms.psi_out) + at, first);
    store(static_cast<T*>(terms.psi_out) + at + pml.size, second);
  }
  derivatives = {derivatives.first + first, derivatives.second + second};
}

/// `old` points to this thread's Ex in plane x. `next` is E in plane x + 1.
template <bool General, class T>
__device__ Vector new_h(const StepArguments& step, const T* old, int x, const Place& place,
                        bool keep, const Vector& e, const Vector& next) {
  const long long component = step.grid.component;
  const T* above = old + step.grid.pitch;
  const Vector h = load_vector(old + 3 * component, component);
  Derivatives dx = {next.y - e.y, next.z - e.z};
  Derivatives dy = {load(above + 2 * component) - e.z, load(above) - e.x};
  Derivatives dz = {shift_up(e.x, load_one(old + quad)) - e.x,
                    shift_up(e.y, load_one(old + component + quad)) - e.y};
  if (General) {
    stretch<0>(step.axes[0].h_slope, x, place, dx);
    stretch<1>(step.axes[1].h_slope, x, place, dy);
    stretch<2>(step.axes[2].h_slope, x, place, dz);
  }
  apply_pml<0, T>(step, step.pml[0].h, x, place, keep, dx);
  apply_pml<1, T>(step, step.pml[1].h, x, place, keep, dy);
  apply_pml<2, T>(step, step.pml[2].h, x, place, keep, dz);
  const Quad dt = splat(step.time_step);
  Vector result = {advance_h(h.x, dt, dy.first, dz.second), advance_h(h.y, dt, dz.first, dx.second),
                   advance_h(h.z, dt, dx.first, dy.second)};
  if (General) result = damp<false>(step.axes, x, place, result);
  return {as_stored(old, result.x), as_stored(old, result.y), as_stored(old, result.z)};
}

/// `last` is the new H in plane x - 1.
template <bool General, class T>
__device__ Vector new_e(const StepArguments& step, int x, const Place& place,
                        const Exchange& shared, Vector e, Vector coefficient, const Vector& h,
                        const Vector& last) {
  Derivatives dx = {h.y - last.y, h.z - last.z};
  Derivatives dy = {h.z - shared.hz[place.below], h.x - shared.hx[place.below]};
  Derivatives dz = {h.x - shift_down(h.x, shared.hx[place.before].d),
                    h.y - shift_down(h.y, shared.last_hy[place.before])};
  if (General) {
    stretch<0>(step.axes[0].e_slope, x, place, dx);
    stretch<1>(step.axes[1].e_slope, x, place, dy);
    stretch<2>(step.axes[2].e_slope, x, place, dz);
  }
  apply_pml<0, T>(step, step.pml[0].e, x, place, true, dx);
  apply_pml<1, T>(step, step.pml[1].e, x, place, true, dy);
  apply_pml<2, T>(step, step.pml[2].e, x, place, true, dz);
  if (General && step.half_conductivities != nullptr) {
    const float* values = step.half_conductivities + step.grid.offset(x, place.y, place.z);
    const long long next = step.grid.component;
    return damp<true>(
        step.axes, x, place,
        {advance_in_conductor(values, e.x, coefficient.x, dy.first - dz.second),
         advance_in_conductor(values + next, e.y, coefficient.y, dz.first - dx.second),
         advance_in_conductor(values + 2 * next, e.z, coefficient.z, dx.first - dy.second)});
  }
  const Vector result = {advance_e(e.x, coefficient.x, dy.first, dz.second),
                         advance_e(e.y, coefficient.y, dz.first, dx.second),
                         advance_e(e.z, coefficient.z, dx.first, dy.second)};
  return General ? damp<true>(step.axes, x, place, result) : result;
}

template <bool General, class T>
__device__ void stream_tile(const StepArguments& step, const Tiling& tiling) {
  // Planes take turns between the two, so that one barrier a plane is enough.
  __shared__ Exchange exchanges[2];

  const auto* in = static_cast<const T*>(step.in);
  auto* out = static_cast<T*>(step.out);
  const Layout& grid = step.grid;
  const auto tile = static_cast<int>(blockIdx.x);
  const Place place =
      find_place(grid, tiling, tile / tiling.tiles_z % tiling.tiles_y, tile % tiling.tiles_z);
  const int x_begin = tiling.range.begin + tile / tiling.tiles_z / tiling.tiles_y * tiling.planes;
  const int x_end = min(x_begin + tiling.planes, tiling.range.end);

  int x = max(x_begin - 1, 0);
  long long at = grid.offset(x, place.y, place.z);
  Vector e = {};
  Vector last_h = {};
  if (place.is_inside) e = load_vector(in + at, grid.component);

  for (; x < x_end; ++x, at += grid.plane) {
    Exchange& shared = exchanges[x & 1];
    const bool owns = place.is_owner && x >= x_begin;
    Vector coefficient = {};
    Vector next_e = {};
    Vector h = {};
    if (owns) coefficient = load_vector(step.coefficients + at, grid.component);
    if (place.is_inside) {
      next_e = load_vector(in + at + grid.plane, grid.component);
      h = new_h<General>(step, in + at, x, place, owns, e, next_e);
      shared.hx[threadIdx.x] = h.x;
      shared.hz[threadIdx.x] = h.z;
      shared.last_hy[threadIdx.x] = h.y.d;
    }
    if (owns) store_vector(out + at + 3 * grid.component, grid.component, h);
    __syncthreads();
    if (owns) {
      store_vector(out + at, grid.component,
                   new_e<General, T>(step, x, place, shared, e, coefficient, h, last_h));
    }
    e = next_e;
    last_h = h;
  }
}

}  // namespace

extern "C" __global__ void __launch_bounds__(step_threads, 2)
    fdtdk_plain_step_fp32(const StepArguments step, const Tiling tiling) {
  stream_tile<false, float>(step, tiling);
}

extern "C" __global__ void __launch_bounds__(step_threads, 2)
    fdtdk_general_step_fp32(const StepArguments step, const Tiling tiling) {
  stream_tile<true, float>(step, tiling);
}

extern "C" __global__ void __launch_bounds__(step_threads, 2)
    fdtdk_plain_step_fp16(const StepArguments step, const Tiling tiling) {
  stream_tile<false, Half>(step, tiling);
}

extern "C" __global__ void __launch_bounds__(step_threads, 2)
    fdtdk_general_step_fp16(const StepArguments step, const Tiling tiling) {
  stream_tile<true, Half>(step, tiling);
}

}  // namespace fdtdk::fdtd
