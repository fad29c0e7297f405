#pragma once

#include "fdtd/gpu/blocked/column.cuh"

namespace fdtdk::fdtd {

/// Moves planes between global memory and the sheets. For this the threads lie along z, as both do.
template <class Place>
class Conveyor {
  static constexpr unsigned cell_bytes = sizeof(typename Place::Stored);

 public:
  /// Each computing warp has a part of every sheet.
  FDTDK_INLINE Conveyor(const Place& column, int part)
      : column_(column), job_(column.job), part_(part) {}

  /// The part's own warp calls it first.
  FDTDK_INLINE void find_shares(const Tile& tile) const {
    stored_share(false) = share_of(tile, static_cast<int>(threadIdx.x), false);
    stored_share(true) = share_of(tile, rank_for_z_psi(tile) * lanes + column_.lane, true);
  }

  FDTDK_INLINE void fetch_first_plane() const {
    const Share share = stored_share(false);
    const int front = column_.front;
#pragma unroll
    for (int array = 0; array < 6; ++array) fetch_field(share, array, front);
    fetch_materials(share, front, 0);
    for_each_psi(share, [&](auto axis, const Share& of_psi) {
      fetch_psi<decltype(axis)::value>(of_psi, front, 0);
    });
  }

  // These deliver what is finished, and start to fetch the next plane into its place.

  FDTDK_INLINE void move_before_trade(bool fetches) const {
    const Share share = stored_share(false);
    move_fields<true>(share, fetches);
    if (fetches) fetch_materials(share, column_.front + 1, deepest);
  }

  FDTDK_INLINE void move_after_trade(bool fetches) const {
    const Share share = stored_share(false);
    move_fields<false>(share, fetches);
    for_each_psi(share, [&](auto axis, const Share& of_psi) {
      deliver_psi<decltype(axis)::value>(of_psi);
      if (fetches) fetch_psi<decltype(axis)::value>(of_psi, column_.front + 1, deepest);
    });
  }

 private:
  /// The quad of a sheet that a thread moves.
  struct alignas(8) Share {
    enum Flag : unsigned { inside = 1, owned = 2, low_y_pml = 4, high_y_pml = 8, all = 15 };

    unsigned in_plane;  ///< In bytes.
    unsigned in_first_sheet_and_flags;

    FDTDK_INLINE bool is(unsigned any_flag) const {
      return (in_first_sheet_and_flags & any_flag) != 0;
    }
    FDTDK_INLINE typename Place::Values& quad_in(int sheet) const {
      return Place::quad_in(sheet, static_cast<int>(in_first_sheet_and_flags & ~all));
    }
    FDTDK_INLINE unsigned long long in_array(int x, unsigned plane_bytes) const {
      return 1ULL * static_cast<unsigned>(x) * plane_bytes + in_plane;
    }
  };

  /// The levels leave no registers for it.
  FDTDK_INLINE Share& stored_share(bool of_z_psi) const {
    return reinterpret_cast<Share*>(column_.part_of(part_) +
                                    shares_begin)[(of_z_psi ? lanes : 0) + column_.lane];
  }

  /// All wait for the warps in the PML, so those after them move its psi.
  FDTDK_INLINE int rank_for_z_psi(const Tile& tile) const {
    const int low =
        max(min(job_.step.pml[2].low_end / Place::cells - tile.quads.begin, column_.warps), 0);
    return (column_.warp + column_.warps - low) % column_.warps;
  }

  FDTDK_INLINE Share share_of(const Tile& tile, int number, bool is_z_psi) const {
    const StepArguments& step = job_.step;
    const int width = is_z_psi ? column_.pml_warps : column_.warps;
    if (number >= width * lanes) return {0, 0};
    const int row = number / width;
    const int across = number % width;
    const int y = tile.first_row + row;
    int z = (tile.quads.begin + across) * Place::cells;
    if (is_z_psi && z >= step.pml[2].low_end) z += (column_.warps - width) * Place::cells;
    const bool is_owned = tile.owned_rows.holds(y) && tile.owned_quads.holds(z / Place::cells);
    const unsigned flags = (y < step.grid.ny ? Share::inside : 0U) |
                           (is_owned ? Share::owned : 0U) |
                           (y < step.pml[1].low_end ? Share::low_y_pml : 0U) |
                           (y >= step.pml[1].high_begin ? Share::high_y_pml : 0U);
    const long long cell =
        is_z_psi ? step.pml[2].in_plane(step.grid.ny, y, z) : step.grid.offset(0, y, z);
    return {static_cast<unsigned>(cell) * cell_bytes,
            (is_z_psi ? column_.in_first_z_psi(row, across) : column_.in_first_sheet(row, across)) |
                flags};
  }

  /// Hx is a plane ahead of this, and so is its psi.
  FDTDK_INLINE int finished_plane() const { return column_.front - 1 - deepest; }

