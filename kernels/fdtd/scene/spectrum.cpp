#include "fdtd/scene/spectrum.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <unsupported/Eigen/FFT>
#include <vector>

#include "fdtd/grid/lattice.hpp"

namespace fdtdk::fdtd {
namespace {

constexpr std::int64_t longest_silence = std::int64_t{1} << 32;

/// The search for a waveform's start takes every step at first, and then ever longer strides.
std::int64_t stride_in_silence(std::int64_t step) {
  return step < 1 << 20 ? 1 : step >> 15;
}

struct Samples {
  std::vector<double> values, imaginary_parts;
  double power = 0, slope_power = 0;  ///< Sums of squares, of the waveform and of its derivative.
  double fast_frequency = 0;          ///< Of a tone too fast even for that derivative.
  double turning = 0;                 ///< The power times the rate at which the phase grows.
  bool is_noise = false;
  bool is_cut_short = true;
};

/// The median, over a quarter of a step, of the relative change within `nudge`.
double change_within(double nudge, const Waveform& waveform, double time, double time_step) {
  std::array<double, 64> changes = {};
  for (std::size_t i = 0; i < changes.size(); ++i) {
    const double at = time + time_step * static_cast<double>(i) / 259;
    const std::complex<double> value = waveform(at);
    const double change = std::abs(waveform(at + nudge) - value) / std::abs(value);
    changes[i] = std::isfinite(change) ? change : 0;
  }
  std::sort(changes.begin(), changes.end());
  return changes[changes.size() / 2];
}

/// Noise and a tone in the wrong unit look alike from step to step. Between neighbouring doubles,
/// a tone's change is in proportion to the time, and that of noise is not.
void inspect_closely(const Waveform& waveform, double time, double time_step, double widest,
                     Samples& samples) {
  const auto change = [&](double nudge) { return change_within(nudge, waveform, time, time_step); };
  const double latest = time + time_step / 4;
  double nudge = std::nextafter(latest, HUGE_VAL) - latest;
  const double least = change(nudge);
  samples.is_noise = least > 1e-6 && change(8 * nudge) < 3 * least;
  if (samples.is_noise) return;
  while (nudge < widest && change(nudge) < 0.05) nudge *= 2;
  if (nudge < widest) samples.fast_frequency = change(nudge) / (two_pi * nudge);
}

/// One a step, from the first that is not 0. A waveform that fails is left for its step to report.
Samples sample(const Waveform& waveform, double time_step) {
  Samples samples;
  const double nudge = time_step / 4096;
  const std::size_t most_samples = std::isfinite(waveform.end()) ? 1 << 16 : 1 << 13;
  try {
    for (std::int64_t step = 0; step < longest_silence && samples.values.size() < most_samples;
         step += samples.values.empty() ? stride_in_silence(step) : 1) {
      // Off the whole and half steps, where a held waveform jumps.
      const double time = (static_cast<double>(step) + 0.499) * time_step;
      samples.is_cut_short = time <= waveform.end();
      if (!samples.is_cut_short) break;
      const std::complex<double> value = waveform(time);
      if (value == 0.0 && samples.values.empty()) continue;
      if (samples.values.empty()) inspect_closely(waveform, time, time_step, nudge, samples);
      const std::complex<double> slope = (waveform(time + nudge) - value) / nudge;
      const double slope_power = std::norm(slope);
      if (!std::isfinite(slope_power)) break;
      samples.values.push_back(value.real());
      samples.imaginary_parts.push_back(value.imag());
      samples.power += std::norm(value);
      // Neither noise nor a jump has a derivative.
      samples.is_noise = samples.is_noise || waveform(time) != value;
      if (!samples.is_noise && slope_power * nudge * nudge < 0.25 * std::norm(value)) {
        samples.slope_power += slope_power;
        samples.turning += std::imag(std::conj(value) * slope);
      }
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch): the samples so far will do
  }
  return samples;
}

/// By frequency, from 0 to half the rate of the samples.
std::vector<double> amplitudes_of(std::vector<double> values, bool is_cut_short) {
  // Hann's window. In a long waveform, neither this cut nor the way it starts counts for much.
  const double angle = two_pi / 2 / static_cast<double>(values.size() + 1);
  for (std::size_t i = 0; is_cut_short && i < values.size(); ++i)
    values[i] *= std::pow(std::sin(angle * static_cast<double>(i + 1)), 2);
  std::size_t size = 1024;
  while (size < 2 * values.size()) size *= 2;
  values.resize(size);
  std::vector<std::complex<double>> transform;
  Eigen::FFT<double>().fwd(transform, values);
  std::vector<double> amplitudes(size / 2 + 1);
  for (std::size_t i = 0; i < amplitudes.size(); ++i)
    amplitudes[i] = std::sqrt(std::norm(transform[i]));
  return amplitudes;
}

/// The number of bins up to the last that has 1e-6 of the peak.
double count_occupied(const std::vector<double>& amplitudes) {
  const double level = 1e-6 * *std::max_element(amplitudes.begin(), amplitudes.end());
  const auto last = std::find_if(amplitudes.rbegin(), amplitudes.rend(),
                                 [&](double amplitude) { return amplitude > level; });
  return static_cast<double>(amplitudes.rend() - last);
}

}  // namespace

std::optional<Spectrum> spectrum_of(const Waveform& waveform, double time_step) {
  const Samples samples = sample(waveform, time_step);
  if (!(samples.power > 0)) return {};
  // The samples would alias a frequency beyond their own, and the derivative does not.
  const double rms =
      std::max(std::sqrt(samples.slope_power / samples.power) / two_pi, samples.fast_frequency);
  if (rms * time_step > 0.5) return Spectrum{rms, {rms, rms}, {rms, rms}, {rms, rms}};

  const std::vector<double> amplitudes = amplitudes_of(samples.values, samples.is_cut_short);
  const double peak = *std::max_element(amplitudes.begin(), amplitudes.end());
  if (!(peak > 0 && std::isfinite(peak))) return {};
  const double bin = 0.5 / time_step / static_cast<double>(amplitudes.size() - 1);
  const auto band_above = [&](double level) {
    const auto reaches = [&](double amplitude) { return amplitude >= level * peak; };
    const auto first = std::find_if(amplitudes.begin(), amplitudes.end(), reaches);
    const auto last = std::find_if(amplitudes.rbegin(), amplitudes.rend(), reaches).base() - 1;
    return Band{bin * static_cast<double>(first - amplitudes.begin()),
                bin * static_cast<double>(last - amplitudes.begin())};
  };
  double moment = 0;
  double total = 0;
  for (std::size_t i = 0; i < amplitudes.size(); ++i) {
    const double weight = std::max(amplitudes[i] / peak - 0.5, 0.0);
    moment += weight * static_cast<double>(i);
    total += weight;
  }
  Spectrum spectrum = {bin * moment / total, band_above(0.5), band_above(0.1), band_above(1e-3)};
  // A short pulse's spectrum rises from 0 to far above the tails' level within the first bin.
  if (spectrum.tails.low == bin)
    spectrum.tails.low *= (1e-3 * peak - amplitudes[0]) / (amplitudes[1] - amplitudes[0]);
  spectrum.is_conjugate = samples.turning > 0.5 * two_pi * rms * samples.power;
  if (!samples.is_cut_short) {
    spectrum.limit = bin * std::max(count_occupied(amplitudes),
                                    count_occupied(amplitudes_of(samples.imaginary_parts, false)));
  }
  return spectrum;
}

}  // namespace fdtdk::fdtd
