// Several steps in one pass over memory. A block marches a tile along x, and its threads keep a
// plane for each step in their registers.
//
// Only the variant for GPUs with asynchronous copies has these kernels.

#if defined(FDTDK_BLOCKED) || defined(__clang_analyzer__)

#include "fdtd/gpu/blocked/conveyor.cuh"
#include "fdtd/gpu/blocked/levels.cuh"

namespace fdtdk::fdtd {
namespace {

template <class Place>
FDTDK_INLINE void copy_tables(const Place& column) {
  using Word = typename Place::Word;
  const Layout& grid = column.job.step.grid;
  const auto words = [&](int axis) { return static_cast<const Word*>(column.job.tables[axis]); };
  for (int row = column.warp; row < tables_in_tile; row += column.warps) {
    for (int x = column.first_in_x_table() + column.lane; x < column.planes.end + deepest;
         x += lanes)
      column.x_table(row, x) = words(0)[1LL * row * grid.nx + min(max(x, 0), grid.nx - 1)];
    column.y_table(row) = words(1)[1LL * row * grid.ny + min(column.y, grid.ny - 1)];
  }
  if (column.lane >= tables_in_tile) return;
  const auto* quads = reinterpret_cast<const QuadOf<Word>*>(words(2));
  column.z_table(column.lane) = quads[(1LL * column.lane * grid.pitch + column.z) / column.cells];
}

// Even what is dropped must be finite, since a wall multiplies it by 0.
template <class Place>
FDTDK_INLINE void clear_shared_memory(const Place& column) {
  auto* end = reinterpret_cast<Quad*>(shared_memory() + column.z_psi_begin() +
                                      psi_sheets * column.pml_warps * column_bytes);
  for (auto* at = reinterpret_cast<Quad*>(column.part_of(0)) + threadIdx.x; at < end;
       at += column.warps * lanes)
    *at = {};
}

/// What a mover does. It meets the computing warps at each of their barriers.
template <class Place>
FDTDK_INLINE void convey(Place& column) {
  const int all = column.warps + column.movers;
#pragma unroll 1
  for (; column.front <= column.planes.end + deepest; column.move_on()) {
    const bool fetches = column.front < column.planes.end + deepest;
    await_fetches();
    meet(all);  // The plane has arrived.
    meet(all);  // They have traded it for their results.
#pragma unroll 1
    for (int part = column.warp - column.warps; part < column.warps; part += column.movers) {
      Conveyor<Place>(column, part).move_before_trade(fetches);
      Conveyor<Place>(column, part).move_after_trade(fetches);
    }
    if (fetches) meet(all);  // They are between their two phases.
  }
}

template <int Has, class Place>
FDTDK_INLINE void march(Place& column, const Tile& tile) {
  const Conveyor<Place> conveyor(column, column.warp);
  Levels<Place, Has> levels(column);
  const bool may_be_tapped = (Has & taps) != 0 && tile.owned_quads.holds(column.z / column.cells);
  const int tapped_arrays = as_uniform(
      may_be_tapped ? TilePatches<typename Place::Word>::get().tapped_arrays(column.z) : 0);
  const Span tapped_fronts = {as_uniform(tile.tapped_planes.begin),
                              as_uniform(tile.tapped_planes.end) + deepest};

  const int all = column.warps + column.movers;
  const auto move_planes = [&](bool fetches) {
    await_fetches();
    meet(all);
    if (column.movers == 0) conveyor.move_before_trade(fetches);
    levels.trade();
    meet(all);
    if (column.movers == 0) conveyor.move_after_trade(fetches);
  };

  conveyor.find_shares(tile);
  conveyor.fetch_first_plane();
#pragma unroll 1
  do {
    move_planes(true);
    levels.advance_y_and_z();
    meet(all);
    levels.advance_x();
    if ((Has & taps) != 0 && tapped_arrays != 0 && tapped_fronts.holds(column.front))
      levels.sample(tapped_arrays);
    column.move_on();
  } while (column.front < column.planes.end + deepest);
  move_planes(false);
}

template <class Word, TileKind Kind>
FDTDK_INLINE void run_tile(const BlockedArguments& job, const Tile& tile) {
  const int warp = as_uniform(static_cast<int>(threadIdx.x) / lanes);
  if (warp >= tile.quads.size() + tile.movers) return;
  Column<Word, Kind == TileKind::general> column(job, tile, warp);
  const bool is_mover = Kind != TileKind::general && warp >= column.warps;
  if (!is_mover) clear_shared_memory(column);
  if (Kind != TileKind::simple && warp == 0) TilePatches<Word>::get().fill(job, tile);
  meet(column.warps + column.movers);
  if (is_mover) return convey(column);
  copy_tables(column);
  const bool damps = as_uniform(tile.absorbs ? 1 : 0) != 0;
  if constexpr (Kind == TileKind::general) {
    // All warps take the same loop, since two would overflow the instruction cache.
    if (column.rings.conductivities != 0 || as_uniform(tile.drivers.size()) > 0)
      return march<damping | rarities | taps>(column, tile);
    return damps ? march<damping | taps>(column, tile) : march<taps>(column, tile);
  } else if constexpr (Kind == TileKind::tapped) {
    return march<damping | taps>(column, tile);
  } else {
    return damps ? march<damping>(column, tile) : march<no_features>(column, tile);
  }
}

// These tiles leave memory idle, and simple ones wait for it. So a few blocks take all of these,
// while the simple ones have the other multiprocessors.
template <class Word>
FDTDK_INLINE void run_general_tiles(const BlockedArguments& job) {
#pragma unroll 1
  for (auto number = static_cast<int>(blockIdx.x); number < job.tile_count;
       number += static_cast<int>(gridDim.x)) {
    run_tile<Word, TileKind::general>(job, job.tiles[number]);
    __syncthreads();
  }
}

}  // namespace

extern "C" __global__ void __launch_bounds__(most_simple_warps* lanes, 1)
    fdtdk_simple_sweep_fp32(const BlockedArguments job) {
  run_tile<float, TileKind::simple>(job, job.tiles[blockIdx.x]);
}

extern "C" __global__ void __launch_bounds__(most_simple_warps* lanes, 1)
    fdtdk_tapped_sweep_fp32(const BlockedArguments job) {
  run_tile<float, TileKind::tapped>(job, job.tiles[blockIdx.x]);
}

extern "C" __global__ void __launch_bounds__(most_general_warps* lanes, 1)
    fdtdk_general_sweep_fp32(const BlockedArguments job) {
  run_general_tiles<float>(job);
}

extern "C" __global__ void __launch_bounds__(most_simple_warps* lanes, 1)
    fdtdk_simple_sweep_fp16(const BlockedArguments job) {
  run_tile<HalfPair, TileKind::simple>(job, job.tiles[blockIdx.x]);
}

extern "C" __global__ void __launch_bounds__(most_simple_warps* lanes, 1)
    fdtdk_tapped_sweep_fp16(const BlockedArguments job) {
  run_tile<HalfPair, TileKind::tapped>(job, job.tiles[blockIdx.x]);
}

extern "C" __global__ void __launch_bounds__(most_general_warps* lanes, 1)
    fdtdk_general_sweep_fp16(const BlockedArguments job) {
  run_general_tiles<HalfPair>(job);
}

}  // namespace fdtdk::fdtd

#else

// Older GPUs load this in its place, and a cache keeps no file without a kernel.
extern "C" __global__ void fdtdk_no_sweeps() {}

#endif
