#pragma once

// The frequencies that a waveform holds, found from its samples, so that any function will do.

#include <cmath>
#include <fdtdk/fdtd/sources.hpp>
#include <optional>

namespace fdtdk::fdtd {

/// From the lowest frequency at which a spectrum reaches some level, to the highest.
struct Band {
  double low = 0, high = 0;
};

struct Spectrum {
  double centre = 0;
  /// Where the amplitude is at least 1/2, 1/10 and 1/1000 of its peak.
  Band main, wide, tails;
  /// Above this, neither part of the waveform has 1e-6 of its peak. It is infinite unless all of
  /// the waveform was sampled.
  double limit = HUGE_VAL;
  bool is_conjugate = false;  ///< Whether it turns as exp(+i omega t).

  /// An impulse, or a pulse of less than a cycle, from which only low frequencies may be wanted.
  bool is_impulsive() const { return wide.low < centre / 4; }
};

/// Nothing, if the waveform is 0 as far as it is sampled.
std::optional<Spectrum> spectrum_of(const Waveform& waveform, double time_step);

}  // namespace fdtdk::fdtd
