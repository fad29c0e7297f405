#include "fdtd/monitors/sample_buffer.hpp"

#include <utility>

namespace fdtdk::fdtd {

SampleBuffer::SampleBuffer(State& state, Component component, const Box& held, Cadence cadence,
                           std::size_t room)
    : state_(&state),
      component_(component),
      held_(held),
      cadence_(cadence),
      room_(room),
      samples_(state.device, room * extent_of(held).count()) {}

bool SampleBuffer::has_room(std::int64_t steps_done, int depth) const {
  return times_.size() +
             (cadence_.samples_in(steps_done + depth) - cadence_.samples_in(steps_done)) <=
         room_;
}

void SampleBuffer::add_patch(std::vector<Patch>& patches, std::int64_t steps_done, int depth) {
  if (is_empty(held_)) return;
  Patch patch = state_->patch(component_, first_sample());
  patch.kind = Patch::Kind::monitor;
  patch.monitor = {{}, static_cast<float>(1 / state_->scale)};
  std::size_t sample = times_.size();
  for (int level = 0; level < depth; ++level) {
    if (!is_due(steps_done, level)) continue;
    patch.levels |= 1U << level;
    patch.monitor.samples[level] = samples_.data() + sample++ * extent_of(held_).count();
  }
  patches.push_back(patch);
}

int SampleBuffer::note_sweep(std::int64_t steps_done, int depth) {
  const std::size_t earlier = times_.size();
  for (int level = 0; level < depth; ++level) {
    if (is_due(steps_done, level))
      times_.push_back(state_->lattice.time_of(component_, steps_done + level + 1));
  }
  return static_cast<int>(times_.size() - earlier);
}

Section SampleBuffer::first_sample() {
  return {held_, packed(samples_.data(), extent_of(held_))};
}

std::vector<float> SampleBuffer::download() const {
  std::vector<float> values(times_.size() * extent_of(held_).count());
  samples_.download(values, 0, state_->stream);
  return values;
}

std::vector<double> SampleBuffer::take_times() {
  return std::exchange(times_, {});
}

}  // namespace fdtdk::fdtd
