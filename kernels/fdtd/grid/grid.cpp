#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "fdtd/scene/validate.hpp"

namespace fdtdk::fdtd {
namespace {

double edge(const Grid& grid, int axis, std::int64_t node) {
  validate_spacing_count(grid, axis);
  const std::vector<double>& spacing = grid.spacing[axis];
  if (is_flat(grid, axis)) return 0;
  if (spacing.size() == 1) return static_cast<double>(node) * spacing[0];
  return std::accumulate(spacing.begin(), spacing.begin() + node, 0.0);
}

std::int64_t nearest_node(const Grid& grid, int axis, double position) {
  if (is_flat(grid, axis)) return 0;
  const double size = edge(grid, axis, grid.cells[axis]);
  if (!(position >= -1e-9 * size && position <= (1 + 1e-9) * size && size > 0)) {
    refuse(fmt::format("{} = {} is outside the grid, which runs from 0 to {}", axis_names[axis],
                       position, size));
  }
  const std::vector<double>& spacing = grid.spacing[axis];
  if (spacing.size() == 1) return std::llround(position / spacing[0]);
  std::int64_t node = 0;
  for (double at = 0; node < grid.cells[axis] && at + spacing[node] / 2 <= position; ++node)
    at += spacing[node];
  return node;
}

/// The grid's high end is the low corner of no cell, unless the axis is periodic.
std::int64_t nearest_cell(const Grid& grid, int axis, double position) {
  const std::int64_t node = nearest_node(grid, axis, position);
  const Boundary::Kind end = grid.faces[axis].high.kind;
  if (node < grid.cells[axis]) return node;
  if (end == Boundary::Kind::pmc && grid.cells[axis] > 1) {
    refuse(fmt::format(
               "{} = {} is on the magnetic wall at the high end, whose fields belong to no cell",
               axis_names[axis], position),
           {"put the plane of symmetry at the low end", "for the last cell, give its index"});
  }
  return end == Boundary::Kind::periodic ? 0 : node - 1;
}

}  // namespace

Grid::Grid(Index cell_counts, Boundary all_faces, double cell_size) : cells(cell_counts) {
  for (int axis = 0; axis < 3; ++axis) {
    faces[axis] = cells[axis] == 1 && all_faces.cells > 0 ? Boundary::periodic() : all_faces;
    spacing[axis] = {cell_size};
  }
}

Point Grid::size() const {
  return {edge(*this, 0, cells.x), edge(*this, 1, cells.y), edge(*this, 2, cells.z)};
}

Point Grid::centre() const {
  const Point whole = size();
  return {whole.x / 2, whole.y / 2, whole.z / 2};
}

Point Grid::position(Component component, Index cell) const {
  validate_component(component);
  validate_box(*this, Box::at(cell), "the cell");
  Point point;
  for (int axis = 0; axis < 3; ++axis) {
    point[axis] = edge(*this, axis, cell[axis]);
    if (is_half(component, axis))
      point[axis] = (point[axis] + edge(*this, axis, cell[axis] + 1)) / 2;
  }
  return point;
}

Index Grid::cell_at(Point position) const {
  Index cell;
  for (int axis = 0; axis < 3; ++axis) cell[axis] = nearest_cell(*this, axis, position[axis]);
  return cell;
}

Box Grid::box(Point low, Point high) const {
  Box result = {cell_at(low), {}};
  for (int axis = 0; axis < 3; ++axis) {
    if (high[axis] < low[axis] && !is_flat(*this, axis)) {
      refuse(fmt::format("a box cannot run from {} down to {} along {}", low[axis], high[axis],
                         axis_names[axis]));
    }
    const std::int64_t count =
        nearest_node(*this, axis, high[axis]) - nearest_node(*this, axis, low[axis]);
    result.end[axis] = result.begin[axis] + std::max<std::int64_t>(count, 1);
  }
  return result;
}

Plane Grid::plane(Axis normal, double position) const {
  const int axis = validate_axis(normal);
  Plane result = {normal, all()};
  result.region.begin[axis] = nearest_cell(*this, axis, position);
  result.region.end[axis] = result.region.begin[axis] + 1;
  return result;
}

}  // namespace fdtdk::fdtd
