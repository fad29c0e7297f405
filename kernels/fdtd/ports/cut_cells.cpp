#include "fdtd/ports/cut_cells.hpp"

#include <cmath>
#include <optional>

namespace fdtdk::fdtd {

std::vector<int> samples_in_cut_cells(const WaveEquation& equation) {
  using Permittivity = std::optional<std::complex<double>>;
  const Window& window = equation.window();
  const auto are_alike = [](Permittivity a, Permittivity b) {
    return a && b && std::abs(*a - *b) <= 1e-3 * std::abs(*a);
  };
  std::vector<int> cut;
  for (int i = 0; i < static_cast<int>(window.samples.size()); ++i) {
    const Window::Sample& sample = window.samples[i];
    const Window::Side& side = window.sides[sample.axis];
    if (side.cells() == 1) continue;
    const auto beside = [&](int steps) -> Permittivity {
      Index node = sample.node;
      std::int64_t& cell = node[sample.axis];
      cell += steps;
      if (side.rims[0] == Window::Rim::periodic) cell = (cell + 2 * side.cells()) % side.cells();
      if (cell < 0 || cell >= side.cells()) return {};
      return equation.permittivity(sample.axis, node);
    };
    const std::complex<double> own = equation.permittivity(i);
    const auto faces_dielectric = [&](int way) {
      const Permittivity next = beside(way);
      return next && next->real() > next->imag() && std::abs(own) > 1.01 * std::abs(*next) &&
             are_alike(next, beside(2 * way)) && !are_alike(own, beside(-way));
    };
    if (faces_dielectric(-1) || faces_dielectric(1)) cut.push_back(i);
  }
  return cut;
}

}  // namespace fdtdk::fdtd