  FDTDK_INLINE void deliver(const Share& share, int x, int sheet, Address to,
                            bool wanted = true) const {
    store_result(wanted && share.is(Share::owned) && column_.planes.holds(x), to,
                 share.quad_in(sheet));
  }

  template <bool AlongX>
  FDTDK_INLINE void move_fields(const Share& share, bool fetches) const {
#pragma unroll
    for (int array = 0; array < 6; ++array) {
      if ((array % 3 == 0) != AlongX) continue;
      const int x = finished_plane() + (array == 3 ? 1 : 0);
      deliver(share, x, Place::field_sheet(array, column_.front + 1),
              {job_.fields.out[array], share.in_array(x, job_.fields.plane_bytes)});
    }
#pragma unroll
    for (int array = 0; array < 6; ++array) {
      if (fetches && (array % 3 == 0) == AlongX) fetch_field(share, array, column_.front + 1);
    }
  }

  /// The plane after the last holds zeros, and stands for all that lie outside.
  FDTDK_INLINE unsigned long long in_field(const Share& share, int x) const {
    const auto plane = static_cast<unsigned>(x);
    const auto last = static_cast<unsigned>(job_.step.grid.nx);
    return share.in_array(static_cast<int>(plane < last ? plane : last), job_.fields.plane_bytes);
  }

  // These fetch what the first level takes when `front` is there, into the slots of `level`.

  FDTDK_INLINE void fetch_field(const Share& share, int array, int front) const {
    fetch_quad(share.is(Share::inside), &share.quad_in(Place::field_sheet(array, front)),
               {job_.fields.in[array], in_field(share, array < 4 ? front : front - 1)});
  }

  FDTDK_INLINE void fetch_materials(const Share& share, int front, int level) const {
    const unsigned long long bytes = in_field(share, front - 1);
#pragma unroll
    for (int i = 0; i < 3; ++i)
      fetch_quad(share.is(Share::inside), &share.quad_in(column_.coefficient_sheet(i, level)),
                 {job_.coefficients[i], bytes});
    if (column_.rings.conductivities == 0) return;
    constexpr int parts = Place::conductivity_parts;
#pragma unroll
    for (int i = 0; i < 3 * parts; ++i) {
      const float* first =
          job_.step.half_conductivities + (i / parts * job_.step.grid.component + i % parts * quad);
      fetch_quad(share.is(Share::inside),
                 &share.quad_in(column_.conductivity_sheet(i / parts, i % parts, level)),
                 {first, bytes * parts});
    }
  }

  template <int Axis>
  FDTDK_INLINE void fetch_psi(const Share& share, int front, int level) const {
#pragma unroll
    for (int array = 0; array < 4; ++array) {
      const int x = front - (array == Axis - 1 ? 0 : 1);
      fetch_quad(
          Span{0, job_.step.grid.nx}.holds(x) && share.is(Share::inside) && has_psi<Axis>(share, x),
          &share.quad_in(column_.template psi_sheet<Axis>(array, level)),
          {job_.psi[Axis].in[array], in_psi<Axis>(share, x)});
    }
  }

  template <int Axis>
  FDTDK_INLINE void deliver_psi(const Share& share) const {
#pragma unroll
    for (int array = 0; array < 4; ++array) {
      const int x = finished_plane() + (array == Axis - 1 ? 1 : 0);
      deliver(share, x, column_.template psi_sheet<Axis>(array, deepest),
              {job_.psi[Axis].out[array], in_psi<Axis>(share, x)}, has_psi<Axis>(share, x));
    }
  }

  template <class Work>
  FDTDK_INLINE void for_each_psi(const Share& share, const Work& work) const {
    if (column_.template has_psi<0>()) work(Constant<0>(), share);
    if (column_.template has_psi<1>()) work(Constant<1>(), share);
    if (column_.pml_warps == 0) return;
    const Share of_z = stored_share(true);
    if (of_z.is(Share::inside)) work(Constant<2>(), of_z);
  }

  template <int Axis>
  FDTDK_INLINE bool has_psi(const Share& share, int x) const {
    return Axis == 0 ? job_.step.pml[0].covers(x)
                     : Axis == 2 || share.is(Share::low_y_pml | Share::high_y_pml);
  }

  template <int Axis>
  FDTDK_INLINE unsigned long long in_psi(Share share, int x) const {
    const PmlAxis& pml = job_.step.pml[Axis];
    if (Axis == 1 && share.is(Share::high_y_pml))
      share.in_plane -= (pml.high_begin - pml.low_end) * job_.step.grid.pitch * cell_bytes;
    return share.in_array(Axis == 0 ? pml.slot(x) : x, job_.psi[Axis].plane_bytes);
  }

  const Place& column_;
  const BlockedArguments& job_;
  int part_;
};

}  // namespace fdtdk::fdtd
