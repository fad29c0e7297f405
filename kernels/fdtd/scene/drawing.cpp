#include "fdtd/scene/drawing.hpp"

#include <algorithm>

#include "fdtd/scene/subpixel.hpp"

namespace fdtdk::fdtd {
namespace {

Solid bounded(const Point& centre, const Point& size, double radius, std::array<bool, 3> is_round) {
  Solid solid = {centre, centre, centre, radius, is_round, 0};
  for (int axis = 0; axis < 3; ++axis) {
    const double reach = is_round[axis] ? radius : size[axis] / 2;
    solid.low[axis] -= reach;
    solid.high[axis] += reach;
  }
  return solid;
}

Solid solid_of(const Block& block) {
  return bounded(block.centre, block.size, unbounded, {});
}

Solid solid_of(const Cylinder& cylinder) {
  const double height = cylinder.height;
  return bounded(cylinder.centre, {height, height, height}, cylinder.radius,
                 {cylinder.axis != Axis::x, cylinder.axis != Axis::y, cylinder.axis != Axis::z});
}

Solid solid_of(const Sphere& sphere) {
  return bounded(sphere.centre, {}, sphere.radius, {true, true, true});
}

Solid moved(Solid solid, int axis, double by) {
  for (Point* point : {&solid.low, &solid.high, &solid.centre}) (*point)[axis] += by;
  return solid;
}

/// The solid as the grid sees it: through its middle along a flat axis, and repeated along a
/// periodic one.
std::vector<Solid> images_of(const Solid& solid, const Lattice& lattice) {
  std::vector<Solid> images = {solid};
  for (int axis = 0; axis < 3; ++axis) {
    const Line& line = lattice.lines[axis];
    const double period = line.edge(line.cells);
    const std::size_t count = images.size();
    for (std::size_t i = 0; i < count; ++i) {
      if (line.flat) images[i] = moved(images[i], axis, -solid.centre[axis]);
      if (line.wraps && solid.low[axis] < 0) images.push_back(moved(images[i], axis, period));
      if (line.wraps && solid.high[axis] > period - line.width(-1) / 2)
        images.push_back(moved(images[i], axis, -period));
    }
  }
  return images;
}

void set_span(const Line& line, bool half, std::int64_t node, int axis, Voxel& voxel) {
  const double edge = line.edge(node);
  voxel.low[axis] = line.flat || half ? edge : edge - line.width(node - 1) / 2;
  voxel.high[axis] = line.flat ? edge : edge + line.width(node) / (half ? 1 : 2);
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

}  // namespace

Drawing::Drawing(const Lattice& lattice, const std::vector<Object>& objects,
                 const Material& background)
    : lattice_(lattice), materials_{&background} {
  for (const Object& object : objects) {
    Solid solid = std::visit([](const auto& shape) { return solid_of(shape); }, object.shape);
    solid.material = materials_.size();
    materials_.push_back(&object.material);
    for (const Solid& image : images_of(solid, lattice)) solids_.push_back(image);
  }
  std::reverse(solids_.begin(), solids_.end());
}

std::vector<float> Drawing::paint(const Property& property, bool is_permittivity,
                                  Component component, const Box& nodes) const {
  const int own_axis = axis_of(component);
  std::vector<double> values;
  std::vector<double> permittivities;
  for (const Material* material : materials_) {
    values.push_back(property(*material));
    permittivities.push_back(material->permittivity[own_axis]);
  }
  const Extent extent = extent_of(nodes);
  std::vector<float> result(extent.count());
#pragma omp parallel
  {
    Blender blender(values, permittivities);
    std::vector<const Solid*> in_plane;
    std::vector<const Solid*> in_row;
    Voxel voxel;
    const auto enter = [&](int axis, long long index) {
      set_span(lattice_.lines[axis], is_half(component, axis), nodes.begin[axis] + index, axis,
               voxel);
    };
    long long plane = -1;
#pragma omp for schedule(dynamic, 64)
    for (long long row = 0; row < extent.n[0] * extent.n[1]; ++row) {
      if (plane != row / extent.n[1]) {
        plane = row / extent.n[1];
        enter(0, plane);
        in_plane.clear();
        for (const Solid& solid : solids_) {
          if (overlaps_along(solid, voxel, 0)) in_plane.push_back(&solid);
        }
      }
      enter(1, row % extent.n[1]);
      in_row.clear();
      std::copy_if(in_plane.begin(), in_plane.end(), std::back_inserter(in_row),
                   [&](const Solid* solid) { return overlaps_along(*solid, voxel, 1); });
      for (long long z = 0; z < extent.n[2]; ++z) {
        enter(2, z);
        const Blend blend = blender.blend(in_row, voxel);
        const double across = blend.normal_squared[own_axis];
        result[row * extent.n[2] + z] = static_cast<float>(
            is_permittivity ? 1 / (across * blend.mean_inverse + (1 - across) / blend.mean)
                            : std::max(0.0, across * blend.at_centre + (1 - across) * blend.mean));
      }
    }
  }
  return result;
}

std::vector<float> Drawing::permittivity(Component component, const Box& nodes) const {
  const auto own = [&](const Material& material) {
    return material.permittivity[axis_of(component)];
  };
  return paint(own, true, component, nodes);
}

std::vector<float> Drawing::mean(const Property& property, Component component,
                                 const Box& nodes) const {
  return paint(property, false, component, nodes);
}

Box Drawing::reach(const Property& property) const {
  const Box all = lattice_.nodes();
  if (property(*materials_[0]) != 0) return all;
  Box box = {all.end, {}};
  for (const Solid& solid : solids_) {
    if (property(*materials_[solid.material]) == 0) continue;
    for (int axis = 0; axis < 3; ++axis) {
      const Line& line = lattice_.lines[axis];
      box.begin[axis] = std::min(box.begin[axis],
                                 std::max<std::int64_t>(node_from(line, solid.low[axis]) - 1, 0));
      box.end[axis] =
          std::max(box.end[axis], std::min(node_from(line, solid.high[axis]) + 1, all.end[axis]));
    }
  }
  return box.end.x == 0 ? Box() : box;
}

}  // namespace fdtdk::fdtd
