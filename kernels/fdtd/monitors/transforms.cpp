#include "fdtd/monitors/transforms.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <utility>

#include "fdtd/grid/rounding.hpp"
#include "fdtd/io/caller_arrays.hpp"
#include "fdtd/scene/validate.hpp"

namespace fdtdk::fdtd {
namespace {

// A multiple of the steps between two checks of the energy, at which every sweep ends.
constexpr std::int64_t samples_between_carries = 4096;

Box with_cells_behind(Box nodes, std::optional<int> axis) {
  if (axis && !is_empty(nodes)) --nodes.begin[*axis];
  return nodes;
}

/// Samples wait, so that the sums pass through memory once for all of them. They take at most half
/// as much memory as the sums do, unless a sweep or the history needs more.
std::size_t count_slots(std::size_t frequencies, std::int64_t every) {
  const std::size_t least = every == 1 ? Decimation::history : SampleBuffer::most_in_a_sweep(every);
  return std::clamp<std::size_t>(frequencies, least, Transform::most_samples);
}

}  // namespace

RunningTransform::RunningTransform(State& state, Component component, const Box& nodes,
                                   std::vector<double> frequencies,
                                   std::optional<std::int64_t> every, std::optional<int> towards)
    : state_(&state),
      nodes_(nodes),
      own_(state.lattice.own(nodes)),
      frequencies_(std::move(frequencies)),
      every_(every),
      towards_(towards),
      buffer_(state, component, with_cells_behind(own_, towards), {this->every(), this->every()},
              count_slots(frequencies_.size(), this->every())),
      device_frequencies_(state.device, frequencies_.size()),
      weights_(state.device, buffer_.slots() * pitch()),
      sums_(state.device, frequencies_.size() * extent_of(own_).count()) {
  device_frequencies_.upload(frequencies_, 0, state.stream);
}

long long RunningTransform::pitch() const {
  return round_up(static_cast<long long>(frequencies_.size()), Transform::group_size);
}

void RunningTransform::add_patches(std::vector<Patch>& patches, std::int64_t steps_done,
                                   int depth) {
  if (!buffer_.has_room(steps_done, depth)) add_waiting_samples();
  buffer_.add_patches(patches, steps_done, depth);
}

void RunningTransform::note_sweep(std::int64_t steps_done, int depth) {
  buffer_.note_sweep(steps_done, depth);
  const std::int64_t now = steps_done + depth;
  samples += now / every() - steps_done / every();
  if (now % samples_between_carries == 0 &&
      now / samples_between_carries % buffer_.cadence.every == 0)
    carry();
}

/// Beside a large sum, the small samples of a long ring-down would be rounded away. So the sums
/// move into a second float, and keep only what that cannot hold (compensated summation).
void RunningTransform::carry() {
  add_waiting_samples();
  std::vector<std::complex<float>> sums = sums_.download(state_->stream);
  if (!carried_) carried_.emplace(sums.size());
  for (std::size_t i = 0; i < sums.size(); ++i) {
    std::complex<float>& bulk = (*carried_)[i];
    const std::complex<float> total = bulk + sums[i];
    sums[i] -= total - bulk;
    bulk = total;
  }
  sums_.upload(sums, 0, state_->stream);
}

void RunningTransform::use(const Decimation& decimation) {
  decimation_ = decimation;
  const std::int64_t spacing = every() * static_cast<std::int64_t>(decimation.every);
  buffer_.cadence = {spacing, spacing};
}

void RunningTransform::clear() {
  buffer_.clear();
  use({});
  state_->fill_with_zeros({reinterpret_cast<float*>(sums_.data()), 2 * sums_.size()});
  carried_.reset();
  samples = 0;
}

Decimation RunningTransform::choose(const FieldContent& fields) const {
  if (every_) return {};
  return Decimation::choose(fields, *std::max_element(frequencies_.begin(), frequencies_.end()),
                            state_->lattice.time_step);
}

void RunningTransform::stop_unless_suited_to(const FieldContent& fields) {
  if (choose(fields).every < decimation_.every) stop_decimating();
}

void RunningTransform::decimate_for(const FieldContent& fields) {
  use(choose(fields));
  // Before the first step the fields were 0, whatever a run before a checkpoint has left here.
  for (const Section& sample : history()) state_->multiply(sample.part(own_), 0);
}

void RunningTransform::stop_decimating() {
  if (decimation_.every == 1) return;
  correct_end(sums_.data());
  use({});
}

void RunningTransform::add_samples(std::size_t count, std::complex<float>* sums) {
  Transform transform = {};
  transform.box = extent_of(own_);
  transform.frequencies = static_cast<long long>(frequencies_.size());
  transform.samples = buffer_.in_slot(0).part(own_).values;
  transform.first_slot = static_cast<int>(buffer_.slot_before(count));
  transform.slots = static_cast<int>(buffer_.slots());
  transform.sample_count = static_cast<int>(count);
  transform.slot_stride = extent_of(buffer_.in_slot(0).box).count();
  double first_share = 1;
  if (towards_) {
    const Line& line = state_->lattice.lines[*towards_];
    first_share =
        line.width(nodes_.begin[*towards_] - 1) / (2 * line.width_around(nodes_.begin[*towards_]));
    transform.to_second = -transform.samples.stride[*towards_];
  }
  transform.first_share = static_cast<float>(first_share);
  transform.second_share = static_cast<float>(1 - first_share);
  transform.weights = weights_.data();
  transform.pitch = pitch();
  transform.sums = reinterpret_cast<Phasor*>(sums);
  state_->engine.run(transform);
}

void RunningTransform::add_waiting_samples() {
  const std::vector<std::int64_t> steps = buffer_.take_steps();
  if (steps.empty() || is_empty(own_)) return;
  const double lag = is_electric(buffer_.component()) ? 0 : 0.5;
  state_->engine.run(Phases{
      {{1, static_cast<long long>(steps.size()), static_cast<long long>(frequencies_.size())}},
      device_frequencies_.data(),
      static_cast<double>(steps.front()) - lag,
      static_cast<double>(buffer_.cadence.every),
      state_->lattice.time_step,
      weights_.data(),
      pitch()});
  add_samples(steps.size(), sums_.data());
}

void RunningTransform::correct_end(std::complex<float>* sums) {
  add_waiting_samples();
  if (is_empty(own_)) return;
  const double time_step = state_->lattice.time_step;
  const std::int64_t since = samples % buffer_.cadence.every;
  const double last_time = state_->lattice.time_of(buffer_.component(), samples - since);
  const int order = state_->step().storage == Storage::single ? Decimation::history : 3;
  std::vector<Phasor> table(Decimation::history * pitch());
  for (std::size_t f = 0; f < frequencies_.size(); ++f) {
    const auto weights =
        decimation_.end_weights(two_pi * frequencies_[f] * time_step, since, order);
    for (std::size_t s = 0; s < weights.size(); ++s) {
      const std::complex<float> weight(weights[s] *
                                       std::polar(time_step, two_pi * frequencies_[f] * last_time));
      table[s * pitch() + f] = {weight.real(), weight.imag()};
    }
  }
  weights_.upload(table, 0, state_->stream);
  add_samples(Decimation::history, sums);
}

std::vector<std::complex<float>> RunningTransform::gather(std::vector<std::complex<float>> own) {
  std::vector<std::complex<float>> all;
  if (state_->lattice.is_divided()) {
    all.resize(frequencies_.size() * extent_of(nodes_).count());
    state_->transfer.gather(own, nodes_, frequencies_.size(), all.data());
  } else {
    all = std::move(own);
  }
  require_finite({reinterpret_cast<const float*>(all.data()), 2 * all.size()});
  return all;
}

std::vector<std::complex<float>> RunningTransform::sums() {
  add_waiting_samples();
  return gather(sums_.download(state_->stream));
}

std::vector<std::complex<float>> RunningTransform::carried() {
  return carried_ ? gather(*carried_) : std::vector<std::complex<float>>();
}

std::vector<std::complex<float>> RunningTransform::values() {
  add_waiting_samples();
  std::vector<std::complex<float>> own = sums_.download(state_->stream);
  if (decimation_.every > 1) {
    // The run may go on, so its end is corrected only for as long as it takes to read it.
    correct_end(sums_.data());
    const auto uncorrected = std::exchange(own, sums_.download(state_->stream));
    sums_.upload(uncorrected, 0, state_->stream);
  }
  if (carried_) std::transform(own.begin(), own.end(), carried_->begin(), own.begin(), std::plus());
  return gather(std::move(own));
}

void RunningTransform::copy_values(View<std::complex<float>> into) {
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(into.data()) % alignof(Phasor) == 0;
  if (state_->lattice.is_divided() || carried_ || !is_aligned || !is_at_hand(*state_, into.data()))
    return copy<std::complex<float>>(state_->device, values(), into, state_->stream);
  add_waiting_samples();
  enqueue_copy<std::complex<float>>(state_->device, sums_.view(), into, state_->stream);
  if (decimation_.every > 1) correct_end(into.data());
  require_finite(*state_, {reinterpret_cast<const float*>(into.data()), 2 * into.size()});
}

std::vector<Section> RunningTransform::history() {
  std::vector<Section> sections;
  for (int age = Decimation::history; age > 0 && decimation_.every > 1; --age) {
    const Section sample = buffer_.in_slot(buffer_.slot_before(age)).part(nodes_);
    sections.push_back(sample);
    if (towards_)
      sections.push_back({nodes_, sample.values.moved(-sample.values.stride[*towards_])});
  }
  return sections;
}

std::vector<std::complex<float>> RunningTransform::own_part(
    const std::vector<std::complex<float>>& all) const {
  std::vector<std::complex<float>> own(sums_.size());
  for (std::size_t f = 0; f < frequencies_.size(); ++f) {
    copy_shared_cells(all.data() + f * extent_of(nodes_).count(), nodes_,
                      own.data() + f * extent_of(own_).count(), own_);
  }
  return own;
}

void RunningTransform::restore(const std::vector<std::complex<float>>& sums,
                               const std::vector<std::complex<float>>& carried,
                               const Decimation& decimation) {
  buffer_.take_steps();
  use(decimation);
  const std::vector<std::complex<float>> own = own_part(sums);
  sums_.upload(own, 0, state_->stream);
  carried_.reset();
  if (!carried.empty()) carried_ = own_part(carried);
}

}  // namespace fdtdk::fdtd
