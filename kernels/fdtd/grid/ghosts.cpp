#include "fdtd/grid/ghosts.hpp"

namespace fdtdk::fdtd {

Ghosts::Ghosts(State& state)
    : state_(state),
      side_stream_(state.lattice.is_divided() ? state.device : Device::cpu()),
      packed_(state.device),
      outgoing_{{{{state.device, 0}}, {{state.device, 0}}}},
      incoming_{{{{state.device, 0}}, {{state.device, 0}}}} {}

/// `axis` is the stepper's.
void Ghosts::wrap(const Arrays& arrays, int axis) {
  const Lattice& lattice = state_.lattice;
  const int outer = lattice.outer_axis(axis);
  const Line& line = lattice.lines[outer];
  const Box& box = arrays.first.box;
  if (!line.wraps || box.begin[outer] >= 0) return;
  Wrap wrap = {{}, arrays.first.values, 0, arrays.stride, axis, lattice.ghosts(), line.cells};
  for (int inner = 0; inner < 3; ++inner) {
    wrap.extent.n[inner] =
        inner == axis ? 2 * wrap.ghosts : extent_of(box).n[lattice.outer_axis(inner)];
    wrap.values.stride[inner] = arrays.first.values.stride[lattice.outer_axis(inner)];
  }
  wrap.first_axis_cells = wrap.extent.n[0];
  wrap.extent.n[0] *= arrays.count;
  state_.engine.run(wrap);
}

/// The ghosts of one side, or the planes that the neighbour there has ghosts of.
std::vector<View<char>> Ghosts::planes_at(const std::vector<Arrays>& all, int side,
                                          bool outgoing) const {
  const Lattice& lattice = state_.lattice;
  const Span present = lattice.present();
  std::vector<View<char>> pieces;
  if (side == 0 ? present.begin == 0 : present.end == lattice.slab_line().stored()) return pieces;
  const int axis = lattice.outer_axis(0);
  const std::int64_t cut = lattice.slab_line().first + (side == 0 ? present.begin : present.end);
  Box planes = lattice.held();
  planes.begin[axis] = (side == 0) == outgoing ? cut : cut - lattice.ghosts();
  planes.end[axis] = planes.begin[axis] + lattice.ghosts();
  for (const Arrays& arrays : all) {
    if (!arrays.travels) continue;
    const Box& box = arrays.first.box;
    const std::int64_t begin = std::max(planes.begin[axis], box.begin[axis]);
    const std::int64_t count = std::min(planes.end[axis], box.end[axis]) - begin;
    const Strided& values = arrays.first.values;
    for (int array = 0; array < arrays.count && count > 0; ++array) {
      void* first =
          values.moved(array * arrays.stride + (begin - box.begin[axis]) * values.stride[axis])
              .data;
      pieces.emplace_back(static_cast<char*>(first),
                          count * values.stride[axis] * bytes_in(values.storage));
    }
  }
  return pieces;
}

void Ghosts::make_room(HaloBuffer& halo, const std::vector<View<char>>& pieces) {
  halo.bytes = 0;
  for (const View<char>& piece : pieces) halo.bytes += piece.size();
  if (halo.bytes <= halo.on_device.size()) return;
  synchronize(state_.device, state_.stream);
  if (state_.device.is_gpu())
    halo.on_host = fdtdk::detail::allocate_pinned(state_.device, halo.bytes);
  halo.on_device = Buffer<char>(state_.device, halo.bytes);
}

View<char> Ghosts::on_host(HaloBuffer& halo) const {
  return {state_.device.is_gpu() ? halo.on_host.get() : halo.on_device.data(), halo.bytes};
}

void Ghosts::send() {
  state_.team.start_exchange({{{on_host(outgoing_[0]), on_host(incoming_[0])},
                               {on_host(outgoing_[1]), on_host(incoming_[1])}}});
}

void Ghosts::start(const std::vector<Arrays>& all) {
  const bool is_divided = state_.lattice.is_divided();
  // One axis after the other, which also fills the edges and corners.
  for (const Arrays& arrays : all) {
    for (int axis = is_divided ? 1 : 0; axis < 3; ++axis) wrap(arrays, axis);
  }
  if (!is_divided) return;
  for (const int side : {0, 1}) {
    const std::vector<View<char>> pieces = planes_at(all, side, true);
    make_room(outgoing_[side], pieces);
    make_room(incoming_[side], planes_at(all, side, false));
    char* to = outgoing_[side].on_device.data();
    for (const View<char>& piece : pieces) {
      enqueue_copy<char>(state_.device, piece, {to, piece.size()}, state_.stream);
      to += piece.size();
    }
  }
  packed_.record(state_.stream);
  if (!state_.device.is_gpu()) send();
}

void Ghosts::finish(const std::vector<Arrays>& all) {
  if (!state_.lattice.is_divided()) return;
  const Device& device = state_.device;
  if (device.is_gpu()) {
    packed_.hold(side_stream_);
    for (HaloBuffer& halo : outgoing_)
      copy<char>(device, {halo.on_device.data(), halo.bytes}, on_host(halo), side_stream_);
    send();
  }
  state_.team.finish_exchange();
  for (const int side : {0, 1}) {
    HaloBuffer& halo = incoming_[side];
    if (device.is_gpu())
      copy<char>(device, on_host(halo), {halo.on_device.data(), halo.bytes}, side_stream_);
    const char* from = halo.on_device.data();
    for (const View<char>& piece : planes_at(all, side, false)) {
      enqueue_copy<char>(device, {from, piece.size()}, piece, state_.stream);
      from += piece.size();
    }
  }
}

}  // namespace fdtdk::fdtd
