#include "fdtd/drawing/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace fdtdk::fdtd {
namespace {

/// In voxels. A gap this thin comes from rounding, and has no surface.
constexpr double thinnest_layer = 1e-7;
/// A voxel is split off centre, where no face lies by design. One on the cut would go unseen.
constexpr double split_at = 0.49713847;

/// Gauss's rule of three points, from 0 to 1.
constexpr double gauss_offset = 0.3872983346207417;
constexpr double gauss_middle = 4.0 / 9;
constexpr double gauss_side = 5.0 / 18;

/// Visits the middle and the length of each piece between the stops. A flat axis is one piece.
template <class Visit>
void for_each_interval(std::vector<double>& stops, const Visit& visit) {
  std::sort(stops.begin(), stops.end());
  const double whole = stops.back() - stops.front();
  if (whole == 0) return visit(stops[0], 1);
  for (std::size_t i = 1; i < stops.size(); ++i) {
    const double width = stops[i] - stops[i - 1];
    if (width > 1e-12 * whole) visit(stops[i] - width / 2, width);
  }
}

/// Whether all the places where the two profiles may cross are known.
bool meet_plainly(const Solid& a, const Solid& b) {
  if (a.is_prism() || b.is_prism()) return a.is_prism() && b.is_prism() && a.plane == b.plane;
  return a.is_round == b.is_round && length(a.from_centre(b.centre)) == 0;
}

}  // namespace

void VoxelGeometry::measure(const Stack& stack, const Voxel& voxel) {
  voxel_ = voxel;
  shares_.clear();
  facets_.clear();
  add_part(stack.within(voxel), voxel);
}

void VoxelGeometry::add_share(std::size_t material, double part) {
  if (part == 0) return;
  const auto known = std::find_if(shares_.begin(), shares_.end(),
                                  [&](const Share& share) { return share.material == material; });
  if (known == shares_.end()) return shares_.push_back({material, part});
  known->part += part;
}

/// A part is split where Gauss's rule would be too coarse, or the rays too many. Else it gives -1.
int VoxelGeometry::axis_to_split(const Stack& stack, const Voxel& part) const {
  constexpr std::size_t most_vertices = 12;
  const Solid* first = nullptr;
  bool is_tangled = false;
  double least_radius = unbounded;
  std::size_t vertices = 0;
  std::array<bool, 3> has_profile = {};
  for (const Solid& solid : stack.solids) {
    if (!solid.has_profile()) continue;
    if (first == nullptr) first = &solid;
    is_tangled = is_tangled || !meet_plainly(*first, solid);
    if (!solid.is_prism()) least_radius = std::min(least_radius, solid.radius);
    for (const Vertex& vertex : solid.outline) {
      if (part.is_cut_at(solid.plane[0], vertex[0]) && part.is_cut_at(solid.plane[1], vertex[1]))
        ++vertices;
    }
    for (int axis = 0; axis < 3; ++axis) has_profile[axis] |= solid.has_profile_along(axis);
  }
  int widest = -1;
  for (int axis = 0; axis < 3; ++axis) {
    const double width = part.width(axis);
    const double whole = voxel_.width(axis);
    const bool is_coarse = width > least_radius / 4 || (is_tangled && width > whole / 7);
    if (has_profile[axis] && (is_coarse || vertices > most_vertices) && width > whole / 1000 &&
        (widest < 0 || width > part.width(widest)))
      widest = axis;
  }
  return widest;
}

void VoxelGeometry::add_part(const Stack& stack, const Voxel& part) {
  if (const int axis = axis_to_split(stack, part); axis >= 0) {
    Voxel lower = part;
    Voxel upper = part;
    lower.high[axis] = upper.low[axis] = part.low[axis] + split_at * part.width(axis);
    add_part(stack.within(lower), lower);
    add_part(stack.within(upper), upper);
    return;
  }
  const double volume = part.volume() / voxel_.volume();
  if (stack.solids.empty()) return add_share(stack.beneath, volume);

  stack_ = &stack;
  part_ = part;
  for (int axis = 0; axis < 3; ++axis) find_faces(axis);
  kinks_ = faces_;
  for (int axis = 0; axis < 3; ++axis) add_corners(plane_across(axis));
  // Each axis gives the volumes. Rays that graze a curve give them worst, and count least.
  blend_.assign(stack.solids.size() + 1, 0);
  for (int axis = 0; axis < 3; ++axis) {
    if (!stack.varies_along(axis, part)) continue;
    cast_along(axis);
    const double squared = std::pow(steepness_ * part.width(axis) / part.volume(), 2);
    const double weight = 1e-30 + squared * squared;
    for (std::size_t i = 0; i < blend_.size(); ++i) blend_[i] += weight * volumes_[i];
  }
  const double sum = std::accumulate(blend_.begin(), blend_.end(), 0.0);
  if (sum == 0) return add_share(stack.beneath, volume);
  for (std::size_t i = 0; i < blend_.size(); ++i) {
    add_share(i < stack.solids.size() ? stack.solids[i].material : stack.beneath,
              blend_[i] / sum * volume);
  }
}

