#pragma once

#include <cmath>
#include <cstdlib>
#include <fdtdk/device.hpp>
#include <vector>

namespace fdtdk::test {

inline constexpr double pi = 3.141592653589793;

/// A GPU runs the large versions of the validation problems, and the CPU only on request.
inline bool runs_in_full(const Device& device) {
  return device.is_gpu() || std::getenv("FDTDK_TEST_FULL") != nullptr;
}

inline double decibels(double amplitude_ratio) {
  return 20 * std::log10(amplitude_ratio);
}

inline std::vector<double> evenly(double first, double last, int count) {
  std::vector<double> values(count);
  for (int i = 0; i < count; ++i) values[i] = first + (last - first) * i / (count - 1);
  return values;
}

struct Resonance {
  double frequency, quality;
};

/// A damped sinusoid obeys s[n+1] = a s[n] + b s[n-1], which this fits by least squares from sample
/// `first` on. Differences drop any static field.
inline Resonance fit_resonance(const std::vector<float>& samples, std::size_t first,
                               double interval) {
  const auto change = [&](std::size_t i) { return double{samples[i + 1]} - samples[i]; };
  double now_now = 0, now_last = 0, last_last = 0, next_now = 0, next_last = 0;
  for (std::size_t i = first + 1; i + 2 < samples.size(); ++i) {
    now_now += change(i) * change(i);
    now_last += change(i) * change(i - 1);
    last_last += change(i - 1) * change(i - 1);
    next_now += change(i + 1) * change(i);
    next_last += change(i + 1) * change(i - 1);
  }
  const double determinant = now_now * last_last - now_last * now_last;
  const double a = (next_now * last_last - next_last * now_last) / determinant;
  const double b = (next_last * now_now - next_now * now_last) / determinant;
  const double angle = std::acos(a / (2 * std::sqrt(-b)));
  return {angle / (2 * pi * interval), -angle / std::log(-b)};
}

}  // namespace fdtdk::test
