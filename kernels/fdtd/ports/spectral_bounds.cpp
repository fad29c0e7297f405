// No mode has a higher index than its densest material, except a plasmon. That one's bound comes
// from the layers' thickness and not from the matrix, because the cut cells of a metal's face have
// far slower waves of their own, which belong to the grid.

#include "fdtd/ports/spectral_bounds.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace fdtdk::fdtd {
namespace {

/// The thickness of each layer that the lines along an axis cross: of gaps, and of metals.
std::array<std::vector<double>, 2> layers_along(const WaveEquation& equation, int axis) {
  const Window& window = equation.window();
  const int other = 3 - window.normal - axis;
  std::map<std::int64_t, std::map<std::int64_t, bool>> lines;
  for (int i = 0; i < static_cast<int>(window.samples.size()); ++i) {
    const Window::Sample& sample = window.samples[i];
    if (sample.axis == other)
      lines[sample.node[other]][sample.node[axis]] = equation.permittivity(i).real() < 0;
  }
  std::array<std::vector<double>, 2> layers;
  for (const auto& [place, line] : lines) {
    std::vector<std::pair<bool, double>> runs;
    for (const auto& [node, is_metal] : line) {
      if (runs.empty() || runs.back().first != is_metal) runs.emplace_back(is_metal, 0);
      runs.back().second += window.sides[axis].width(node, false);
    }
    if (runs.size() < 2) continue;
    runs.front().second *= 2, runs.back().second *= 2;  // A wall may halve them.
    for (const auto& [is_metal, thickness] : runs) layers[is_metal ? 1 : 0].push_back(thickness);
  }
  return layers;
}

/// By the lower quartile, which leaves out the short chords at the rim of a wire.
double thinnest_layer_of(const WaveEquation& equation) {
  double thinnest = HUGE_VAL;
  for (int axis = 0; axis < 3; ++axis) {
    if (axis == equation.window().normal) continue;
    for (std::vector<double>& layers : layers_along(equation, axis)) {
      std::sort(layers.begin(), layers.end());
      if (!layers.empty()) thinnest = std::min(thinnest, layers[layers.size() / 4]);
    }
  }
  return thinnest;
}

struct Extremes {
  double densest = 1, metal = 0, lossiest = 0;

  void add(std::complex<double> permittivity) {
    densest = std::max(densest, permittivity.real());
    metal = std::max(metal, -permittivity.real());
    lossiest = std::max(lossiest, permittivity.imag());
  }
};

}  // namespace

SpectralBounds spectral_bounds(const WaveEquation& equation) {
  const Window& window = equation.window();
  const double unit = equation.rate() * equation.rate();
  Extremes all;
  for (int i = 0; i < static_cast<int>(window.samples.size()); ++i)
    all.add(equation.permittivity(i));
  if (all.metal == 0) return {1.001 * all.densest * unit, all.lossiest * unit};

  // Across a metal's face, a cut cell's mean can exceed both materials. The normal E crosses none.
  Extremes along;
  for (const Window::Stencil& divergence : window.divergences)
    along.add(equation.permittivity(divergence));
  const double densest = (along.metal > 0 ? along : all).densest;
  const double metal = (along.metal > 0 ? along : all).metal;
  // The plasmon of one face, and the quasi-static one of a film or a gap. A wire's is higher.
  const double ratio = std::min({densest / metal, metal / densest, 0.95});
  const double of_face = std::sqrt(densest * unit / (1 - ratio));
  const double of_layer = 2 * std::atanh(ratio) / thinnest_layer_of(equation);
  return {std::max(4 * densest * unit, std::pow(of_face + 1.5 * of_layer, 2)),
          all.lossiest > 0 ? HUGE_VAL : 0};
}

}  // namespace fdtdk::fdtd
