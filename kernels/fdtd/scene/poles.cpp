#include "fdtd/scene/poles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fdtd/grid/ghost_images.hpp"
#include "fdtd/scene/optics.hpp"

namespace fdtdk::fdtd {
namespace {

/// P'' + damping P' + stiffness P = gain weight E, with the step as the unit of time.
struct OscillatorLaw {
  OscillatorLaw(const Pole& pole, double time_step, bool is_stabilised)
      : stiffness(std::pow(two_pi * time_step * pole.frequency, 2)),
        damping(two_pi * time_step * pole.damping) {
    if (!is_stabilised) return;
    // Floats cannot tell a stiffer oscillator from an unstable one. This one has the same strength
    // and loss, and still resonates five times above the rate of the steps.
    constexpr double stiffest = 1000;
    if (stiffness > stiffest) gain = stiffest / stiffness, damping *= gain, stiffness = stiffest;
    // This matches the susceptibility and its first two derivatives at frequency 0.
    const double ratio = 2 / (1 + stiffness / 2 + std::hypot(1, damping));
    stiffness *= ratio;
    share = 1 - stiffness / 4;
    damping *= ratio / share;
    gain *= ratio * share;
  }

  PolePatch constants() const {
    const double inertia = 1 + damping / 2;
    PolePatch patch = {};
    patch.friction = static_cast<float>(damping / inertia);
    patch.drive = static_cast<float>(gain / inertia);
    patch.spring = static_cast<float>(stiffness / inertia);
    return patch;
  }

  /// What a weight of 1 takes from the permittivity at the highest frequency. It is from the
  /// rounded constants and rounded up, so that adding it back is always enough.
  double nyquist_deficit() const {
    const PolePatch patch = constants();
    return (1 + 1e-6) * patch.drive / (4 - 2.0 * patch.friction - patch.spring);
  }

