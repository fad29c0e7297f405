// A voxel is divided at every flat face within it, so blocks are exact even where they abut. Where
// a curve cuts it, it is divided further, and each part is covered by its distance from the curve.

#include "fdtd/scene/subpixel.hpp"

#include <algorithm>
#include <cmath>

#include "fdtd/grid/vectors.hpp"

namespace fdtdk::fdtd {
namespace {

constexpr int parts_across_a_curve = 6;

/// For a voxel that no flat face of the solid cuts.
double coverage(const Solid& solid, const Voxel& voxel) {
  const Point centre = voxel.centre();
  const Point offset = solid.from_centre(centre);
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

void DielectricAverager::find_cuts(const std::vector<const Solid*>& solids, const Voxel& voxel) {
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

void DielectricAverager::divide(const Voxel& voxel, int axis) {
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

void DielectricAverager::add_part(const Voxel& part, double share, const Point& offset,
                                  Point& moment) {
  const auto add = [&](std::size_t material, double amount) {
    add_to(mixture_, {material, amount, amount});
    for (int axis = 0; axis < 3; ++axis)
      moment[axis] += amount * (permittivity(material) - permittivity(beneath_)) * offset[axis];
  };
  for (const Cut& cut : cuts_) {
    const double amount = share * coverage(*cut.solid, part);
    add(cut.solid->material, amount);
    share -= amount;
  }
  add(beneath_, share);
}

Point DielectricAverager::normal(const Voxel& voxel, const Point& moment) const {
  for (const Cut& cut : cuts_) {
    const bool shows =
        permittivity(cut.solid->material) != permittivity(beneath_) || cuts_.size() > 1;
    if (cut.by_curve && shows) return cut.solid->from_centre(voxel.centre());
  }
  if (length(moment) > 1e-9) return moment;
  // A layer in the middle of the voxel.
  const auto is_cut = [&](int axis) { return stops_[axis].size() > 2 ? 1.0 : 0.0; };
  return {is_cut(0), is_cut(1), is_cut(2)};
}

/// Turns each material's volume into the derivative of the cell's permittivity by its own. The sum
/// of the materials times those is the average, and follows their dispersion and loss to first
/// order. `across` is the squared part of the normal along the field.
void DielectricAverager::weigh_by_field(double across) {
  double mean = 0;
  double mean_inverse = 0;
  for (const Ingredient& part : mixture_) {
    mean += part.instantaneous * permittivity(part.material);
    mean_inverse += part.instantaneous / permittivity(part.material);
  }
  const double average = 1 / (across * mean_inverse + (1 - across) / mean);
  for (Ingredient& part : mixture_) {
    part.dispersive = part.instantaneous *=
        across * std::pow(average / permittivity(part.material), 2) +
        (1 - across) * std::pow(average / mean, 2);
  }
}

const Mixture& DielectricAverager::average(const std::vector<const Solid*>& solids,
                                           const Voxel& voxel) {
  find_cuts(solids, voxel);
  mixture_.clear();
  if (cuts_.empty()) {
    mixture_.push_back({beneath_, 1, 1});
    return mixture_;
  }

  const Point centre = voxel.centre();
  Box parts;
  for (int axis = 0; axis < 3; ++axis) {
    divide(voxel, axis);
    parts.end[axis] = static_cast<std::int64_t>(stops_[axis].size()) - 1;
  }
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
    add_part(part, share, offset, moment);
  });
  const Point direction = normal(voxel, moment);
  if (direction[axis_] != 0) weigh_by_field(std::pow(direction[axis_] / length(direction), 2));
  return mixture_;
}

}  // namespace fdtdk::fdtd
