#pragma once

#include <array>
#include <memory>
#include <vector>

#include "fdtd/state.hpp"

namespace fdtdk::fdtd {

/// Fills the ghost cells before a sweep: from the other end of a periodic axis, and from the
/// neighbouring processes. The arrays must be the same for both calls.
class Ghosts {
 public:
  explicit Ghosts(State& state);

  /// Afterwards the stream may work on this process's own planes.
  void start(const std::vector<Arrays>& all);
  /// While the GPU does, this moves the rest, and queues their arrival.
  void finish(const std::vector<Arrays>& all);

 private:
  /// Where the planes of one direction gather. A GPU's pass through the host.
  struct HaloBuffer {
    Buffer<char> on_device;
    std::shared_ptr<char> on_host = {};
    std::size_t bytes = 0;
  };

  void wrap(const Arrays& arrays, int axis);
  std::vector<View<char>> planes_at(const std::vector<Arrays>& all, int side, bool outgoing) const;
  void make_room(HaloBuffer& halo, const std::vector<View<char>>& pieces);
  View<char> on_host(HaloBuffer& halo) const;
  void send();

  State& state_;
  Stream side_stream_;
  Event packed_;
  std::array<HaloBuffer, 2> outgoing_, incoming_;
};

}  // namespace fdtdk::fdtd