  double stiffness, damping;
  double gain = 1;
  double share = 1;  ///< Of the static polarisation. The rest is in E's coefficients.
};

double weight_unit(const Lattice& lattice) {
  return std::pow(two_pi * lattice.time_step, 2);
}

}  // namespace

Section Poles::weights_of(Oscillators& pole, const Box& nodes) const {
  return state_.arrange(pole.weights.data(), pole.held).part(nodes);
}

PolePatch Poles::constants_of(const Oscillators& pole) const {
  return OscillatorLaw(pole.pole, state_.lattice.time_step, is_stabilised_).constants();
}

Arrays Poles::arrays_of(Oscillators& pole) const {
  return {state_.arrange(pole.now.data(), pole.held), 2, state_.room_for(pole.held)};
}

Oscillators Poles::allocate(Component component, const Pole& pole, const Box& nodes) const {
  const Box held = hull_of_images(state_.lattice, nodes);
  const auto arrays = [&](int count) {
    return Buffer<float>(state_.device, count * state_.room_for(held));
  };
  return {component, pole, nodes, held, arrays(1), arrays(2), arrays(state_.has_tiles() ? 2 : 0),
          arrays(0)};
}

void Poles::set_weights(Oscillators& pole, const Box& changed, const Filler& fill) {
  const Lattice& lattice = state_.lattice;
  const Filler weigh = scaled(fill, pole.pole.weight * weight_unit(lattice));
  const auto note_largest = [&](const Box& piece) {
    std::vector<float> weights = weigh(piece);
    float largest = 0;
    const float* first = weights.data();
#ifndef __clang__  // which cannot vectorise a maximum of floats, and warns of that
#pragma omp simd reduction(max : largest)
#endif
    for (std::size_t i = 0; i < weights.size(); ++i) largest = std::max(largest, first[i]);
#pragma omp critical
    pole.largest_weight = std::max<double>(pole.largest_weight, largest);
    return weights;
  };
  state_.transfer.write_in_parallel(
      weights_of(pole, intersection(pole.held, hull_of_images(lattice, changed))),
      repeated(lattice, pole.nodes, note_largest));
}

void Poles::scale_weights(double factor) {
  for (Oscillators& pole : all) {
    state_.multiply(weights_of(pole, pole.held), factor);
    pole.largest_weight *= factor;
  }
}

void Poles::stop_weightless() {
  const std::vector<NamedSection> sections = changing_sections();
  for (std::size_t i = 0; i < sections.size(); ++i) {
    const Section& states = sections[i].section;
    state_.transfer.write(states.part(state_.lattice.own(states.box)), [&](const Box& piece) {
      const std::vector<float> weights = state_.transfer.read(weights_of(all[i / 2], piece));
      std::vector<float> values = state_.transfer.read(states.part(piece));
      for (std::size_t k = 0; k < values.size(); ++k) values[k] = weights[k] > 0 ? values[k] : 0;
      return values;
    });
  }
}

void Poles::clear() {
  for (Oscillators& pole : all) {
    state_.fill_with_zeros(pole.now.view());
    state_.fill_with_zeros(pole.next.view());
  }
}

bool Poles::is_explicitly_stable(Component component, const Box& piece) {
  const Lattice& lattice = state_.lattice;
  std::vector<float> left;
  bool is_stable = true;
  for (Oscillators& pole : all) {
    const Box shared = intersection(piece, pole.nodes);
    if (pole.component != component || is_empty(shared)) continue;
    if (left.empty())
      left = state_.as_permittivity(state_.transfer.read(state_.coefficients(component, piece)));
    const std::vector<float> weights = state_.transfer.read(weights_of(pole, shared));
    const double gap = 4 - OscillatorLaw(pole.pole, lattice.time_step, false).stiffness;
    const double least = lattice.least_permittivity();
    const float* weight = weights.data();
    for_each_cell(shared, [&](const Index& node) {
      float& value = left[number_in(piece, node)];
      value -= static_cast<float>(*weight / gap);
      is_stable &= *weight++ == 0 || value >= least || lattice.is_in_conductor(component, node);
    });
  }
  return is_stable;
}

bool Poles::is_explicitly_stable(double least_permittivity) {
  const Lattice& lattice = state_.lattice;
  bool is_stable = true;
  for (int axis = 0; axis < 3 && is_stable; ++axis) {
    double left = least_permittivity;
    Box reach = {};
    for (const Oscillators& pole : all) {
      if (pole.component != electric_along(axis)) continue;
      const double gap = 4 - OscillatorLaw(pole.pole, lattice.time_step, false).stiffness;
      is_stable = is_stable && gap > 0;
      left -= pole.largest_weight / gap;
      reach = hull(reach, pole.nodes);
    }
    // Reading each cell is slow, and seldom needed.
    if (left > 1.001 * lattice.least_permittivity()) continue;
    for_each_piece(lattice.own(reach), [&](const Box& piece) {
      is_stable = is_stable && is_explicitly_stable(electric_along(axis), piece);
    });
  }
  return state_.team.least(is_stable ? 1 : 0) > 0;
}

void Poles::stabilise() {
  for (Oscillators& pole : all) {
    if (pole.bare_coefficients.size() == 0)
      pole.bare_coefficients = Buffer<float>(state_.device, pole.weights.size());
    state_.engine.run(Copy{extent_of(pole.held),
                           state_.coefficients(pole.component, pole.held).values,
                           state_.arrange(pole.bare_coefficients.data(), pole.held).values, 1});
  }
  is_stabilised_ = true;
  for (Oscillators& pole : all) {
    const double added =
        OscillatorLaw(pole.pole, state_.lattice.time_step, true).nyquist_deficit() /
        state_.time_step();
    state_.engine.run(AddPermittivity{extent_of(pole.held),
                                      state_.coefficients(pole.component, pole.held).values,
                                      weights_of(pole, pole.held).values, added});
  }
}

void Poles::choose_update(double least_permittivity) {
  restore_coefficients();
  if (!is_explicitly_stable(least_permittivity)) stabilise();
  convert_states();
}

void Poles::restore_coefficients() {
  if (!std::exchange(is_stabilised_, false)) return;
  for (Oscillators& pole : all) {
    state_.engine.run(Copy{extent_of(pole.held),
                           state_.arrange(pole.bare_coefficients.data(), pole.held).values,
                           state_.coefficients(pole.component, pole.held).values, 1});
  }
}

void Poles::convert_states() {
  for (Oscillators& pole : all) {
    const double share = OscillatorLaw(pole.pole, state_.lattice.time_step, is_stabilised_).share;
    if (share == pole.share) continue;
    const Extent row = {{1, 1, static_cast<long long>(pole.now.size())}};
    const Strided states = packed(pole.now.data(), row);
    state_.engine.run(Copy{row, states, states, static_cast<float>(share / pole.share)});
    pole.share = share;
  }
}

void Poles::bare_coefficients(Component component, const Box& nodes, std::vector<float>& values) {
  for (Oscillators& pole : all) {
    const Box shared = intersection(nodes, pole.nodes);
    if (!is_stabilised_ || pole.component != component || is_empty(shared)) continue;
    const Section bare = state_.arrange(pole.bare_coefficients.data(), pole.held).part(shared);
    copy_shared_cells(state_.transfer.gather(bare).data(), shared, values.data(), nodes);
  }
}

void Poles::add_susceptibility(Component component, const Box& nodes, double frequency,
                               std::vector<std::complex<double>>& values) {
  for (Oscillators& pole : all) {
    const Box shared = intersection(nodes, pole.nodes);
    if (pole.component != component || is_empty(shared)) continue;
    const std::complex<double> unit =
        susceptibility(pole.pole, frequency) / weight_unit(state_.lattice);
    const std::vector<float> weights = state_.transfer.gather(weights_of(pole, shared));
    const float* weight = weights.data();
    for_each_cell(shared, [&](const Index& node) {
      values[number_in(nodes, node)] += unit * double{*weight++};
    });
  }
}

PoleEnergy Poles::energy(const Box& nodes, const std::function<bool(const Pole&)>& counts) {
  PoleEnergy own;
  if (all.empty()) return own;
  for (Oscillators& pole : all) {
    const Box shared = state_.lattice.own(intersection(nodes, pole.nodes));
    if (is_empty(shared) || (counts && !counts(pole.pole))) continue;
    const OscillatorLaw law(pole.pole, state_.lattice.time_step, is_stabilised_);
    Arrays states = arrays_of(pole);
    states.first = states.first.part(shared);
    const auto [of_oscillators, of_field] =
        state_.reduce_pole_energy(pole.component, weights_of(pole, shared), states, law.stiffness);
    own.of_oscillators += of_oscillators / law.gain;
    if (is_stabilised_) own.in_coefficients += of_field * law.nyquist_deficit();
  }
  return {state_.team.sum(own.of_oscillators), state_.team.sum(own.in_coefficients)};
}

void Poles::add_patches(std::vector<Patch>& patches) {
  for (Oscillators& pole : all) {
    if (is_empty(pole.held)) continue;
    Patch patch = state_.patch(pole.component, state_.arrange(nullptr, pole.held));
    if (!has_array(state_.step().excited, patch.array)) continue;
    patch.kind = Patch::Kind::pole;
    patch.levels = ~0U;
    patch.pole = constants_of(pole);
    patch.pole.weights = state_.first_cell(pole.weights.data(), pole.held);
    patch.pole.in = state_.first_cell(pole.now.data(), pole.held);
    patch.pole.out =
        state_.first_cell((state_.has_tiles() ? pole.next : pole.now).data(), pole.held);
    patch.pole.size = state_.room_for(pole.held);
    patch.pole.rate = static_cast<float>(1 / state_.time_step());
    patches.push_back(patch);
  }
}

void Poles::swap_buffers() {
  if (!state_.has_tiles()) return;
  for (Oscillators& pole : all) std::swap(pole.now, pole.next);
}

std::vector<Arrays> Poles::changing_arrays() {
  std::vector<Arrays> arrays;
  for (Oscillators& pole : all) {
    if (!is_empty(pole.held)) arrays.push_back(arrays_of(pole));
  }
  return arrays;
}

std::vector<NamedSection> Poles::changing_sections() {
  std::vector<NamedSection> sections;
  for (Oscillators& pole : all) {
    const std::string name = fmt::format("pole/{}/", &pole - all.data());
    const Arrays arrays = arrays_of(pole);
    const Section first = arrays.first.part(pole.nodes);
    sections.push_back({name + "polarisation", first});
    sections.push_back({name + "change", {pole.nodes, first.values.moved(arrays.stride)}});
  }
  return sections;
}

}  // namespace fdtdk::fdtd
