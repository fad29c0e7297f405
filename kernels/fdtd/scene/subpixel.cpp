// A voxel is divided at every flat face within it, so blocks are exact even where they abut. Where
// a curve cuts it, it is divided further, and each part is covered by its distance from the curve.

#include "fdtd/scene/subpixel.hpp"

#include <algorithm>
#include <cmath>

#include "fdtd/grid/vectors.hpp"

namespace fdtdk::fdtd {
namespace {

constexpr int parts_across_a_curve = 6;

Point centre_of(const Voxel& voxel) {
  return {(voxel.low.x + voxel.high.x) / 2, (voxel.low.y + voxel.high.y) / 2,
          (voxel.low.z + voxel.high.z) / 2};
}

Point from_centre(const Solid& solid, const Point& point) {
  Point offset;
  for (int axis = 0; axis < 3; ++axis)
    offset[axis] = solid.is_round[axis] ? point[axis] - solid.centre[axis] : 0;
  return offset;
}

/// For a voxel that no flat face of the solid cuts.
double coverage(const Solid& solid, const Voxel& voxel) {
  const Point centre = centre_of(voxel);
  const Point offset = from_centre(solid, centre);
  Point spread;
  for (int axis = 0; axis < 3; ++axis) {
    if (centre[axis] < solid.low[axis] || centre[axis] > solid.high[axis]) return 0;
    spread[axis] = offset[axis] * (voxel.high[axis] - voxel.low[axis]);
  }
  const double distance = length(offset);
  if (length(spread) == 0 || solid.radius == unbounded) return distance <= solid.radius ? 1 : 0;
  return std::clamp(0.5 + (solid.radius - distance) * distance / length(spread), 0.0, 1.0);
}

}  // namespace

bool overlaps_along(const Solid& solid, const Voxel& voxel, int axis) {
  if (voxel.low[axis] == voxel.high[axis])
    return solid.low[axis] <= voxel.low[axis] && voxel.low[axis] <= solid.high[axis];
  return solid.low[axis] < voxel.high[axis] && voxel.low[axis] < solid.high[axis];
}

void Blender::find_cuts(const std::vector<const Solid*>& solids, const Voxel& voxel) {
  cuts_.clear();
  beneath_ = 0;
  for (const Solid* solid : solids) {
    Point nearest;
    Point farthest;
    bool overlaps = true;
    bool spans = true;
    for (int axis = 2; axis >= 0 && overlaps; --axis) {
      overlaps = overlaps_along(*solid, voxel, axis);
      spans = spans && solid->low[axis] <= voxel.low[axis] && voxel.high[axis] <= solid->high[axis];
      if (!solid->is_round[axis]) continue;
      const double below = voxel.low[axis] - solid->centre[axis];
      const double above = voxel.high[axis] - solid->centre[axis];
      nearest[axis] = std::max({below, -above, 0.0});
      farthest[axis] = std::max(-below, above);
    }
    if (!overlaps || length(nearest) >= solid->radius) continue;
    const bool by_curve = length(farthest) > solid->radius;
    if (spans && !by_curve) {
      beneath_ = solid->material;
      return;
    }
    cuts_.push_back({solid, by_curve});
  }
}

void Blender::divide(const Voxel& voxel, int axis) {
  const double low = voxel.low[axis];
  const double high = voxel.high[axis];
  std::vector<double>& stops = stops_[axis];
  stops = {low, high};
  bool is_curved = false;
  for (const Cut& cut : cuts_) {
    is_curved = is_curved || (cut.by_curve && cut.solid->is_round[axis] && low < high);
    for (const double face : {cut.solid->low[axis], cut.solid->high[axis]}) {
      if (low < face && face < high) stops.push_back(face);
    }
  }
  for (int i = 1; is_curved && i < parts_across_a_curve; ++i)
    stops.push_back(low + (high - low) * i / parts_across_a_curve);
  std::sort(stops.begin(), stops.end());
}

void Blender::add_part(const Voxel& part, double share, const Point& offset, Blend& blend,
                       Point& moment) const {
  const auto add = [&](std::size_t material, double amount) {
    blend.mean += amount * values_[material];
    blend.mean_inverse += amount / permittivities_[material];
    for (int axis = 0; axis < 3; ++axis)
      moment[axis] +=
          amount * (permittivities_[material] - permittivities_[beneath_]) * offset[axis];
  };
  for (const Cut& cut : cuts_) {
    const double amount = share * coverage(*cut.solid, part);
    add(cut.solid->material, amount);
    share -= amount;
  }
  add(beneath_, share);
}

Point Blender::normal(const Voxel& voxel, const Point& moment) const {
  for (const Cut& cut : cuts_) {
    const bool shows = permittivities_[cut.solid->material] != permittivities_[beneath_] ||
                       values_[cut.solid->material] != values_[beneath_] || cuts_.size() > 1;
    if (cut.by_curve && shows) return from_centre(*cut.solid, centre_of(voxel));
  }
  if (length(moment) > 1e-9) return moment;
  // A layer in the middle of the voxel, or one that differs only in its losses.
  const auto is_cut = [&](int axis) { return stops_[axis].size() > 2 ? 1.0 : 0.0; };
  return {is_cut(0), is_cut(1), is_cut(2)};
}

Blend Blender::blend(const std::vector<const Solid*>& solids, const Voxel& voxel) {
  find_cuts(solids, voxel);
  if (cuts_.empty())
    return {values_[beneath_], 1 / permittivities_[beneath_], values_[beneath_], {}};

  const Point centre = centre_of(voxel);
  Box parts;
  for (int axis = 0; axis < 3; ++axis) {
    divide(voxel, axis);
    parts.end[axis] = static_cast<std::int64_t>(stops_[axis].size()) - 1;
  }
  Blend blend;
  Point moment;
  for_each_cell(parts, [&](const Index& index) {
    Voxel part;
    Point offset;
    double share = 1;
    for (int axis = 0; axis < 3; ++axis) {
      part.low[axis] = stops_[axis][index[axis]];
      part.high[axis] = stops_[axis][index[axis] + 1];
      const double width = voxel.high[axis] - voxel.low[axis];
      if (width == 0) continue;
      share *= (part.high[axis] - part.low[axis]) / width;
      offset[axis] = ((part.low[axis] + part.high[axis]) / 2 - centre[axis]) / width;
    }
    add_part(part, share, offset, blend, moment);
  });

  const auto on_top = std::find_if(cuts_.begin(), cuts_.end(), [&](const Cut& cut) {
    return coverage(*cut.solid, {centre, centre}) > 0;
  });
  blend.at_centre = values_[on_top == cuts_.end() ? beneath_ : on_top->solid->material];
  const Point direction = normal(voxel, moment);
  for (int axis = 0; axis < 3 && length(direction) > 0; ++axis) {
    blend.normal_squared[axis] = std::pow(direction[axis] / length(direction), 2);
  }
  return blend;
}

}  // namespace fdtdk::fdtd
