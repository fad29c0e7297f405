#pragma once

#include <vector>

#include "fdtd/state.hpp"

namespace fdtdk::fdtd {

/// The steps after which a monitor takes a sample: `first`, and each `every` after it.
struct Cadence {
  std::int64_t every, first;

  std::int64_t samples_in(std::int64_t steps) const {
    return steps < first ? 0 : (steps - first) / every + 1;
  }
  bool is_due_after(std::int64_t steps) const {
    return steps >= first && (steps - first) % every == 0;
  }
  std::int64_t steps_to_next(std::int64_t steps_done) const {
    return first + samples_in(steps_done) * every - steps_done;
  }
};

/// Samples of a box, which sweeps leave on the device. They are in true units and in C order.
class SampleBuffer {
 public:
  static std::size_t most_in_a_sweep(std::int64_t every) {
    return (steps_per_sweep - 1) / every + 1;
  }

  /// The process must hold the box, which may be empty. `room` counts samples.
  SampleBuffer(State& state, Component component, const Box& held, Cadence cadence,
               std::size_t room);

  /// `steps_done` is from before the sweep. The last returns how many samples that took.
  bool has_room(std::int64_t steps_done, int depth) const;
  void add_patch(std::vector<Patch>& patches, std::int64_t steps_done, int depth);
  int note_sweep(std::int64_t steps_done, int depth);

  std::int64_t every() const { return cadence_.every; }
  /// The later samples lie behind the first in memory.
  Section first_sample();
  std::vector<float> download() const;
  /// Makes room for as many more.
  std::vector<double> take_times();

 private:
  bool is_due(std::int64_t steps_done, int level) const {
    return cadence_.is_due_after(steps_done + level + 1);
  }

  State* state_;
  Component component_;
  Box held_;
  Cadence cadence_;
  std::size_t room_;
  Buffer<float> samples_;
  std::vector<double> times_;
};

}  // namespace fdtdk::fdtd
