#pragma once

#include <vector>

#include "fdtd/scene/plane_sources.hpp"

namespace fdtdk::fdtd {

/// The sources, as currents on the device.
class Excitation {
 public:
  explicit Excitation(State& state) : state_(state) {}

  /// Throws if the source would do nothing.
  void add(Source source, const Media& media);
  /// Sources depend on the materials under them.
  void follow(const Media& media);

  bool is_empty() const { return sources_.empty(); }
  /// The time from which all are 0.
  double end() const;
  /// The most that these steps can add to a field value.
  double strength(std::int64_t first_step, std::int64_t steps) const;

  /// Takes the amplitudes of a sweep's level, and returns their strength. It comes before the
  /// sweep, so that a waveform that throws leaves the fields whole.
  double sample(std::int64_t step, int level);
  void add_patches(std::vector<Patch>& patches, std::int64_t step, int depth) const;

 private:
  /// A current's profile over one of its images.
  struct Profile {
    Box held;
    Buffer<float> real, imaginary;
  };

  struct Term {
    std::size_t source;
    Component component;
    std::vector<Profile> profiles;
    Waveform waveform;
    double delay;  ///< From a step's start to the time at which it takes the waveform.
    double gain;   ///< The most that an amplitude of 1 adds to a value.
    std::array<std::complex<double>, steps_per_sweep> amplitudes = {};
  };

  std::vector<Term> make_terms(const Source& source, std::size_t number, const Media& media);
  Buffer<float> upload(const std::vector<float>& profile, const Box& region, const Box& held);
  double gain_of(const Current& current);
  double time_of(const Term& term, std::int64_t step) const;

  State& state_;
  std::vector<Source> sources_;
  std::vector<Term> terms_;
};

}  // namespace fdtdk::fdtd
