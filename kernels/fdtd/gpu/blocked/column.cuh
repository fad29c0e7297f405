#pragma once

#include "fdtd/gpu/blocked/tile.hpp"
#include "fdtd/gpu/blocked/words.cuh"

namespace fdtdk::fdtd {

template <int Value>
struct Constant {
  static constexpr int value = Value;
};

/// The edge words that a warp gets from its neighbours along z.
enum Inbox { ex_after, ey_after, hx_before, hy_before };

/// Where a thread is: its quad of cells, its shared memory, and how far along x it has come.
template <class WordType, bool General>
struct Column {
  using Word = WordType;
  using Values = QuadOf<Word>;
  using Stored = typename Words<Word>::Stored;
  static constexpr bool is_general = General;
  static constexpr int cells = Words<Word>::cells;

  FDTDK_INLINE Column(const BlockedArguments& arguments, const Tile& tile, int its_warp)
      : job(arguments),
        warp(its_warp),
        warps(as_uniform(tile.quads.size())),
        movers(General ? 0 : as_uniform(tile.movers)),
        lane(static_cast<int>(threadIdx.x) % lanes),
        y(tile.first_row + lane),
        z(as_uniform((tile.quads.begin + warp) * cells)),
        is_owner(tile.owned_rows.holds(y) && tile.owned_quads.holds(z / cells)),
        in_z_pml(job.step.pml[2].covers(z)),
        planes{as_uniform(tile.planes.begin), as_uniform(tile.planes.end)},
        rings(General ? Rings{as_uniform(tile.rings.conductivities),
                              {as_uniform(tile.rings.psi[0]), as_uniform(tile.rings.psi[1])},
                              as_uniform(tile.rings.end)}
                      : Rings{0, {0, 0}, simple_sheets}),
        pml_warps(as_uniform(count_pml_quads(job.step.pml[2], tile.quads, cells))),
        in_sheets(in_first_sheet(lane, warp)),
        in_z_psi(in_first_z_psi(
            lane, count_pml_quads(job.step.pml[2], {tile.quads.begin, z / cells}, cells))),
        front(max(planes.begin - deepest, 0)) {}

  const BlockedArguments& job;
  const int warp, warps, movers, lane;
  const int y, z;
  const bool is_owner, in_z_pml;
  const Span planes;
  const Rings rings;
  const int pml_warps;
  const int in_sheets, in_z_psi;
  /// The plane that has just arrived.
  int front;
  int front_slot = 0;

  FDTDK_INLINE void move_on() {
    ++front;
    front_slot = front_slot == ring_slots - 1 ? 0 : front_slot + 1;
  }
  /// What arrived with `front` is at level 0, and what is on its way is at level `deepest`.
  FDTDK_INLINE int slot(int level) const {
    return front_slot >= level ? front_slot - level : front_slot - level + ring_slots;
  }
  /// Hx is a plane ahead of the rest.
  FDTDK_INLINE int plane_of(int array, int level) const {
    return front - level - (array == 3 ? 0 : 1);
  }
  FDTDK_INLINE bool owns(int x) const { return is_owner && planes.holds(x); }

  FDTDK_INLINE char* part_of(int any_warp) const {
    return shared_memory() + warps_begin + any_warp * warp_bytes;
  }

  // These count bytes from the start of shared memory.
  FDTDK_INLINE int z_psi_begin() const {
    return warps_begin + warps * (warp_bytes + rings.end * column_bytes);
  }
  FDTDK_INLINE int in_first_sheet(int row, int across) const {
    return warps_begin + warps * warp_bytes + in_sheet(row, across, warps, rings.end);
  }
  FDTDK_INLINE int in_first_z_psi(int row, int across) const {
    return z_psi_begin() + in_sheet(row, across, pml_warps, psi_sheets);
  }

  /// Ex and Hx stay in theirs during the first phase, which saves registers, so they have two each.
  static FDTDK_INLINE int field_sheet(int array, int for_front) {
    return array % 3 == 0 ? (for_front & 1) * 2 + array / 3 : array + 3 - array / 3;
  }
  FDTDK_INLINE int coefficient_sheet(int component, int level) const {
    return first_coefficient_sheet + slot(level) * 3 + component;
  }
  /// They stay floats, so halves have two parts.
  static constexpr int conductivity_parts = cells / quad;
  FDTDK_INLINE int conductivity_sheet(int component, int part, int level) const {
    return rings.conductivities + (slot(level) * 3 + component) * conductivity_parts + part;
  }
  /// `array` counts the two of H, and then the two of E.
  template <int Axis>
  FDTDK_INLINE int psi_sheet(int array, int level) const {
    return (Axis == 2 ? 0 : rings.psi[Axis % 2]) + slot(level) * 4 + array;
  }
  template <int Axis>
  FDTDK_INLINE bool has_psi() const {
    return Axis == 2 ? in_z_pml : rings.psi[Axis % 2] != 0;
  }

  template <class T = Values>
  static FDTDK_INLINE T& quad_in(int sheet, int in_first) {
    return *reinterpret_cast<T*>(shared_memory() + in_first + sheet * column_bytes);
  }
  template <class T = Values>
  FDTDK_INLINE T& own(int sheet) const {
    return quad_in<T>(sheet, in_sheets);
  }
  template <int Axis>
  FDTDK_INLINE Values& psi(int array, int level) const {
    return quad_in(psi_sheet<Axis>(array, level), Axis == 2 ? in_z_psi : in_sheets);
  }

  FDTDK_INLINE Word& inbox(Inbox which, int level, int of_neighbour = 0) const {
    auto* words = reinterpret_cast<Word*>(part_of(warp + of_neighbour));
    return words[(level * 4 + which) * lanes + lane];
  }
  /// An inbox that no warp fills stays 0, as the field beyond a wall is.
  FDTDK_INLINE void send(Inbox which, int level, const Values& values) const {
    if (which == ex_after || which == ey_after) {
      if (warp > 0) inbox(which, level, -1) = values.a;
    } else if (warp < warps - 1) {
      inbox(which, level, 1) = values.d;
    }
  }

  FDTDK_INLINE int first_in_x_table() const { return planes.begin - 2 * deepest; }
  FDTDK_INLINE Word& x_table(int row, int x) const {
    return reinterpret_cast<Word*>(shared_memory())[row * x_table_length + x - first_in_x_table()];
  }
  FDTDK_INLINE Word& y_table(int row) const {
    return reinterpret_cast<Word*>(shared_memory() + y_tables_begin)[row * lanes + lane];
  }
  FDTDK_INLINE Values& z_table(int row) const {
    return reinterpret_cast<Values*>(part_of(warp) + z_tables_begin)[row];
  }
  template <int Axis>
  FDTDK_INLINE Values table(int row, int x) const {
    if (Axis == 2) return z_table(row);
    return splat(Axis == 0 ? x_table(row, x) : y_table(row));
  }
};

}  // namespace fdtdk::fdtd
