#pragma once

// How a grid is cut across x, and along x where its needs change.

#include <vector>

#include "fdtd/gpu/blocked/tile.hpp"

namespace fdtdk::fdtd {

/// A tile of any length, whose patches are not yet listed.
struct March {
  /// What it needs beyond a simple tile.
  enum Need : unsigned char {
    simple = 0,
    general = 1,
    x_psi = 2,
    y_psi = 4,
    conductivities = 8,
    currents = 16,
    poles = 32,
    tapped = 64
  };

  Tile tile;
  unsigned needs;
  int shared_bytes;

  static TileKind kind_of(unsigned needs) {
    return needs == simple   ? TileKind::simple
           : needs == tapped ? TileKind::tapped
                             : TileKind::general;
  }
  bool is_general() const { return kind_of(needs) == TileKind::general; }
};

/// The planes that a march reads.
inline Span reach_of(Span planes) {
  return {planes.begin - deepest, planes.end + deepest};
}

inline Span cells_of(Span quads, Storage storage) {
  return {quads.begin * cells_in_quad(storage), quads.end * cells_in_quad(storage)};
}

/// What the narrowest tile needs where the grid has the most PML.
int least_shared_bytes(const StepArguments& step);

std::vector<March> cut_into_marches(const StepArguments& step, int shared_bytes,
                                    const std::vector<Span>& planes,
                                    const std::vector<Patch>& patches);

}  // namespace fdtdk::fdtd
