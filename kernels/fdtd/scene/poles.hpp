#pragma once

// The oscillators of Lorentz and Drude poles.
//
// Their explicit update is the more accurate, but lowers the Courant limit. Where it would be
// unstable, all poles take a stabilised one: a part of each responds at once, through E's
// coefficients, and the rest is an explicit oscillator with other constants. Together they equal
// the pole to second order in the time step, and vanish at the highest frequency of the grid.

#include <complex>
#include <fdtdk/fdtd/materials.hpp>
#include <functional>
#include <vector>

#include "fdtd/state.hpp"

namespace fdtdk::fdtd {

inline bool is_same_resonance(const Pole& a, const Pole& b) {
  return a.frequency == b.frequency && a.damping == b.damping;
}

/// The oscillators of one pole and component, in the box outside which it has no weight.
struct Oscillators {
  Component component;
  Pole pole;
  Box nodes;
  Box held;               ///< What the arrays cover.
  Buffer<float> weights;  ///< Times (2 pi dt)^2.
  /// The polarisations and their changes. Only tiles have the second.
  Buffer<float> now, next;
  Buffer<float> bare_coefficients;  ///< E's, from before the stabilised update changed them.
  /// The share of the pole's polarisation that `now` holds.
  double share = 1;
  /// The largest value of the caller's array. It is 0 for a pole that was drawn.
  double largest_amount = 0;
  double largest_weight = 0;  ///< None that this process holds is above it.
};

struct PoleEnergy {
  double of_oscillators = 0;
  double in_coefficients = 0;  ///< What the stabilised update adds to the energy of E.
};

class Poles {
 public:
  explicit Poles(State& state) : state_(state) {}

  /// In the order of their records in a checkpoint.
  std::vector<Oscillators> all;

  /// They are at rest, and have no weights yet.
  Oscillators allocate(Component component, const Pole& pole, const Box& nodes) const;
  /// `fill` gives what multiplies the pole's weight, within `changed`.
  void set_weights(Oscillators& pole, const Box& changed, const Filler& fill);
  void scale_weights(double factor);
  /// Stops the oscillators that have no weight, which would otherwise ring on as sources.
  void stop_weightless();
  /// Stops all.
  void clear();

  /// Before a run, once the materials have changed. No cell's permittivity is below the one given.
  void choose_update(double least_permittivity);
  /// Before the materials change, it takes the stabilised update out of the coefficients.
  void restore_coefficients();
  /// Makes the polarisations those that the chosen update expects.
  void convert_states();

  /// In an array over `nodes`, undoes what the stabilised update has done to E's coefficients.
  void bare_coefficients(Component component, const Box& nodes, std::vector<float>& values);
  void add_susceptibility(Component component, const Box& nodes, double frequency,
                          std::vector<std::complex<double>>& values);
  Section weights_of(Oscillators& pole, const Box& nodes) const;
  /// Of its update, without the arrays.
  PolePatch constants_of(const Oscillators& pole) const;
  bool is_stabilised() const { return is_stabilised_; }
  /// In true units, and of all processes. With `counts`, it is of the poles that this accepts.
  PoleEnergy energy(const Box& nodes, const std::function<bool(const Pole&)>& counts = {});

  /// Before a sweep, and after it.
  void add_patches(std::vector<Patch>& patches);
  void swap_buffers();
  std::vector<Arrays> changing_arrays();
  /// Two for each pole.
  std::vector<NamedSection> changing_sections();

 private:
  Arrays arrays_of(Oscillators& pole) const;
  bool is_explicitly_stable(Component component, const Box& piece);
  bool is_explicitly_stable(double least_permittivity);
  void stabilise();

  State& state_;
  bool is_stabilised_ = false;
};

}  // namespace fdtdk::fdtd