void VoxelGeometry::find_faces(int axis) {
  std::vector<double>& faces = faces_[axis];
  faces = {part_.low[axis], part_.high[axis]};
  const auto add = [&](double position) {
    if (part_.is_cut_at(axis, position)) faces.push_back(position);
  };
  for (const Solid& solid : stack_->solids) {
    if (solid.is_round[axis]) add(solid.centre[axis]);
    if (solid.has_profile_along(axis)) continue;
    add(solid.low[axis]);
    add(solid.high[axis]);
  }
  std::sort(faces.begin(), faces.end());
  faces.erase(std::unique(faces.begin(), faces.end()), faces.end());
}

/// The vertices of the outlines in a plane, and the places where their edges cross.
void VoxelGeometry::add_corners(const std::array<int, 2>& plane) {
  const auto add = [&](const Vertex& corner) {
    for (const int i : {0, 1}) {
      if (part_.is_cut_at(plane[i], corner[i])) kinks_[plane[i]].push_back(corner[i]);
    }
  };
  edges_.clear();
  for (const Solid& solid : stack_->solids) {
    if (solid.plane != plane) continue;
    for_each_edge(solid.outline, [&](const Edge& edge) {
      add(edge.to);
      for (const Edge& other : edges_) {
        if (const std::optional<Vertex> corner = crossing_of(edge, other)) add(*corner);
      }
      edges_.push_back(edge);
    });
  }
}

/// Adds where the profiles cross a line along `axis`.
void VoxelGeometry::add_crossings(const Point& point, int axis, std::vector<double>& stops) const {
  for (const Solid& solid : stack_->solids) {
    if (!solid.has_profile_along(axis)) continue;
    solid.for_each_crossing(point, axis, [&](double position, int /*step*/, const Point& /*n*/) {
      if (part_.is_cut_at(axis, position)) stops.push_back(position);
    });
  }
}

bool VoxelGeometry::has_profile_along(int axis) const {
  return part_.width(axis) > 0 &&
         std::any_of(stack_->solids.begin(), stack_->solids.end(),
                     [&](const Solid& solid) { return solid.has_profile_along(axis); });
}

/// The rays lie in slices across the next axis.
void VoxelGeometry::cast_along(int axis) {
  const int outer = (axis + 1) % 3;
  const int inner = (axis + 2) % 3;
  volumes_.assign(stack_->solids.size() + 1, 0);
  steepness_ = 0;
  slices_ = kinks_[outer];
  Point point;
  for (const double along : faces_[axis]) {
    for (const double across : faces_[inner]) {
      point[axis] = along, point[inner] = across;
      add_crossings(point, outer, slices_);
    }
  }
  const bool is_curved = has_profile_along(outer);
  for_each_interval(slices_, [&](double middle, double width) {
    point[outer] = middle;
    cast_across_slice(point, axis, is_curved ? gauss_middle * width : width);
    for (int side = -1; is_curved && side <= 1; side += 2) {
      point[outer] = middle + side * gauss_offset * width;
      cast_across_slice(point, axis, gauss_side * width);
    }
  });
}

void VoxelGeometry::cast_across_slice(Point point, int axis, double thickness) {
  const int inner = (axis + 2) % 3;
  strips_ = kinks_[inner];
  for (const double along : faces_[axis]) {
    point[axis] = along;
    add_crossings(point, inner, strips_);
  }
  for_each_interval(strips_, [&](double middle, double width) {
    point[inner] = middle;
    const double steepness = trace(point, axis);
    steepness_ += steepness * thickness * width;
    const bool is_curved = steepness > 0 && has_profile_along(inner);
    record(point, axis, thickness * (is_curved ? gauss_middle * width : width));
    for (int side = -1; is_curved && side <= 1; side += 2) {
      point[inner] = middle + side * gauss_offset * width;
      trace(point, axis);
      record(point, axis, thickness * gauss_side * width);
    }
  });
}

