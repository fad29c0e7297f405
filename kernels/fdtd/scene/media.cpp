#include "fdtd/scene/media.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "fdtd/grid/ghost_images.hpp"
#include "fdtd/scene/validate.hpp"

namespace fdtdk::fdtd {
namespace {

std::vector<Pole> resonances_of(const std::vector<Material>& materials) {
  std::vector<Pole> resonances;
  for (const Material& material : materials) {
    for (const Pole& pole : material.poles) {
      const auto is_known = [&](const Pole& other) { return is_same_resonance(pole, other); };
      if (std::none_of(resonances.begin(), resonances.end(), is_known))
        resonances.push_back({1, pole.frequency, pole.damping});
    }
  }
  return resonances;
}

bool is_same_box(const Box& a, const Box& b) {
  return contains(a, b) && contains(b, a);
}

/// Held nodes along an axis, and the first of the cells whose values they take.
struct Stretch {
  std::int64_t begin, end, cell;
};

/// The nodes from `first_free` on that stand for some cells: their own, the ghosts, and a magnetic
/// wall, which repeats the last cell.
std::vector<Stretch> stretches_of(const Line& line, std::int64_t begin, std::int64_t end,
                                  std::int64_t first_free) {
  std::vector<Stretch> stretches;
  const auto add = [&](std::int64_t from, std::int64_t to, std::int64_t shift) {
    const std::int64_t first = std::max(std::max(from, first_free) + shift, line.first);
    const std::int64_t last = std::min(to + shift, line.end);
    if (first < last) stretches.push_back({first, last, first - shift});
  };
  const std::int64_t periods = line.wraps ? line.stored() / line.cells + 1 : 0;
  for (std::int64_t period = -periods; period <= periods; ++period)
    add(begin, end, period * line.cells);
  if (end == line.cells && line.nodes() > line.cells && line.end > end)
    stretches.push_back({end, end + 1, end - 1});
  return stretches;
}

/// Visits each box of held nodes that stands for a part of a region, and its first cell.
template <class Visit>
void for_each_copy(const Lattice& lattice, const Box& region, const Box& free, const Visit& visit) {
  const auto along = [&](int axis) {
    return stretches_of(lattice.lines[axis], region.begin[axis], region.end[axis],
                        free.begin[axis]);
  };
  for (const Stretch& x : along(0)) {
    for (const Stretch& y : along(1)) {
      for (const Stretch& z : along(2)) {
        visit(Box{{x.begin, y.begin, z.begin}, {x.end, y.end, z.end}},
              Index{x.cell, y.cell, z.cell});
      }
    }
  }
}

Drawing::Property weight_of(const Pole& resonance) {
  return [resonance](const Material& material) {
    double weight = 0;
    for (const Pole& pole : material.poles)
      weight += is_same_resonance(pole, resonance) ? pole.weight : 0;
    return weight;
  };
}

}  // namespace

Media::Media(State& state) : poles(state), state_(state) {
  Buffer<float> vacuum(state.device, 1);
  vacuum.upload(std::vector<float>{static_cast<float>(state.time_step())}, 0, state.stream);
  for (int axis = 0; axis < 3; ++axis) {
    const Component component = electric_along(axis);
    const Section all =
        state.coefficients(component, hull_of_images(state.lattice, free_nodes(component)));
    state.engine.run(Copy{extent_of(all.box), {vacuum.data(), Storage::single, {}}, all.values, 1});
  }
  synchronize(state.device, state.stream);
}

/// The coefficients on a conductor's wall stay 0.
Box Media::free_nodes(Component component) const {
  Box nodes = state_.lattice.nodes();
  for (int axis = 0; axis < 3; ++axis) {
    if (!is_half(component, axis) && state_.lattice.lines[axis].starts_in_conductor())
      nodes.begin[axis] = 1;
  }
  return nodes;
}

Filler Media::filler_of(View<const float> values) const {
  return [values, cells = state_.lattice.grid.all()](const Box& piece) {
    return values_at(piece, values.data(), cells);
  };
}

void Media::fill_permittivity(Component component, const Box& changed, const Filler& fill) {
  const Box nodes = free_nodes(component);
  const double time_step = state_.time_step();
  const auto coefficients = [&](const Box& piece) {
    std::vector<float> values = fill(piece);
    float* first = values.data();
#pragma omp parallel for if (values.size() > 1 << 16)
    for (std::size_t i = 0; i < values.size(); ++i)
      first[i] = static_cast<float>(time_step / first[i]);
    return values;
  };
  state_.transfer.write_in_parallel(
      state_.coefficients(component, hull_of_images(state_.lattice, intersection(nodes, changed))),
      repeated(state_.lattice, nodes, coefficients));
}

void Media::fill_conductivity(Component component, const Box& changed, const Filler& fill) {
  const Lattice& lattice = state_.lattice;
  state_.allocate_conductivities();
  const Filler fill_held = repeated(lattice, lattice.nodes(), scaled(fill, lattice.unit / 2));
  state_.transfer.write_in_parallel(
      state_.half_conductivities(component, hull_of_images(lattice, changed)),
      [&](const Box& piece) {
        std::vector<float> values = fill_held(piece);
        const Box lossy = support_of(values.data(), piece);
        if (is_empty(lossy)) return values;
#pragma omp critical
        for (const Index& corner :
             {lossy.begin, {lossy.end.x - 1, lossy.end.y - 1, lossy.end.z - 1}})
          state_.note_conductor(corner);
        return values;
      });
}

/// Writes all that the drawing gives and no array has replaced.
void Media::paint(const Box& changed, const WorkingBand& band) {
  const Drawing& drawing = drawing_.value();
  const auto filler = [&](const Drawing::Property& property, Component component) {
    return [&, property, component](const Box& piece) {
      return drawing.dispersive_part(property, component, piece, band);
    };
  };
  for (Oscillators& pole : poles.all) {
    if (pole.largest_amount == 0)
      poles.set_weights(pole, changed, filler(weight_of(pole.pole), pole.component));
  }
  for (int axis = 0; axis < 3; ++axis) {
    const Component component = electric_along(axis);
    if (origins_[axis].permittivity_is_drawn) {
      fill_permittivity(component, changed, [&](const Box& piece) {
        return drawing.permittivity(component, piece, band);
      });
    }
    const auto own = [axis](const Material& material) { return material.conductivity[axis]; };
    if (origins_[axis].conductivity_is_drawn && state_.conducts())
      fill_conductivity(component, changed, filler(own, component));
  }
  band_ = band;
}

void Media::paint_around_insets(const Box& changed, const WorkingBand& band) {
  std::vector<std::pair<Section, Buffer<float>>> kept;
  for (int axis = 0; axis < 3; ++axis) {
    const Component component = electric_along(axis);
    for (const Inset& inset : origins_[axis].insets) {
      for_each_copy(
          state_.lattice, inset.region, free_nodes(component), [&](const Box& nodes, const Index&) {
            const Extent extent = extent_of(nodes);
            auto& [section, copy] = kept.emplace_back(state_.coefficients(component, nodes),
                                                      Buffer<float>(state_.device, extent.count()));
            state_.engine.run(Copy{extent, section.values, packed(copy.data(), extent), 1});
          });
    }
  }
  paint(changed, band);
  for (auto& [section, copy] : kept) {
    const Extent extent = extent_of(section.box);
    state_.engine.run(Copy{extent, packed(copy.data(), extent), section.values, 1});
  }
  synchronize(state_.device, state_.stream);
}

void Media::draw(const std::vector<Object>& objects, const Material& background,
                 const WorkingBand& band) {
  Drawing drawing(state_.lattice, objects, background);
  // What can run out of memory comes first.
  std::vector<Oscillators> drawn;
  for (const Pole& pole : resonances_of(drawing.materials())) {
    const Box nodes = drawing.reach(weight_of(pole));
    for (int axis = 0; axis < 3; ++axis)
      drawn.push_back(poles.allocate(electric_along(axis), pole, nodes));
  }
  const auto any_loss = [](const Material& m) {
    return m.conductivity.x + m.conductivity.y + m.conductivity.z;
  };
  if (!is_empty(drawing.reach(any_loss))) state_.allocate_conductivities();

  poles.restore_coefficients();
  synchronize(state_.device, state_.stream);
  poles.all = std::move(drawn);
  for (int axis = 0; axis < 3; ++axis) {
    origins_[axis] = {true, true, HUGE_VAL, 1};
    for (const Material& material : drawing.materials())
      origins_[axis].least = std::min(origins_[axis].least, material.permittivity[axis]);
  }
  dispersive_interfaces_ = drawing.dispersive_interfaces();
  drawing_ = std::move(drawing);
  paint(state_.lattice.nodes(), band);
}

bool Media::follow(const WorkingBand& band) {
  if (!depends_on_band() || band_ == band) return false;
  poles.restore_coefficients();
  paint_around_insets(dispersive_interfaces_, band);
  return true;
}

bool Media::follow(Curves rule) {
  if (!drawing_ || !band_ || !drawing_->has_profiles() || drawing_->curves == rule) return false;
  drawing_->curves = rule;
  poles.restore_coefficients();
  paint_around_insets(state_.lattice.nodes(), *band_);
  return true;
}

void Media::follow_time_step(double factor) {
  poles.restore_coefficients();
  poles.scale_weights(factor * factor);
  for (int axis = 0; axis < 3; ++axis)
    state_.multiply(state_.coefficients(electric_along(axis), state_.lattice.held()), factor);
}

void Media::set_permittivity(const MaterialArray& values) {
  const Component component = values.component;
  poles.restore_coefficients();
  values.for_each_piece([&](const Section& piece) {
    for_each_copy(state_.lattice, piece.box, free_nodes(component),
                  [&](const Box& nodes, const Index& cell) {
                    state_.engine.run(Reciprocal{extent_of(nodes), piece.part(Box::at(cell)).values,
                                                 state_.coefficients(component, nodes).values,
                                                 state_.time_step()});
                  });
  });
  Origin& origin = origins_[axis_of(component)];
  if (contains(values.region, state_.lattice.grid.all())) {
    origin = {false, origin.conductivity_is_drawn, values.range().least, values.range().largest};
    return;
  }
  std::vector<Inset>& insets = origin.insets;
  const auto is_covered = [&](const Inset& inset) { return contains(values.region, inset.region); };
  insets.erase(std::remove_if(insets.begin(), insets.end(), is_covered), insets.end());
  insets.push_back({values.region, values.range()});
}

void Media::set_conductivity(MaterialArray& values) {
  if (values.range().largest > 0 || state_.conducts())
    fill_conductivity(values.component, state_.lattice.nodes(), filler_of(values.on_host()));
  origins_[axis_of(values.component)].conductivity_is_drawn = false;
}

void Media::set_pole(const Pole& pole, MaterialArray& values) {
  const Component component = values.component;
  std::optional<Oscillators> added;
  if (values.range().largest > 0) {
    Box nodes = support_of(values.on_host().data(), values.region);
    for (int axis = 0; axis < 3; ++axis) {
      const Line& line = state_.lattice.lines[axis];
      if (nodes.end[axis] == line.cells) nodes.end[axis] = line.nodes();
    }
    added = poles.allocate(component, pole, nodes);
    added->largest_amount = values.range().largest;
    poles.set_weights(*added, nodes, filler_of(values.on_host()));
  }
  poles.restore_coefficients();
  synchronize(state_.device, state_.stream);
  const auto is_replaced = [&](const Oscillators& other) {
    return other.component == component && is_same_resonance(other.pole, pole);
  };
  poles.all.erase(std::remove_if(poles.all.begin(), poles.all.end(), is_replaced), poles.all.end());
  if (added) poles.all.push_back(std::move(*added));
}

std::vector<float> Media::permittivity(Component component, const Box& nodes) {
  std::vector<float> coefficients = state_.transfer.gather(state_.coefficients(component, nodes));
  poles.bare_coefficients(component, nodes, coefficients);
  return state_.as_permittivity(std::move(coefficients));
}

void Media::copy_permittivity(Component component, const Box& nodes, View<float> into) {
  if (state_.lattice.is_divided() || !is_at_hand(state_, into.data()))
    return copy<float>(state_.device, permittivity(component, nodes), into, state_.stream);
  const Section all = {nodes, packed(into.data(), extent_of(nodes))};
  const auto convert = [&](const Section& coefficients) {
    state_.engine.run(Reciprocal{extent_of(coefficients.box), coefficients.values,
                                 all.part(coefficients.box).values, state_.time_step()});
  };
  convert(state_.coefficients(component, nodes));
  for (Oscillators& pole : poles.all) {
    const Box shared = intersection(nodes, pole.nodes);
    if (poles.is_stabilised() && pole.component == component && !is_empty(shared))
      convert(state_.arrange(pole.bare_coefficients.data(), pole.held).part(shared));
  }
  synchronize(state_.device, state_.stream);
}

std::vector<std::complex<double>> Media::permittivity_at(Component component, const Box& nodes,
                                                         double frequency) {
  const std::vector<float> above_poles = permittivity(component, nodes);
  std::vector<std::complex<double>> values(above_poles.begin(), above_poles.end());
  if (state_.conducts()) {
    const std::vector<float> halves =
        state_.transfer.gather(state_.half_conductivities(component, nodes));
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i].imag(2.0 * halves[i] / (state_.lattice.unit * two_pi * frequency));
  }
  poles.add_susceptibility(component, nodes, frequency, values);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (above_poles[i] == 0) values[i] = 0;
  }
  return values;
}

