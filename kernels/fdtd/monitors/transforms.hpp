#pragma once

#include <complex>
#include <optional>
#include <vector>

#include "fdtd/monitors/decimation.hpp"
#include "fdtd/monitors/sample_buffer.hpp"

namespace fdtdk::fdtd {

/// The running Fourier transforms of one component in a box.
class RunningTransform {
 public:
  /// Without `every` it stands for the sum over all steps, and may decimate. With `towards` an
  /// axis, H is moved back along it to the nodes.
  RunningTransform(State& state, Component component, const Box& nodes,
                   std::vector<double> frequencies, std::optional<std::int64_t> every,
                   std::optional<int> towards = {});

  /// Before a sweep, and after it.
  std::int64_t longest_sweep(std::int64_t steps_done) const {
    return buffer_.longest_sweep(steps_done);
  }
  void add_patches(std::vector<Patch>& patches, std::int64_t steps_done, int depth);
  void note_sweep(std::int64_t steps_done, int depth);

  void clear();
  /// Before the first step.
  void decimate_for(const FieldContent& fields);
  /// A change of the scene gives the fields other frequencies than those of the sources.
  void stop_decimating();

  /// After a checkpoint, whose sources may have gone on otherwise than these do.
  void stop_unless_suited_to(const FieldContent& fields);

  /// By frequency and cell.
  std::vector<std::complex<float>> values();
  /// The same, into the memory of the host or the device.
  void copy_values(View<std::complex<float>> into);

  // With `samples`, these are what a checkpoint holds.
  const Decimation& decimation() const { return decimation_; }
  /// The values, but without what is carried, and the correction of a decimated sum's end.
  std::vector<std::complex<float>> sums();
  /// The bulk of a long run's values. It is empty in a short one.
  std::vector<std::complex<float>> carried();
  /// The last samples, which that correction takes. There are none unless it decimates.
  std::vector<Section> history();
  std::size_t history_size() const { return std::size_t{Decimation::history} * (towards_ ? 2 : 1); }
  /// The caller then fills the history.
  void restore(const std::vector<std::complex<float>>& sums,
               const std::vector<std::complex<float>>& carried, const Decimation& decimation);

  Component component() const { return buffer_.component(); }
  const Box& nodes() const { return nodes_; }
  const std::vector<double>& frequencies() const { return frequencies_; }
  /// What the caller asked for.
  std::int64_t every() const { return every_.value_or(1); }

  /// Those that the sums stand for, so all steps if it decimates.
  std::int64_t samples = 0;

 private:
  Decimation choose(const FieldContent& fields) const;
  void use(const Decimation& decimation);
  void add_waiting_samples();
  void carry();
  void correct_end(std::complex<float>* sums);
  /// The last `count`, with the weights that the table holds.
  void add_samples(std::size_t count, std::complex<float>* sums);
  std::vector<std::complex<float>> gather(std::vector<std::complex<float>> own);
  std::vector<std::complex<float>> own_part(const std::vector<std::complex<float>>& all) const;
  long long pitch() const;

  State* state_;
  Box nodes_, own_;
  std::vector<double> frequencies_;
  std::optional<std::int64_t> every_;
  std::optional<int> towards_;
  Decimation decimation_;
  SampleBuffer buffer_;
  Buffer<double> device_frequencies_;
  Buffer<Phasor> weights_;
  Buffer<std::complex<float>> sums_;
  /// On the host, so that a run that has begun needs no more of the device's memory.
  std::optional<std::vector<std::complex<float>>> carried_;
};

}  // namespace fdtdk::fdtd