/// Finds the ray's crossings within the part, and the winding numbers at its start. Returns the sum
/// of the cosines at which it meets profiles.
double VoxelGeometry::trace(const Point& point, int axis) {
  const std::vector<Solid>& solids = stack_->solids;
  crossings_.clear();
  windings_.assign(solids.size(), 0);
  double steepness = 0;
  for (std::size_t i = 0; i < solids.size(); ++i) {
    const Solid& solid = solids[i];
    const auto is_met = [&](int turn) {
      return solid.spans((axis + turn) % 3, point[(axis + turn) % 3]);
    };
    if (!is_met(1) || !is_met(2)) continue;
    const bool is_profile = solid.has_profile_along(axis);
    const auto add = [&](double position, int step, const Point& normal) {
      if (position <= part_.low[axis]) windings_[i] += step;
      if (!part_.is_cut_at(axis, position)) return;
      const double scale = std::copysign(1 / length(normal), normal[axis]);
      crossings_.push_back(
          {position, i, step, {normal.x * scale, normal.y * scale, normal.z * scale}});
      if (is_profile) steepness += normal[axis] * scale;
    };
    if (is_profile) {
      solid.for_each_crossing(point, axis, add);
    } else if (!solid.has_profile() || solid.profile_holds(point)) {
      Point normal;
      normal[axis] = 1;
      add(solid.low[axis], 1, normal);
      add(solid.high[axis], -1, normal);
    }
  }
  std::sort(crossings_.begin(), crossings_.end(),
            [](const Crossing& a, const Crossing& b) { return a.position < b.position; });
  return steepness;
}

/// Follows the ray that was traced. It stands for the cross-section `section`.
void VoxelGeometry::record(Point point, int axis, double section) {
  const std::vector<Solid>& solids = stack_->solids;
  constexpr std::size_t none = std::numeric_limits<std::size_t>::max();
  std::size_t behind = none;
  double start = part_.low[axis];
  for (std::size_t next = 0; next <= crossings_.size(); ++next) {
    const double end = next < crossings_.size() ? crossings_[next].position : part_.high[axis];
    std::size_t top = 0;
    while (top < solids.size() && windings_[top] == 0) ++top;
    volumes_[top] += section * (end - start);
    if (end - start > thinnest_layer * voxel_.width(axis)) {
      const std::size_t ahead = top < solids.size() ? solids[top].material : stack_->beneath;
      if (behind != none && behind != ahead) {
        // The rays along each axis find the square of that part of the normal, of the whole area.
        const Point& normal = crossings_[next - 1].normal;
        point[axis] = start;
        facets_.push_back({behind, ahead, point, normal, section * normal[axis]});
      }
      behind = ahead;
    }
    if (next < crossings_.size()) windings_[crossings_[next].solid] += crossings_[next].step;
    start = end;
  }
}

/// From the sum T of n n' over the facets, in which opposite faces do not cancel. A facet fades out
/// as it nears the side through which it would leave, so that the result follows the shapes without
/// a jump. The squares of the components are the diagonal of T T, which at the edge of a block
/// gives the direction of the property's first moment.
Point VoxelGeometry::normal(const std::function<double(std::size_t)>& property) const {
  std::array<Point, 3> tensor;
  for (const Facet& facet : facets_) {
    double window = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (voxel_.width(axis) == 0) continue;
      window += facet.normal[axis] * facet.normal[axis] *
                (facet.position[axis] - voxel_.low[axis]) *
                (voxel_.high[axis] - facet.position[axis]) / voxel_.width(axis);
    }
    const double weight =
        window * facet.area * std::abs(property(facet.ahead) - property(facet.behind));
    for (int row = 0; row < 3; ++row) {
      for (int column = 0; column < 3; ++column)
        tensor[row][column] += weight * facet.normal[row] * facet.normal[column];
    }
  }
  Point direction = {length(tensor[0]), length(tensor[1]), length(tensor[2])};
  const double size = length(direction);
  if (size == 0) return {};
  const Point& longest =
      *std::max_element(tensor.begin(), tensor.end(),
                        [](const Point& a, const Point& b) { return dot(a, a) < dot(b, b); });
  for (int axis = 0; axis < 3; ++axis)
    direction[axis] = std::copysign(direction[axis] / size, longest[axis]);
  return direction;
}

}  // namespace fdtdk::fdtd
