#include "fdtd/drawing/slants.hpp"

#include <algorithm>
#include <cmath>

namespace fdtdk::fdtd {
namespace {

// A least-squares fit to the static response of a tilted plane on the Yee grid, for tilts in 2D and
// 3D, cells of aspect 1 and 2, and permittivities in ratios of 1.2 to 30. The test
// Curves.LeaveATiltedPlaneItsStaticResponse measures what is left.
constexpr double steepening = 2.5;
constexpr double shift = 0.39, shift_by_contrast = 2.02;
constexpr double faint_contrast = 0.08;  ///< Below it the shift fades, as the error itself does.
constexpr double gain = 0.16, gain_by_obliquity = -0.18;

/// (4 across (1 - across))^(3/4), whose power is part of that fit.
double obliquity_of(double across) {
  const double squared_sine = 4 * across * (1 - across);
  return std::sqrt(squared_sine * std::sqrt(squared_sine));
}

/// A field along a surface loses nothing, and one across it must keep the harmonic mean. The onset
/// keeps the corners of a block that rounding has tilted.
double spilled_part(double across) {
  const double fourth_power = across * across * across * across;
  return std::min(1e4 * across, 1.0) * (1 - fourth_power * fourth_power);
}

}  // namespace

Slant::Slant(const std::vector<Facet>& facets, const Voxel& voxel, int axis,
             const std::vector<double>& permittivities) {
  double total = 0;
  double strongest = 0;
  for (const Facet& facet : facets) {
    const double step = permittivities[facet.ahead] - permittivities[facet.behind];
    const double weight = facet.area * std::abs(step);
    const double across = facet.normal[axis] * facet.normal[axis];
    total += weight;
    if (weight == 0 || across < 1e-12 || across > 1 - 1e-12) continue;
    obliquity_ += weight * obliquity_of(across);
    if (std::abs(step) > strongest) {
      strongest = std::abs(step);
      dense_ = step > 0 ? facet.ahead : facet.behind;
      rare_ = step > 0 ? facet.behind : facet.ahead;
    }
    Point depths;  // of the neighbours, within the denser material
    for (int i = 0; i < 3; ++i) depths[i] = step * facet.normal[i] * voxel.width(i);
    const double part = weight * spilled_part(across) / dot(depths, depths);
    for (int i = 0; i < 3; ++i)
      directions_.factors[i][depths[i] > 0 ? 1 : 0] += part * depths[i] * depths[i];
  }
  if (obliquity_ == 0) return;
  obliquity_ /= total;
  for (auto& sides : directions_.factors) sides = {sides[0] / total, sides[1] / total};
  directions_.material = dense_;
  dense_permittivity_ = permittivities[dense_];
  contrast_ = strongest / (permittivities[dense_] + permittivities[rare_]);
}

void Slant::sharpen(Mixture& shares) const {
  const auto find = [&](std::size_t material) {
    return std::find_if(shares.begin(), shares.end(),
                        [&](const Ingredient& part) { return part.material == material; });
  };
  const auto dense = find(dense_);
  const auto rare = find(rare_);
  if (dense == shares.end() || rare == shares.end()) return;
  const double both = dense->instantaneous + rare->instantaneous;
  const double power = 1 + steepening * contrast_ * obliquity_;
  const double bias =
      shift * std::min(contrast_ / faint_contrast, 1.0) + shift_by_contrast * contrast_;
  const double odds =
      std::pow(rare->instantaneous / dense->instantaneous, power) * std::exp(bias * obliquity_);
  dense->dispersive = dense->instantaneous = both / (1 + odds);
  rare->dispersive = rare->instantaneous = both - dense->instantaneous;
}

/// It is never negative, so no neighbour becomes active or falls below the Courant limit.
Spill Slant::spill(double shortfall) const {
  const double amount = std::max(shortfall, 0.0) / dense_permittivity_ *
                        (1 + contrast_ * (gain + gain_by_obliquity * obliquity_));
  Spill spill = directions_;
  for (auto& sides : spill.factors) sides = {sides[0] * amount, sides[1] * amount};
  return spill;
}

}  // namespace fdtdk::fdtd
