#pragma once

// Objects to the values that a component of E sees in each cell.

#include <fdtdk/fdtd/materials.hpp>
#include <functional>
#include <vector>

#include "fdtd/drawing/mixture.hpp"
#include "fdtd/drawing/solid.hpp"
#include "fdtd/grid/lattice.hpp"
#include "fdtd/scene/optics.hpp"

namespace fdtdk::fdtd {

class Drawing {
 public:
  Drawing(const Lattice& lattice, const std::vector<Object>& objects, const Material& background);

  Curves curves = Curves::corrected;
  /// Whether any object may have a slanted or curved surface.
  bool has_profiles() const;

  using Property = std::function<double(const Material&)>;

  /// Above the poles. How cut cells are averaged depends on what the materials are in `band`.
  std::vector<float> permittivity(Component component, const Box& nodes,
                                  const WorkingBand& band) const;
  /// A conductivity, or the weight of a pole.
  std::vector<float> dispersive_part(const Property& property, Component component,
                                     const Box& nodes, const WorkingBand& band) const;

  /// The nodes outside which a property is 0.
  Box reach(const Property& property) const;
  /// The same, as checkpoints of version 1 took it for the arrays of a pole.
  Box reach_in_version_1(const Property& property) const;
  /// The nodes whose values depend on the band. It may be empty.
  Box dispersive_interfaces() const;

  /// The background's is first, and then each object's.
  const std::vector<Material>& materials() const { return materials_; }
  /// The narrowest cell in which each of those lies, or the object itself if that is thinner.
  std::vector<double> narrowest_cells() const;

 private:
  std::vector<float> paint(const Property& property, double Ingredient::* factor,
                           Component component, const Box& nodes, const WorkingBand& band) const;
  bool varies_along(int axis) const;
  bool has_metal_faces(int axis, double skin_depth) const;
  Box nodes_around(const std::vector<Solid>& solids, const Property& property) const;

  const Lattice* lattice_;
  std::vector<Material> materials_;
  std::vector<Solid> originals_;  ///< Where the objects were given.
  Stack stack_;                   ///< With their periodic images.
};

}  // namespace fdtdk::fdtd
