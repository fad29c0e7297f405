#pragma once

#include <fdtdk/buffer.hpp>
#include <functional>
#include <vector>

#include "fdtd/engine.hpp"
#include "fdtd/grid/lattice.hpp"
#include "fdtd/team.hpp"

namespace fdtdk::fdtd {

/// A box of one of the device's arrays. Only what the process holds of it is really there.
struct Section {
  Box box;
  Strided values;

  Section part(const Box& within) const {
    const Cell from = {within.begin.x - box.begin.x, within.begin.y - box.begin.y,
                       within.begin.z - box.begin.z};
    return {within, values.moved(values.offset(from))};
  }
};

/// Divides a box into pieces that follow each other in C order, and fit the staging memory.
void for_each_piece(const Box& box, const std::function<void(const Box& piece)>& visit);

/// Gives the values of a piece, in C order.
using Filler = std::function<std::vector<float>(const Box& piece)>;

/// `fill` must outlive the result.
inline Filler scaled(const Filler& fill, double factor) {
  return [&fill, factor](const Box& piece) {
    std::vector<float> values = fill(piece);
    for (float& value : values) value = static_cast<float>(value * factor);
    return values;
  };
}

/// Moves sections to and from the caller in pieces, so that a grid that fills the device can still
/// be read. Both wait for the stream.
class Transfer {
 public:
  Transfer(const Device& device, StreamHandle stream, Engine& engine, const Lattice& lattice,
           detail::Team& team);

  /// `into` may be on the host or the device.
  void read(const Section& section, float factor, float* into);
  std::vector<float> read(const Section& section, float factor = 1);
  void write(const Section& section, const Filler& fill);
  /// For a filler that several threads may call at once, and that does not use the device.
  void write_in_parallel(const Section& section, const Filler& fill);

  /// The same for a section of nodes, of which each process has its own part. All get all of it.
  void gather(const Section& section, float factor, float* into);
  std::vector<float> gather(const Section& section, float factor = 1);
  void scatter(const Section& section, const Filler& fill);

  /// From arrays over the own part of a box, one after the other, to arrays over all of it. T is
  /// made of floats.
  template <class T>
  void gather(const std::vector<T>& own, const Box& nodes, std::size_t arrays, T* into) {
    const Box part = lattice_.own(nodes);
    const std::size_t cells = extent_of(nodes).count();
    std::fill_n(into, arrays * cells, T());
    for (std::size_t i = 0; i < arrays; ++i)
      copy_shared_cells(own.data() + i * extent_of(part).count(), part, into + i * cells, nodes);
    team_.merge({reinterpret_cast<float*>(into), arrays * cells * sizeof(T) / sizeof(float)});
  }

 private:
  void write_piece(const Section& piece, const std::vector<float>& values);

  StreamHandle stream_;
  Engine& engine_;
  const Lattice& lattice_;
  detail::Team& team_;
  Buffer<float> staging_;
};

}  // namespace fdtdk::fdtd