double Media::least_permittivity(const MaterialArray* replacement) const {
  double least = HUGE_VAL;
  for (int axis = 0; axis < 3; ++axis) {
    const auto stays = [&](const Box& region) {
      return replacement == nullptr || replacement->component != electric_along(axis) ||
             !contains(replacement->region, region);
    };
    if (stays(state_.lattice.grid.all())) least = std::min(least, origins_[axis].least);
    for (const Inset& inset : origins_[axis].insets) {
      if (stays(inset.region)) least = std::min<double>(least, inset.range.least);
    }
  }
  return least;
}

std::vector<Occurrence> Media::occurrences() const {
  const double narrowest = state_.lattice.unit;
  std::vector<Occurrence> found;
  bool shows_drawing = false;
  for (int axis = 0; axis < 3; ++axis) {
    shows_drawing |= origins_[axis].permittivity_is_drawn;
    const std::string name = fmt::format("the permittivities of {}", name_of(electric_along(axis)));
    found.push_back({name, origins_[axis].largest, narrowest});
    for (const Inset& inset : origins_[axis].insets)
      found.push_back({name, inset.range.largest, narrowest});
  }
  for (const Oscillators& array : poles.all) {
    // Poles of one region are one material. Alone, a metal's Lorentz pole is a dense dielectric.
    Material material(origins_[axis_of(array.component)].least);
    for (const Oscillators& other : poles.all) {
      if (other.component != array.component || !is_same_box(other.nodes, array.nodes)) continue;
      material.poles.emplace_back(other.pole).weight *= other.largest_amount;
    }
    found.push_back({fmt::format("a pole of {}", name_of(array.component)), material, narrowest});
  }
  if (!drawing_ || !shows_drawing) return found;
  const std::vector<double> cells = drawing_->narrowest_cells();
  for (std::size_t i = 0; i < cells.size(); ++i) {
    found.push_back({i == 0 ? "the background" : fmt::format("object {}", i - 1),
                     drawing_->materials()[i], cells[i]});
  }
  return found;
}

Box Media::nodes_in_version_1(const Oscillators& pole) const {
  return drawing_ && pole.largest_amount == 0 ? drawing_->reach_in_version_1(weight_of(pole.pole))
                                              : pole.nodes;
}

}  // namespace fdtdk::fdtd
