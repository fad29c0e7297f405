#include "fdtd/energy_watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace fdtdk::fdtd {
namespace {

// E and H are half a step apart, so the energy of a stable run swings about its true value. These
// ratios of energies leave room for that.
constexpr double most_above_peak = 4;
constexpr double most_above_trough = 100;
constexpr double most_above_sources = 64;
// In twice the time, a steady tone gives at most 4 times the energy, or 16 while two of them beat.
constexpr double most_in_twice_the_time = 50;

}  // namespace

void DecayWatch::note(std::int64_t step, double energy, bool sources_have_ended) {
  const auto now = static_cast<double>(step);
  energy_steps += energy * (now - last_step);
  last_step = now;
  if (!sources_have_ended || energy < 0.9 * level) level = energy, level_step = now;
}

// Each step leaves up to a squared rounding error of its energy in static fields, which no PML
// takes away.
bool DecayWatch::is_at_noise_floor(double energy, double peak, Precision precision) const {
  const double rounding = precision == Precision::fp16 ? 0x1p-11 : 0x1p-24;
  return last_step - level_step >= std::max(256.0, last_step / 8) &&
         energy <= std::min(rounding * rounding * energy_steps, 1e-3 * peak);
}

std::optional<std::string> GrowthWatch::check(std::int64_t step, double energy,
                                              double total_strength, const Excitation& excitation,
                                              double leeway) {
  const Sample now = {static_cast<double>(step),
                      std::max(history.empty() ? 0 : last_driven.peak, energy), total_strength};
  if (history.empty()) {
    history = {last_driven = now};
    trough = energy;
    return {};
  }
  const Sample first = history.front();
  const double most_given = std::pow(
      std::sqrt(first.peak) + excitation.energy_norm() * (total_strength - first.excitation), 2);
  if (energy > leeway * most_above_sources * most_given)
    return fmt::format("{:.3g} times the most energy that the sources can give",
                       energy / most_given);

  if (total_strength > last_driven.excitation * (1 + 1e-9)) {
    const double age = now.step - first.step;
    const auto halfway = std::find_if(history.begin(), history.end(), [&](const Sample& sample) {
      return sample.step - first.step >= age / 2;
    });
    if (halfway - history.begin() > 2 && halfway != history.end() &&
        energy > leeway * most_in_twice_the_time * halfway->peak && now.step >= unsteady_until_) {
      if (excitation.is_steady(static_cast<std::int64_t>(first.step + age / 4), step)) {
        return fmt::format("{:.3g} times the energy that the same steady sources gave by step {}",
                           energy / halfway->peak, halfway->step);
      }
      unsteady_until_ = now.step + age / 4;
    }
    if (age >= 1.1 * (history.back().step - first.step)) history.push_back(now);
    last_driven = now;
    trough = energy;
    return {};
  }
  // A pulse may come and go between two checks, which then see only noise.
  if (energy > 1e-8 * most_given) {
    if (energy > leeway * most_above_peak * last_driven.peak) {
      return fmt::format("{:.3g} times the energy that the sources gave before they ended",
                         energy / last_driven.peak);
    }
    if (energy > leeway * most_above_trough * trough && energy > 1e-3 * last_driven.peak)
      return fmt::format("{:.3g} times the energy that they had decayed to", energy / trough);
  }
  trough = std::min(trough, energy);
  return {};
}

}  // namespace fdtdk::fdtd
