#include "fdtd/scene/media.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "fdtd/grid/ghost_images.hpp"
#include "fdtd/scene/drawing.hpp"
#include "fdtd/scene/validate.hpp"

namespace fdtdk::fdtd {
namespace {

bool is_same_resonance(const Pole& a, const Pole& b) {
  return a.frequency == b.frequency && a.damping == b.damping;
}

Filler scaled(const Filler& fill, double factor) {
  return [&fill, factor](const Box& piece) {
    std::vector<float> values = fill(piece);
    for (float& value : values) value = static_cast<float>(value * factor);
    return values;
  };
}

std::vector<Pole> resonances_of(const std::vector<const Material*>& materials) {
  std::vector<Pole> resonances;
  for (const Material* material : materials) {
    for (const Pole& pole : material->poles) {
      const auto is_known = [&](const Pole& other) { return is_same_resonance(pole, other); };
      if (std::none_of(resonances.begin(), resonances.end(), is_known))
        resonances.push_back({1, pole.frequency, pole.damping});
    }
  }
  return resonances;
}

double weight_in(const Material& material, const Pole& resonance) {
  double weight = 0;
  for (const Pole& pole : material.poles)
    weight += is_same_resonance(pole, resonance) ? pole.weight : 0;
  return weight;
}

}  // namespace

Media::Media(State& state) : state_(state) {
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

void Media::fill_permittivity(Component component, const Filler& fill) {
  const Box nodes = free_nodes(component);
  const double time_step = state_.time_step();
  const auto coefficients = [&](const Box& piece) {
    std::vector<float> values = fill(piece);
    for (float& value : values) value = static_cast<float>(time_step / value);
    return values;
  };
  state_.transfer.write(state_.coefficients(component, hull_of_images(state_.lattice, nodes)),
                        repeated(state_.lattice, nodes, coefficients));
}

void Media::fill_conductivity(Component component, const Filler& fill) {
  const Lattice& lattice = state_.lattice;
  state_.allocate_conductivities();
  const Filler fill_held = repeated(lattice, lattice.nodes(), scaled(fill, lattice.unit / 2));
  state_.transfer.write(
      state_.half_conductivities(component, hull_of_images(lattice, lattice.nodes())),
      [&](const Box& piece) {
        std::vector<float> values = fill_held(piece);
        const float* value = values.data();
        for_each_cell(piece, [&](const Index& node) {
          if (*value++ > 0) state_.note_conductor(node);
        });
        return values;
      });
}

Media::Oscillators Media::make_oscillators(Component component, const Pole& pole, const Box& nodes,
                                           const Filler& fill) {
  const Box held = hull_of_images(state_.lattice, nodes);
  const auto allocate = [&](int arrays) {
    return Buffer<float>(state_.device, arrays * extent_of(held).count());
  };
  Oscillators result = {
      component, pole, nodes, held, allocate(1), allocate(2), allocate(state_.has_tiles() ? 2 : 0)};
  const double factor = pole.weight * std::pow(two_pi * state_.lattice.time_step, 2);
  state_.transfer.write(state_.arrange(result.weights.data(), held),
                        repeated(state_.lattice, nodes, scaled(fill, factor)));
  return result;
}

void Media::draw(const std::vector<Object>& objects, const Material& background) {
  const Drawing drawing(state_.lattice, objects, background);
  // What can run out of memory comes first.
  std::vector<Oscillators> poles;
  for (const Pole& pole : resonances_of(drawing.materials())) {
    const auto weight = [&](const Material& material) { return weight_in(material, pole); };
    const Box nodes = drawing.reach(weight);
    for (int axis = 0; axis < 3 && !is_empty(nodes); ++axis) {
      const auto fill = [&](const Box& piece) {
        return drawing.mean(weight, electric_along(axis), piece);
      };
      poles.push_back(make_oscillators(electric_along(axis), pole, nodes, fill));
    }
  }
  const auto any_loss = [](const Material& m) {
    return m.conductivity.x + m.conductivity.y + m.conductivity.z;
  };
  if (!is_empty(drawing.reach(any_loss))) state_.allocate_conductivities();

  synchronize(state_.device, state_.stream);
  poles_ = std::move(poles);
  for (int axis = 0; axis < 3; ++axis) {
    const Component component = electric_along(axis);
    fill_permittivity(component,
                      [&](const Box& piece) { return drawing.permittivity(component, piece); });
    const auto own = [axis](const Material& material) { return material.conductivity[axis]; };
    if (state_.conducts())
      fill_conductivity(component,
                        [&](const Box& piece) { return drawing.mean(own, component, piece); });
  }
}

void Media::set_permittivity(Component component, View<const float> values) {
  fill_permittivity(component, filler_of(values));
}

void Media::set_conductivity(Component component, View<const float> values) {
  const bool conducts =
      std::any_of(values.begin(), values.end(), [](float value) { return value > 0; });
  if (conducts || state_.conducts()) fill_conductivity(component, filler_of(values));
}

void Media::set_pole(Component component, const Pole& pole, View<const float> values) {
  const Lattice& lattice = state_.lattice;
  Box nodes = {lattice.grid.cells, {}};
  const float* value = values.data();
  for_each_cell(lattice.grid.all(), [&](const Index& cell) {
    for (int axis = 0; axis < 3 && *value > 0; ++axis) {
      const Line& line = lattice.lines[axis];
      nodes.begin[axis] = std::min(nodes.begin[axis], cell[axis]);
      nodes.end[axis] =
          std::max(nodes.end[axis], cell[axis] + 1 == line.cells ? line.nodes() : cell[axis] + 1);
    }
    ++value;
  });
  const auto earlier = static_cast<std::ptrdiff_t>(poles_.size());
  if (!is_empty(nodes))
    poles_.push_back(make_oscillators(component, pole, nodes, filler_of(values)));
  const auto replaced =
      std::find_if(poles_.begin(), poles_.begin() + earlier, [&](const Oscillators& other) {
        return other.component == component && is_same_resonance(other.pole, pole);
      });
  synchronize(state_.device, state_.stream);
  if (replaced != poles_.begin() + earlier) poles_.erase(replaced);
}

std::vector<float> Media::as_permittivity(std::vector<float> coefficients) const {
  for (float& value : coefficients)
    value = value > 0 ? static_cast<float>(state_.time_step() / value) : 0;
  return coefficients;
}

std::vector<float> Media::permittivity(Component component, const Box& nodes) const {
  return as_permittivity(state_.transfer.gather(state_.coefficients(component, nodes)));
}

void Media::check_stability_in(Component component, const Box& piece) {
  const Lattice& lattice = state_.lattice;
  std::vector<float> left;
  for (Oscillators& pole : poles_) {
    const Box shared = intersection(piece, pole.nodes);
    if (pole.component != component || is_empty(shared)) continue;
    if (left.empty())
      left = as_permittivity(state_.transfer.read(state_.coefficients(component, piece)));
    const std::vector<float> weights =
        state_.transfer.read(state_.arrange(pole.weights.data(), pole.held).part(shared));
    const double gap = 4 - std::pow(two_pi * pole.pole.frequency * lattice.time_step, 2);
    const float* weight = weights.data();
    for_each_cell(shared, [&](const Index& node) {
      float& value = left[number_in(piece, node)];
      value -= static_cast<float>(*weight / gap);
      if (*weight++ == 0 || value >= lattice.least_permittivity() ||
          lattice.is_in_conductor(component, node))
        return;
      refuse(fmt::format("the poles of {} at {} are too strong for the time step of {}, which they "
                         "put past the Courant limit",
                         name_of(component), text_of(node), lattice.time_step),
             {"use a smaller time step, or finer cells", "raise the permittivity above the poles"});
    });
  }
}

void Media::check_stability() {
  for (int axis = 0; axis < 3; ++axis) {
    for_each_piece(state_.lattice.own(state_.lattice.nodes()),
                   [&](const Box& piece) { check_stability_in(electric_along(axis), piece); });
  }
}

void Media::add_patches(std::vector<Patch>& patches) {
  const double angle = two_pi * state_.lattice.time_step;
  for (Oscillators& pole : poles_) {
    if (is_empty(pole.held)) continue;
    const double drive = 1 / (1 + angle * pole.pole.damping / 2);
    Patch patch = state_.patch(pole.component, state_.arrange(nullptr, pole.held));
    patch.kind = Patch::Kind::pole;
    patch.levels = ~0U;
    patch.pole = {pole.weights.data(),
                  pole.now.data(),
                  (state_.has_tiles() ? pole.next : pole.now).data(),
                  extent_of(pole.held).count(),
                  static_cast<float>(angle * pole.pole.damping * drive),
                  static_cast<float>(drive),
                  static_cast<float>(std::pow(angle * pole.pole.frequency, 2) * drive),
                  static_cast<float>(1 / state_.time_step())};
    patches.push_back(patch);
  }
}

void Media::swap_buffers() {
  if (!state_.has_tiles()) return;
  for (Oscillators& pole : poles_) std::swap(pole.now, pole.next);
}

Arrays Media::arrays_of(Oscillators& pole) const {
  return {state_.arrange(pole.now.data(), pole.held), 2, extent_of(pole.held).count()};
}

std::vector<Arrays> Media::changing_arrays() {
  std::vector<Arrays> all;
  for (Oscillators& pole : poles_) {
    if (!is_empty(pole.held)) all.push_back(arrays_of(pole));
  }
  return all;
}

std::vector<NamedSection> Media::changing_sections() {
  std::vector<NamedSection> sections;
  for (Oscillators& pole : poles_) {
    const std::string name = fmt::format("pole/{}/", &pole - poles_.data());
    const Arrays arrays = arrays_of(pole);
    const Section first = arrays.first.part(pole.nodes);
    sections.push_back({name + "polarisation", first});
    sections.push_back({name + "change", {pole.nodes, first.values.moved(arrays.stride)}});
  }
  return sections;
}

}  // namespace fdtdk::fdtd
