#include "fdtd/ports/confinement.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "fdtd/ports/cut_cells.hpp"

namespace fdtdk::fdtd {
namespace {

using PowerByNode = std::map<std::array<std::int64_t, 3>, double>;

PowerByNode power_at_dense_nodes(const WaveEquation& equation, double cladding,
                                 const std::vector<GuideMode>& modes) {
  const Window& window = equation.window();
  const std::vector<int> cut = samples_in_cut_cells(equation);
  PowerByNode dense;
  for (int i = 0; i < static_cast<int>(window.samples.size()); ++i) {
    const Window::Sample& sample = window.samples[i];
    if (!(equation.permittivity(i).real() > cladding) ||
        std::binary_search(cut.begin(), cut.end(), i))
      continue;
    double& power = dense[{sample.node.x, sample.node.y, sample.node.z}];
    for (const GuideMode& mode : modes) power += sample.area * std::abs(mode.e[i] * mode.h[i]);
  }
  return dense;
}

}  // namespace

Confinement::Confinement(const WaveEquation& equation) : equation_(equation) {
  const Guide& guide = equation.guide();
  for (int axis = 0; axis < 3; ++axis) {
    for (const bool is_high : {false, true}) {
      if (guide.window.sides[axis].rims[is_high ? 1 : 0] != Window::Rim::open) continue;
      const Window row = guide.window.row_at_rim(axis, is_high);
      const std::complex<double> index =
          WaveEquation(guide, equation.frequency(), &row).solve(1).at(0).index;
      rims_.push_back({axis, is_high, std::real(index * index)});
    }
  }
}

double Confinement::cladding_index() const {
  double highest = 0;
  for (const OpenRim& rim : rims_) highest = std::max(highest, rim.squared_index);
  return std::sqrt(highest);
}

bool Confinement::is_guided(const GuideMode& mode) const {
  return std::real(mode.index * mode.index) > (1 + 1e-6) * std::pow(cladding_index(), 2);
}

// Near a rim the true field is a exp(-decay x), and the conductor adds or subtracts its mirror
// image. That image and the part beyond the rim each have the power a^2 / (2 decay).
std::vector<Confinement::Tail> Confinement::tails(const GuideMode& mode) const {
  const Window& window = equation_.guide().window;
  std::vector<Tail> all;
  for (const OpenRim& rim : rims_) {
    const Window::Side& side = window.sides[rim.axis];
    const double decay =
        equation_.rate() * std::sqrt(std::real(mode.index * mode.index) - rim.squared_index);
    const double cell = rim.is_high ? side.widths.back() : side.widths.front();
    double power = 0;
    for (std::size_t i = 0; i < mode.e.size(); ++i) {
      const Window::Sample& sample = window.samples[i];
      const bool is_across = sample.axis == rim.axis;
      const std::int64_t row = rim.is_high ? side.cells() - 1 : is_across ? 0 : 1;
      if (sample.node[rim.axis] != row) continue;
      const double gain = 2 * (is_across ? std::cosh(decay * cell / 2) : std::sinh(decay * cell));
      power += sample.area / side.width(row, is_across) * std::abs(mode.e[i] * mode.h[i]) /
               (gain * gain * decay);
    }
    all.push_back({rim.axis, rim.is_high, power, decay});
  }
  return all;
}

bool Confinement::has_dark_core(const std::vector<GuideMode>& modes) const {
  if (rims_.empty()) return false;
  const Window& window = equation_.guide().window;
  // The nodes that no core has taken yet.
  PowerByNode dense = power_at_dense_nodes(equation_, 1.001 * std::pow(cladding_index(), 2), modes);
  while (!dense.empty()) {
    double power = 0;
    bool meets_rim = false;
    for (std::vector front(1, dense.begin()->first); !front.empty();) {
      const auto node = front.back();
      front.pop_back();
      const auto taken = dense.extract(node);
      if (taken.empty()) continue;
      power += taken.mapped();
      for (const OpenRim& rim : rims_)
        meets_rim |= node[rim.axis] == (rim.is_high ? window.sides[rim.axis].cells() - 1 : 0);
      for (int side = 0; side < 6; ++side) front.emplace_back(node)[side / 2] += side % 2 * 2 - 1;
    }
    if (power < 0.01 && !meets_rim) return true;
  }
  return false;
}

std::size_t count_lobes(const Window& window, const GuideMode& mode) {
  std::size_t product = 1;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> profile(window.nodes.end[axis]);
    for (std::size_t i = 0; i < mode.e.size(); ++i) {
      const Window::Sample& sample = window.samples[i];
      profile[sample.node[axis]] +=
          std::abs(mode.e[i] * mode.h[i]) * sample.area /
          window.sides[axis].width(sample.node[axis], sample.axis == axis);
    }
    // A lobe may lie across the seam of a periodic axis.
    if (window.sides[axis].rims[0] == Window::Rim::periodic)
      std::rotate(profile.begin(), std::min_element(profile.begin(), profile.end()), profile.end());
    const double peak = *std::max_element(profile.begin(), profile.end());
    std::size_t lobes = 0;
    bool is_within = false;
    for (const double value : profile) {
      if (!is_within && value >= 0.5 * peak) ++lobes;
      is_within = value >= (is_within ? 0.2 : 0.5) * peak;
    }
    product *= lobes;
  }
  return product;
}

Selection select_modes(const WaveEquation& equation, const Confinement& confinement,
                       std::size_t count, std::optional<Component> polarisation) {
  for (std::size_t asked = count;; asked *= 2) {
    std::vector<GuideMode> found = equation.solve(asked);
    Selection selection = {{}, 0};
    for (GuideMode& mode : found) {
      ++selection.searched;
      const int axis = mode.polarisation(equation.guide().window).first;
      if (polarisation && !confinement.is_guided(mode)) return selection;
      if (!polarisation || axis == axis_of(*polarisation))
        selection.modes.push_back(std::move(mode));
      if (selection.modes.size() == count) return selection;
    }
    if (found.size() < asked) return selection;
  }
}

}  // namespace fdtdk::fdtd
