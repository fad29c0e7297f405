#include "fdtd/monitors/transforms.hpp"

#include <cmath>

#include "fdtd/scene/validate.hpp"

namespace fdtdk::fdtd {

namespace {

Box with_cells_behind(Box nodes, std::optional<int> axis) {
  if (axis && !is_empty(nodes)) --nodes.begin[*axis];
  return nodes;
}

}  // namespace

// A few samples wait, so that the sums pass through memory once for all of them.
RunningTransform::RunningTransform(State& state, Component component, const Box& nodes,
                                   std::vector<double> frequencies, std::int64_t every,
                                   std::optional<int> towards)
    : state_(&state),
      nodes_(nodes),
      own_(state.lattice.own(nodes)),
      frequencies_(std::move(frequencies)),
      towards_(towards),
      buffer_(state, component, with_cells_behind(own_, towards), {every, every},
              std::max(SampleBuffer::most_in_a_sweep(every),
                       std::min<std::size_t>(frequencies_.size(), steps_per_sweep))),
      sums_(state.device, 2 * frequencies_.size() * extent_of(own_).count()),
      // A GPU's threads take neighbouring cells, and a CPU's vectors neighbouring frequencies.
      cell_stride_(state.device.is_gpu() ? 2 : 2 * static_cast<long long>(frequencies_.size())),
      frequency_stride_(state.device.is_gpu() ? 2 * extent_of(own_).count() : 2) {}

void RunningTransform::add_patch(std::vector<Patch>& patches, std::int64_t steps_done, int depth) {
  if (!buffer_.has_room(steps_done, depth)) add_waiting_samples();
  buffer_.add_patch(patches, steps_done, depth);
}

void RunningTransform::note_sweep(std::int64_t steps_done, int depth) {
  samples += buffer_.note_sweep(steps_done, depth);
}

void RunningTransform::add_waiting_samples() {
  const std::vector<double> times = buffer_.take_times();
  if (times.empty() || is_empty(own_)) return;
  const Extent box = extent_of(own_);
  Transform transform = {};
  transform.first_axis_cells = box.n[0];
  transform.box_cells = box.count();
  transform.sample_count = static_cast<int>(times.size());
  transform.samples = buffer_.first_sample().part(own_).values;
  transform.sample_stride = extent_of(buffer_.first_sample().box).count();
  double first_share = 1;
  if (towards_) {
    const Line& line = state_->lattice.lines[*towards_];
    first_share =
        line.width(nodes_.begin[*towards_] - 1) / (2 * line.width_around(nodes_.begin[*towards_]));
    transform.to_second = -transform.samples.stride[*towards_];
  }
  transform.first_share = static_cast<float>(first_share);
  transform.second_share = static_cast<float>(1 - first_share);
  transform.cell_stride = cell_stride_;
  transform.frequency_stride = frequency_stride_;

  const double interval = state_->lattice.time_step * static_cast<double>(buffer_.every());
  const auto count = static_cast<long long>(frequencies_.size());
  for (long long first = 0; first < count; first += Transform::most_frequencies) {
    transform.frequencies =
        static_cast<int>(std::min<long long>(count - first, Transform::most_frequencies));
    transform.group_size = state_->device.is_gpu() ? 4 : transform.frequencies;
    transform.extent = box;
    transform.extent.n[0] *=
        (transform.frequencies + transform.group_size - 1) / transform.group_size;
    transform.sums = sums_.data() + first * frequency_stride_;
    for (std::size_t s = 0; s < times.size(); ++s) {
      for (long long f = 0; f < transform.frequencies; ++f) {
        const auto phase = std::polar(interval, two_pi * frequencies_[first + f] * times[s]);
        transform.phases[s][2 * f] = static_cast<float>(phase.real());
        transform.phases[s][2 * f + 1] = static_cast<float>(phase.imag());
      }
    }
    state_->engine.run(transform);
  }
}

Section RunningTransform::section() {
  const Index shape = {static_cast<std::int64_t>(frequencies_.size()), extent_of(own_).count(), 2};
  return {{{}, shape}, {sums_.data(), Storage::single, {frequency_stride_, cell_stride_, 1}}};
}

std::vector<std::complex<float>> RunningTransform::values() {
  add_waiting_samples();
  std::vector<std::complex<float>> values(sums_.size() / 2);
  state_->transfer.read(section(), 1, reinterpret_cast<float*>(values.data()));
  if (state_->lattice.is_divided()) {
    const std::vector<std::complex<float>> own = std::move(values);
    values = std::vector<std::complex<float>>(frequencies_.size() * extent_of(nodes_).count());
    state_->transfer.gather(own, nodes_, frequencies_.size(), values.data());
  }
  require_finite({reinterpret_cast<const float*>(values.data()), 2 * values.size()});
  return values;
}

void RunningTransform::set_values(const std::vector<std::complex<float>>& values) {
  buffer_.take_times();
  std::vector<std::complex<float>> own(sums_.size() / 2);
  for (std::size_t f = 0; f < frequencies_.size(); ++f) {
    copy_shared_cells(values.data() + f * extent_of(nodes_).count(), nodes_,
                      own.data() + f * extent_of(own_).count(), own_);
  }
  const Section sums = section();
  state_->transfer.write(sums, [&](const Box& piece) {
    const float* first =
        reinterpret_cast<const float*>(own.data()) + number_in(sums.box, piece.begin);
    return std::vector<float>(first, first + extent_of(piece).count());
  });
}

FluxSurface::FluxSurface(State& state, const Plane& plane, const std::vector<double>& frequencies,
                         std::int64_t every) {
  add_face(state, plane.region, static_cast<int>(plane.normal), 1, frequencies, every);
  if (transforms.empty())
    refuse("no power can pass the plane, which is one cell wide between conductors");
}

FluxSurface::FluxSurface(State& state, const Box& box, const std::vector<double>& frequencies,
                         std::int64_t every) {
  for (int axis = 0; axis < 3; ++axis) {
    const Line& line = state.lattice.lines[axis];
    for (const std::int64_t node : {box.begin[axis], box.end[axis]}) {
      // Nothing passes a wall, and what leaves at one end of a period comes in at the other.
      const bool is_wall = !line.wraps && (node == 0 || node == line.cells);
      if (is_wall || box.end[axis] - box.begin[axis] == line.cells) continue;
      require_outside_layers(state.lattice, axis, node, "a face of the monitor's box");
      Box face = box;
      face.begin[axis] = node;
      face.end[axis] = node + 1;
      add_face(state, face, axis, node == box.begin[axis] ? -1 : 1, frequencies, every);
    }
  }
  if (transforms.empty())
    refuse("no power can leave the box, whose faces are all those of the grid");
}

void FluxSurface::add_face(State& state, Box face, int normal, double sign,
                           const std::vector<double>& frequencies, std::int64_t every) {
  for (const int turn : {1, 2}) {
    // E lies between the nodes along its own axis, and on them across it, where the two rims count
    // half. On a conductor it is 0.
    const int own = (normal + turn) % 3;
    const int across = (normal + 3 - turn) % 3;
    const Line& line = state.lattice.lines[across];
    Box nodes = face;
    nodes.end[across] =
        line.flat ? 1 : std::min(face.end[across] + 1, line.nodes() + (line.wraps ? 1 : 0));
    if (nodes.end[across] == 1 && line.starts_in_conductor()) continue;
    for_each_cell(nodes, [&](const Index& node) {
      const std::int64_t i = node[across];
      const double before = i > face.begin[across] ? line.width(i - 1) : 0;
      const double after = i < face.end[across] ? line.width(i) : 0;
      const double width = line.flat ? 1 : (before + after) / 2;
      areas_.push_back((turn == 1 ? sign : -sign) * width *
                       state.lattice.lines[own].width(node[own]));
    });
    transforms.emplace_back(state, electric_along(own), nodes, frequencies, every);
    transforms.emplace_back(state, magnetic_along(across), nodes, frequencies, every, normal);
  }
}

Flux FluxSurface::result() {
  require_samples(transforms.front().samples);
  Flux flux = {transforms.front().frequencies(), areas_, {}, {}};
  const std::size_t count = flux.frequencies.size();
  flux.e.shape = {static_cast<std::int64_t>(count), static_cast<std::int64_t>(areas_.size())};
  flux.e.values.resize(count * areas_.size());
  flux.h = flux.e;
  std::size_t first = 0;
  for (std::size_t i = 0; i < transforms.size(); ++i) {
    const std::vector<std::complex<float>> values = transforms[i].values();
    const std::size_t cells = values.size() / count;
    auto& all = i % 2 == 0 ? flux.e.values : flux.h.values;
    for (std::size_t f = 0; f < count; ++f)
      std::copy_n(&values[f * cells], cells, &all[f * areas_.size() + first]);
    if (i % 2 == 1) first += cells;
  }
  return flux;
}

}  // namespace fdtdk::fdtd
