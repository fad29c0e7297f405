#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "fdtd/scene/validate.hpp"

namespace fdtdk::fdtd {
namespace {

bool fits_a_float(double value) {
  return value >= 0 && value <= std::numeric_limits<float>::max();
}

/// `fact` says what the value is, and where.
void validate_permittivity_value(double value, const std::string& fact) {
  if (value == 0 || !fits_a_float(value)) {
    std::vector<std::string> fixes;
    if (value < 0) fixes.emplace_back("a metal's negative permittivity comes from Pole::drude");
    refuse(fact + ", and must be finite and positive", fixes);
  }
}

std::string describe(const Grid& grid, Component component, View<const float> values,
                     const float* value, const char* quantity) {
  const Cell cell = extent_of(grid.all()).cell(value - values.begin());
  return fmt::format("the {} of {} is {} at {}", quantity, name_of(component), *value,
                     text_of(Index{cell.i, cell.j, cell.k}));
}

void validate_material(const Material& material, const std::string& owner,
                       LeastPermittivity& least) {
  for (int axis = 0; axis < 3; ++axis) {
    const double permittivity = material.permittivity[axis];
    const std::string fact = fmt::format("the permittivity of {} is {}", owner, permittivity);
    validate_permittivity_value(permittivity, fact);
    if (permittivity < least.value) least = {permittivity, fact};
    if (!fits_a_float(material.conductivity[axis])) {
      refuse(fmt::format("the conductivity of {} is {}, and must be finite and 0 or more", owner,
                         material.conductivity[axis]));
    }
  }
  for (const Pole& pole : material.poles) validate_pole(pole, owner);
}

/// Gives a shape's extent along each axis.
struct Measure {
  Point operator()(const Block& block) const { return block.size; }
  Point operator()(const Sphere& sphere) const {
    return {2 * sphere.radius, 2 * sphere.radius, 2 * sphere.radius};
  }
  Point operator()(const Cylinder& cylinder) const {
    Point size = (*this)(Sphere{{}, cylinder.radius});
    size[validate_axis(cylinder.axis)] = cylinder.height;
    return size;
  }
};

void validate_shape(const Lattice& lattice, const Object& object, const std::string& owner) {
  const Point centre = std::visit([](const auto& shape) { return shape.centre; }, object.shape);
  const Point size = std::visit(Measure(), object.shape);
  if (!is_finite(centre)) refuse(fmt::format("the centre of {} is {}", owner, text_of(centre)));
  for (int axis = 0; axis < 3; ++axis) {
    const Line& line = lattice.lines[axis];
    if (!(size[axis] > 0 || (line.flat && size[axis] == 0))) {
      refuse(fmt::format("{} measures {} along {}, and must measure more than 0", owner, size[axis],
                         axis_names[axis]));
    }
    const double length = line.edge(line.cells);
    const double gap = std::abs(centre[axis] - length / 2) - size[axis] / 2 - length / 2;
    if (!line.flat && !line.wraps && gap > 0) {
      refuse(fmt::format("{}, at {}, lies outside the grid, which runs from 0 to {} along {}",
                         owner, text_of(centre), length, axis_names[axis]),
             {"positions count from the grid's low corner, and Grid::centre() is its middle"});
    }
  }
}

}  // namespace

void validate_array_size(const Grid& grid, Component component, std::size_t size,
                         const char* quantity) {
  require_electric(component, fmt::format("a {}", quantity).c_str());
  const auto cells = static_cast<std::size_t>(extent_of(grid.all()).count());
  if (size != cells) {
    refuse(fmt::format("the {} of {} has {} values, and the grid of {} has {} cells", quantity,
                       name_of(component), size, text_of(grid.cells), cells));
  }
}

LeastPermittivity validate_permittivity(const Grid& grid, Component component,
                                        View<const float> values) {
  const float* worst = std::find_if_not(values.begin(), values.end(), is_positive);
  if (worst == values.end()) worst = std::min_element(values.begin(), values.end());
  LeastPermittivity least = {*worst, describe(grid, component, values, worst, "permittivity")};
  validate_permittivity_value(least.value, least.fact);
  return least;
}

void require_stable_step(const Lattice& lattice, const LeastPermittivity& least) {
  if (least.value >= lattice.least_permittivity()) return;
  refuse(fmt::format("{}, which puts the time step of {} past the Courant limit", least.fact,
                     lattice.time_step),
         {fmt::format("use a time step of {:.4g}",
                      lattice.default_time_step(1) * std::sqrt(least.value)),
          "leave the time step unset, and give the materials before the first step"});
}

void validate_amounts(const Grid& grid, Component component, View<const float> values,
                      const char* quantity) {
  const float* bad = std::find_if_not(values.begin(), values.end(), is_non_negative);
  if (bad != values.end())
    refuse(describe(grid, component, values, bad, quantity) + ", and must be finite and 0 or more");
}

void validate_pole(const Pole& pole, const std::string& owner) {
  if (!is_positive(pole.weight) || !is_non_negative(pole.frequency) ||
      !is_non_negative(pole.damping)) {
    refuse(
        fmt::format("a pole of {} has weight {}, frequency {} and damping {}. The first must be "
                    "positive, and the others 0 or more",
                    owner, pole.weight, pole.frequency, pole.damping));
  }
}

LeastPermittivity validate_drawing(const Lattice& lattice, const std::vector<Object>& objects,
                                   const Material& background) {
  LeastPermittivity least = {HUGE_VAL, {}};
  validate_material(background, "the background", least);
  for (const Object& object : objects) {
    const std::string owner = fmt::format("object {}", &object - objects.data());
    validate_shape(lattice, object, owner);
    validate_material(object.material, owner, least);
  }
  return least;
}

}  // namespace fdtdk::fdtd
