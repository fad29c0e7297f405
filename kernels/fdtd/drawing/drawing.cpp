#include "fdtd/drawing/drawing.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "fdtd/drawing/canvas.hpp"
#include "fdtd/drawing/metal_faces.hpp"
#include "fdtd/drawing/placement.hpp"
#include "fdtd/drawing/stencils.hpp"
#include "fdtd/drawing/subpixel.hpp"

namespace fdtdk::fdtd {
namespace {

std::vector<double> numbers_of(const Material& material) {
  const Triple<double>& real = material.permittivity;
  const Triple<double>& loss = material.conductivity;
  std::vector<double> numbers = {real.x, real.y, real.z, loss.x, loss.y, loss.z};
  for (const Pole& pole : material.poles) {
    for (const double number : {pole.weight, pole.frequency, pole.damping})
      numbers.push_back(number);
  }
  return numbers;
}

/// The first node at or after a position, or the number of cells.
std::int64_t node_from(const Line& line, double position) {
  std::int64_t low = 0;
  for (std::int64_t high = line.cells; low < high;) {
    const std::int64_t middle = (low + high) / 2;
    if (line.edge(middle) < position) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

Box nodes_of(const Solid& solid, const Lattice& lattice) {
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    const Line& line = lattice.lines[axis];
    box.begin[axis] = std::max<std::int64_t>(node_from(line, solid.low[axis]) - 1, 0);
    box.end[axis] = std::min(node_from(line, solid.high[axis]) + 1, line.nodes());
  }
  return box;
}

}  // namespace

Drawing::Drawing(const Lattice& lattice, const std::vector<Object>& objects,
                 const Material& background)
    : lattice_(&lattice), materials_{background} {
  std::map<std::vector<double>, std::size_t> first_of = {{numbers_of(background), 0}};
  for (const Object& object : objects) {
    const std::size_t number = materials_.size();
    const std::size_t material =
        first_of.emplace(numbers_of(object.material), number).first->second;
    materials_.push_back(object.material);
    for (Solid& solid : solids_of(object, lattice)) {
      solid.object = number;
      solid.material = material;
      add_images(in_first_period(solid, lattice), lattice, 1, stack_.solids);
      originals_.push_back(std::move(solid));
    }
  }
  std::reverse(stack_.solids.begin(), stack_.solids.end());
}

/// Otherwise the field along it meets no surface, leaves no charge there, and drives no plasmon.
bool Drawing::varies_along(int axis) const {
  const Line& line = lattice_->lines[axis];
  const double size = line.edge(line.cells);
  return !line.flat && std::any_of(originals_.begin(), originals_.end(), [&](const Solid& solid) {
    const bool spans =
        line.wraps ? solid.high[axis] - solid.low[axis] >= size * (1 - 1e-9)
                   : solid.low[axis] <= 1e-9 * size && solid.high[axis] >= size * (1 - 1e-9);
    return solid.has_profile_along(axis) || !spans;
  });
}

/// Whether E along an axis needs more than the plain mean. Along a straight line of a good
/// conductor, that would put wires beside the face, on nodes where the other components have none.
bool Drawing::has_metal_faces(int axis, double skin_depth) const {
  return varies_along(axis) || (!lattice_->lines[axis].flat && lattice_->unit > 2 * skin_depth &&
                                varies_along((axis + 1) % 3) && varies_along((axis + 2) % 3));
}

std::vector<float> Drawing::paint(const Property& property, double Ingredient::* factor,
                                  Component component, const Box& nodes,
                                  const WorkingBand& band) const {
  const int own_axis = axis_of(component);
  std::vector<double> values;
  std::vector<Optics> optics;
  double skin_depth = HUGE_VAL;
  for (const Material& material : materials_) {
    values.push_back(property(material));
    if (optics.emplace_back(material, own_axis, band).is_metal)
      skin_depth = std::min(skin_depth, optics.back().skin_depth);
  }
  const bool may_ring = skin_depth < HUGE_VAL && has_metal_faces(own_axis, skin_depth);
  const Stencils stencils(*lattice_, component, may_ring);
  constexpr std::int64_t nodes_a_task = 1024;
  Canvas canvas(*lattice_, component, nodes);
  std::vector<Box> boxes = has_profiles() ? canvas.surroundings() : std::vector<Box>();
  boxes.push_back(nodes);
  std::vector<Region> tasks;
  for (const Box& box : boxes) {
    stencils.divide(stack_, box, nodes_a_task,
                    [&](Region&& region) { tasks.push_back(std::move(region)); });
  }
  std::vector<Canvas::Spills> all_spills;
#pragma omp parallel
  {
    DielectricAverager dielectrics(optics, own_axis, curves);
    MetalAverager metals(optics, own_axis);
    Canvas::Spills spills;
    const auto paint_alike = [&](Region&& region) {
      const Stencil stencil = stencils.at(region.nodes.begin);
      const Mixture* mixture = may_ring ? &metals.average(region.stack, stencil) : nullptr;
      Spill spill;
      if (mixture == nullptr || mixture->empty())
        mixture = &dielectrics.average(region.stack, stencil.voxel, spill);
      double value = 0;
      for (const Ingredient& part : *mixture) value += part.*factor * values[part.material];
      canvas.paint(region.nodes, value, spill, values[spill.material], spills);
    };
#pragma omp for schedule(dynamic) nowait
    for (std::size_t i = 0; i < tasks.size(); ++i)  // NOLINT(modernize-loop-convert)
      stencils.divide(tasks[i].stack, tasks[i].nodes, 1, paint_alike);
#pragma omp critical
    all_spills.push_back(std::move(spills));
  }
  return std::move(canvas).finish(all_spills);
}

bool Drawing::has_profiles() const {
  return std::any_of(originals_.begin(), originals_.end(),
                     [](const Solid& solid) { return solid.has_profile(); });
}

std::vector<float> Drawing::permittivity(Component component, const Box& nodes,
                                         const WorkingBand& band) const {
  const auto own = [&](const Material& material) {
    return material.permittivity[axis_of(component)];
  };
  return paint(own, &Ingredient::instantaneous, component, nodes, band);
}

std::vector<float> Drawing::dispersive_part(const Property& property, Component component,
                                            const Box& nodes, const WorkingBand& band) const {
  return paint(property, &Ingredient::dispersive, component, nodes, band);
}

Box Drawing::nodes_around(const std::vector<Solid>& solids, const Property& property) const {
  Box box = {};
  for (const Solid& solid : solids) {
    if (property(materials_[solid.material]) != 0) box = hull(box, nodes_of(solid, *lattice_));
  }
  return box;
}

Box Drawing::reach(const Property& property) const {
  return property(materials_[0]) != 0 ? lattice_->nodes() : nodes_around(stack_.solids, property);
}

Box Drawing::reach_in_version_1(const Property& property) const {
  std::vector<Solid> images;
  for (const Solid& solid : originals_) add_images(solid, *lattice_, 0.5, images);
  return property(materials_[0]) != 0 ? lattice_->nodes() : nodes_around(images, property);
}

Box Drawing::dispersive_interfaces() const {
  if (std::none_of(materials_.begin(), materials_.end(), is_dispersive)) return {};
  Box nodes = nodes_around(stack_.solids, [](const Material& /*any*/) { return 1; });
  // A hole's rim spills outwards, and so across the end of a periodic axis.
  for (int axis = 0; axis < 3 && has_profiles() && !is_empty(nodes); ++axis) {
    const Line& line = lattice_->lines[axis];
    --nodes.begin[axis], ++nodes.end[axis];
    if (line.wraps && (nodes.begin[axis] < 0 || nodes.end[axis] > line.cells))
      nodes.begin[axis] = 0, nodes.end[axis] = line.cells;
  }
  return intersection(nodes, lattice_->nodes());
}

std::vector<double> Drawing::narrowest_cells() const {
  std::vector<double> widths(materials_.size(), HUGE_VAL);
  for (const Solid& solid : stack_.solids) {
    const Box nodes = nodes_of(solid, *lattice_);
    double& width = widths[solid.object];
    for (int axis = 0; axis < 3; ++axis) {
      const Line& line = lattice_->lines[axis];
      if (line.flat) continue;
      width = std::min(width, solid.high[axis] - solid.low[axis]);
      for (std::int64_t i = nodes.begin[axis]; i < std::min(nodes.end[axis], line.cells); ++i)
        width = std::min(width, line.width(i));
    }
  }
  std::replace(widths.begin(), widths.end(), HUGE_VAL, lattice_->unit);
  return widths;
}

}  // namespace fdtdk::fdtd
