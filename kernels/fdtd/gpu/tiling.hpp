#pragma once

#include "fdtd/update/arguments.hpp"

namespace fdtdk::fdtd {

// Two blocks of this size fit a multiprocessor without spilling registers.
constexpr int step_threads = 256;

/// A block owns `rows` along y and `quads` along z, and streams through `planes` along x.
struct Tiling {
  int quads, rows, planes;
  int tiles_z, tiles_y;
  Span range;  ///< The planes of all blocks.
};

constexpr long long count_blocks(const Tiling& tiling) {
  return (tiling.range.end - tiling.range.begin + tiling.planes - 1LL) / tiling.planes *
         tiling.tiles_y * tiling.tiles_z;
}

/// Narrow tiles confine the cost of the z faces' PML to few blocks, and short tiles balance the
/// load. A tile that can have a neighbour before it takes one more row, or one more thread a row.
constexpr Tiling choose_tiling(const Layout& grid, Span range, int multiprocessors) {
  const int filling = step_threads / grid.ny - 1;  // for a grid that is thin in y
  const int widest = filling > 16 ? filling : 16;
  const int row_quads = grid.pitch / quad;
  const int quads = row_quads < widest ? row_quads : widest;
  const int tiles_z = (row_quads + quads - 1) / quads;
  const int row_threads = quads + (tiles_z > 1 ? 1 : 0);
  const int rows =
      grid.ny <= step_threads / row_threads ? grid.ny : (step_threads - quads) / row_threads;
  Tiling tiling = {quads, rows, 16, tiles_z, (grid.ny + rows - 1) / rows, range};
  while (tiling.planes > 1 && count_blocks(tiling) < 2LL * multiprocessors) tiling.planes /= 2;
  return tiling;
}

}  // namespace fdtdk::fdtd
