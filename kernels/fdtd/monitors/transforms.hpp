#pragma once

#include <fdtdk/fdtd/results.hpp>
#include <vector>

#include "fdtd/monitors/sample_buffer.hpp"

namespace fdtdk::fdtd {

/// The running Fourier transforms of one component in a box.
class RunningTransform {
 public:
  /// With `towards` an axis, H is moved back along it to the nodes.
  RunningTransform(State& state, Component component, const Box& nodes,
                   std::vector<double> frequencies, std::int64_t every,
                   std::optional<int> towards = {});

  /// Before a sweep, and after it.
  void add_patch(std::vector<Patch>& patches, std::int64_t steps_done, int depth);
  void note_sweep(std::int64_t steps_done, int depth);

  /// By frequency and cell.
  std::vector<std::complex<float>> values();
  void set_values(const std::vector<std::complex<float>>& values);

  const Box& nodes() const { return nodes_; }
  const std::vector<double>& frequencies() const { return frequencies_; }
  std::int64_t every() const { return buffer_.every(); }

  std::int64_t samples = 0;

 private:
  void add_waiting_samples();
  /// This process's sums, with a last dimension for the real and the imaginary part.
  Section section();

  State* state_;
  Box nodes_, own_;
  std::vector<double> frequencies_;
  std::optional<int> towards_;
  SampleBuffer buffer_;
  Buffer<float> sums_;
  long long cell_stride_, frequency_stride_;
};

/// E and H on the faces of a region, where they lie together.
class FluxSurface {
 public:
  FluxSurface(State& state, const Plane& plane, const std::vector<double>& frequencies,
              std::int64_t every);
  FluxSurface(State& state, const Box& box, const std::vector<double>& frequencies,
              std::int64_t every);

  Flux result();

  std::vector<RunningTransform> transforms;  ///< E and H in turn.

 private:
  void add_face(State& state, Box face, int normal, double sign,
                const std::vector<double>& frequencies, std::int64_t every);

  std::vector<double> areas_;
};

}  // namespace fdtdk::fdtd
