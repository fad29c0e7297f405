#pragma once

#include <fdtdk/fdtd/materials.hpp>
#include <vector>

#include "fdtd/state.hpp"

namespace fdtdk::fdtd {

/// What the grid is filled with. All arguments must be valid, and arrays on the host.
class Media {
 public:
  /// Fills the grid with vacuum.
  explicit Media(State& state);

  void draw(const std::vector<Object>& objects, const Material& background);
  void set_permittivity(Component component, View<const float> values);
  void set_conductivity(Component component, View<const float> values);
  void set_pole(Component component, const Pole& pole, View<const float> values);

  /// It is 0 on the wall of a conductor.
  std::vector<float> permittivity(Component component, const Box& nodes) const;
  /// Poles lower the permittivity that the highest frequency sees. Throws if that is too much.
  void check_stability();

  /// Before a sweep, and after it.
  void add_patches(std::vector<Patch>& patches);
  void swap_buffers();
  std::vector<Arrays> changing_arrays();
  std::vector<NamedSection> changing_sections();

 private:
  /// The oscillators of one pole and component, in the box outside which it has no weight.
  struct Oscillators {
    Component component;
    Pole pole;
    Box nodes;
    Box held;               ///< What the arrays cover.
    Buffer<float> weights;  ///< Times (2 pi dt)^2.
    /// The polarisations and their changes. Only tiles have the second.
    Buffer<float> now, next;
  };

  Box free_nodes(Component component) const;
  Filler filler_of(View<const float> values) const;
  void fill_permittivity(Component component, const Filler& fill);
  void fill_conductivity(Component component, const Filler& fill);
  Oscillators make_oscillators(Component component, const Pole& pole, const Box& nodes,
                               const Filler& fill);
  Arrays arrays_of(Oscillators& pole) const;
  std::vector<float> as_permittivity(std::vector<float> coefficients) const;
  void check_stability_in(Component component, const Box& piece);

  State& state_;
  std::vector<Oscillators> poles_;
};

}  // namespace fdtdk::fdtd
