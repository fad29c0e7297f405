#include "fdtd/ports/mode_solver.hpp"

#include <algorithm>
#include <cmath>

#include "fdtd/ports/cut_cells.hpp"
#include "fdtd/ports/spectral_bounds.hpp"
#include "fdtd/scene/effective_index.hpp"

namespace fdtdk::fdtd {
namespace {

using Stencil = Window::Stencil;

std::complex<double> derivative_of(const ComplexVector& field, const Stencil& stencil) {
  std::complex<double> sum;
  for (const auto& [sample, weight] : stencil.terms) sum += weight * field[sample];
  return sum;
}

/// The outer derivative of "curl curl" or of "-grad div" is the inner one's transpose.
void subtract_transposed(const Window& window, const Stencil& stencil, std::complex<double> value,
                         ComplexVector& from) {
  for (const auto& [sample, weight] : stencil.terms)
    from[sample] -= value * (weight * stencil.area / window.samples[sample].area);
}

}  // namespace

Guide::Guide(State& state, Poles& poles, const Plane& plane)
    : window(state.lattice, plane), time_step(state.lattice.time_step) {
  for (int axis = 0; axis < 3; ++axis)
    permittivities.emplace_back(state, poles, electric_along(axis), nodes_of(state.lattice, plane));
}

std::complex<double> overlap(const Window& window, const ComplexVector& a, const ComplexVector& b) {
  std::complex<double> sum;
  for (std::size_t i = 0; i < a.size(); ++i) sum += window.samples[i].area * a[i] * b[i];
  return sum;
}

void GuideMode::scale(std::complex<double> factor) {
  for (std::size_t i = 0; i < e.size(); ++i) e[i] *= factor, h[i] *= factor;
}

void GuideMode::add(const GuideMode& other, double weight) {
  index += weight * other.index;
  group_index += weight * other.group_index;
  for (std::size_t i = 0; i < e.size(); ++i)
    e[i] += weight * other.e[i], h[i] += weight * other.h[i];
}

std::pair<int, double> GuideMode::polarisation(const Window& window) const {
  std::array<double, 3> sums = {};
  for (std::size_t i = 0; i < e.size(); ++i)
    sums[window.samples[i].axis] += window.samples[i].area * std::norm(e[i]);
  const auto axis = static_cast<int>(std::max_element(sums.begin(), sums.end()) - sums.begin());
  return {axis, sums[axis] / (sums[0] + sums[1] + sums[2])};
}

int GuideMode::sign_seen(const Window& window, int way) const {
  using Rim = Window::Rim;
  const int main = polarisation(window).first;
  const bool is_in_chip = window.normal != 2;
  const int across = window.normal == 0 ? 1 : 0;
  // Whether the wave's left, z x its direction, is up or down the axis across it.
  const int left = !is_in_chip ? 1 : window.normal == 0 ? way : -way;
  int sign = main == across ? left : 1;
  int scan = left;
  // Half of a guide has the sign of the whole, whose first lobe may be a mirror image.
  const std::array<Rim, 2>& rims = window.sides[across].rims;
  const Rim right = rims[left > 0 ? 0 : 1];
  if (is_in_chip && right != Rim::open && rims[left > 0 ? 1 : 0] == Rim::open) {
    scan = -left;
    if ((right == Rim::electric) != (main == across)) sign = -sign;
  }

  // The peak would be a tie between the lobes of an odd mode.
  const auto size_at = [&](std::size_t i) {
    return window.samples[i].axis == main ? std::norm(e[i]) : 0;
  };
  const auto place_of = [&](std::size_t i) { return scan * window.samples[i].node[across]; };
  double peak = 0;
  for (std::size_t i = 0; i < e.size(); ++i) peak = std::max(peak, size_at(i));
  std::size_t first = 0;
  while (size_at(first) < 0.3 * peak) ++first;
  for (std::size_t i = first; i < e.size(); ++i) {
    if (size_at(i) >= 0.3 * peak && place_of(i) < place_of(first)) first = i;
  }
  return e[first].real() + 0.5 * e[first].imag() < 0 ? -sign : sign;
}

WaveEquation::WaveEquation(const Guide& guide, double frequency, const Window* window)
    : guide_(guide),
      window_(window == nullptr ? guide.window : *window),
      frequency_(frequency),
      rate_(stepped_rate(frequency, guide.time_step)) {
  for (int axis = 0; axis < 3; ++axis)
    permittivities_[axis] = guide.permittivities[axis].at(frequency);
}

std::complex<double> WaveEquation::permittivity(int sample) const {
  return permittivities_[window_.samples[sample].axis][window_.samples[sample].number];
}

ComplexVector WaveEquation::apply_curls(const ComplexVector& e) const {
  ComplexVector result(e.size());
  for (std::size_t i = 0; i < e.size(); ++i)
    result[i] = rate_ * rate_ * permittivity(static_cast<int>(i)) * e[i];
  for (const Stencil& curl : window_.curls)
    subtract_transposed(window_, curl, derivative_of(e, curl), result);
  return result;
}

ComplexVector WaveEquation::apply(const ComplexVector& e) const {
  ComplexVector result = apply_curls(e);
  for (const Stencil& divergence : window_.divergences) {
    std::complex<double> sum;
    for (const auto& [sample, weight] : divergence.terms)
      sum += weight * permittivity(sample) * e[sample];
    subtract_transposed(window_, divergence, sum / permittivity(divergence), result);
  }
  return result;
}

std::vector<SparseEntry> WaveEquation::entries() const {
  std::vector<SparseEntry> all;
  all.reserve(17 * window_.samples.size());
  for (int i = 0; i < static_cast<int>(window_.samples.size()); ++i)
    all.push_back({i, i, rate_ * rate_ * permittivity(i)});
  const auto add = [&](const Stencil& stencil, const auto& factor) {
    for (const auto& [column, inner] : stencil.terms) {
      const std::complex<double> value = -stencil.area * inner * factor(column);
      for (const auto& [row, outer] : stencil.terms)
        all.push_back({row, column, value * (outer / window_.samples[row].area)});
    }
  };
  for (const Stencil& curl : window_.curls) add(curl, [](int /*sample*/) { return 1.0; });
  for (const Stencil& divergence : window_.divergences) {
    add(divergence, [&](int sample) { return permittivity(sample) / permittivity(divergence); });
  }
  return all;
}

/// Any mix of degenerate modes is a mode. This takes those that differ most in polarisation, and
/// then in place, which are orthogonal, and the same at every frequency.
void WaveEquation::separate(std::vector<EigenPair>::iterator first, std::size_t count) const {
  const std::vector<EigenPair> mixed(first, first + static_cast<std::ptrdiff_t>(count));
  DenseMatrix overlaps(count, count);
  DenseMatrix moments(count, count);
  for (std::size_t j = 0; j < count; ++j) {
    ComplexVector h = apply_curls(mixed[j].vector);
    for (std::size_t i = 0; i < count; ++i) overlaps(i, j) = overlap(window_, mixed[i].vector, h);
    for (std::size_t k = 0; k < h.size(); ++k) {
      const Window::Sample& sample = window_.samples[k];
      double rank = sample.axis;
      for (int axis = 0; axis < 3; ++axis) {
        rank += 0.01 * (axis + 1) * static_cast<double>(sample.node[axis]) /
                static_cast<double>(window_.nodes.end[axis]);
      }
      h[k] *= -rank;
    }
    for (std::size_t i = 0; i < count; ++i) {
      const std::complex<double> moment = overlap(window_, mixed[i].vector, h);
      moments(i, j) += moment;
      moments(j, i) += moment;
    }
  }
  for (const EigenPair& mix : eigenpairs(least_squares(overlaps, moments))) {
    ComplexVector& e = (first++)->vector;
    std::fill(e.begin(), e.end(), 0);
    for (std::size_t j = 0; j < count; ++j) {
      for (std::size_t k = 0; k < e.size(); ++k) e[k] += mix.vector[j] * mixed[j].vector[k];
    }
  }
}

GuideMode WaveEquation::complete(EigenPair pair) const {
  GuideMode mode = {std::sqrt(pair.value) / rate_, 0, std::move(pair.vector), {}};
  mode.h = apply_curls(mode.e);
  // Forward is where a wave carries its power, or where one that does not travel dies away.
  double power = 0;
  for (std::size_t i = 0; i < mode.e.size(); ++i)
    power += window_.samples[i].area * std::real(mode.h[i] / mode.index * std::conj(mode.e[i]));
  if (pair.value.real() > 0 ? power < 0 : mode.index.imag() < 0) mode.index = -mode.index;
  for (std::complex<double>& value : mode.h) value /= mode.index * rate_ * rate_;
  mode.scale(1.0 / std::sqrt(overlap(window_, mode.e, mode.h)));
  mode.scale(mode.sign_seen(window_, 1));
  return mode;
}

double WaveEquation::share_of_power(const ComplexVector& e, const std::vector<int>& samples) const {
  const ComplexVector h = apply_curls(e);
  const auto power = [&](std::size_t i) { return window_.samples[i].area * std::abs(e[i] * h[i]); };
  double part = 0;
  double whole = 0;
  for (const int i : samples) part += power(i);
  for (std::size_t i = 0; i < e.size(); ++i) whole += power(i);
  return part / whole;
}

std::vector<GuideMode> WaveEquation::solve(std::size_t count) const {
  const std::vector<int> cut = samples_in_cut_cells(*this);
  const auto is_physical = [&](const ComplexVector& e) {
    return cut.empty() || share_of_power(e, cut) < 0.5;
  };
  std::vector<EigenPair> pairs =
      highest_eigenpairs(static_cast<int>(window_.samples.size()), entries(),
                         {count, spectral_bounds(*this), is_physical});
  for (auto first = pairs.begin(), last = first; first != pairs.end(); first = last) {
    for (++last; last != pairs.end() && is_degenerate(last[-1].value, last->value);) ++last;
    if (last - first > 1) separate(first, last - first);
  }
  const WaveEquation below(guide_, frequency_ * (1 - 1e-5), &window_);
  const WaveEquation above(guide_, frequency_ * (1 + 1e-5), &window_);
  std::vector<GuideMode> modes;
  for (EigenPair& pair : pairs) {
    GuideMode& mode = modes.emplace_back(complete(std::move(pair)));
    // h is the left eigenvector, so the change of the eigenvalue needs no other solve.
    const std::complex<double> change = overlap(window_, mode.h, above.apply(mode.e)) -
                                        overlap(window_, mode.h, below.apply(mode.e));
    mode.group_index = std::real(change / (2 * rate_ * (above.rate_ - below.rate_) * mode.index));
  }
  return modes;
}

double WaveEquation::residual(const GuideMode& mode) const {
  const std::complex<double> value = mode.index * mode.index * rate_ * rate_;
  const ComplexVector image = apply(mode.e);
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < image.size(); ++i) {
    error += window_.samples[i].area * std::norm(image[i] - value * mode.e[i]);
    size += window_.samples[i].area * std::norm(value * mode.e[i]);
  }
  return std::sqrt(error / size);
}

Mode WaveEquation::describe(const GuideMode& mode, const Plane& plane, double cell) const {
  const auto [axis, fraction] = mode.polarisation(window_);
  Mode result = {frequency_,
                 mode.index,
                 mode.group_index,
                 mode.phase_over(cell, rate_) / (cell * two_pi * frequency_),
                 electric_along(axis),
                 fraction,
                 false,
                 plane,
                 {}};
  std::array<std::vector<std::complex<float>>, 6> fields;
  fields.fill(std::vector<std::complex<float>>(extent_of(window_.nodes).count()));
  const auto set = [&](Component component, std::int64_t number, std::complex<double> value) {
    fields[static_cast<int>(component)][number] = std::complex<float>(value);
  };
  for (const Pairing& pair : pairings(plane.normal)) {
    for (std::size_t i = 0; i < mode.e.size(); ++i) {
      if (window_.samples[i].axis != axis_of(pair.e)) continue;
      set(pair.e, window_.samples[i].number, mode.e[i]);
      set(pair.h, window_.samples[i].number, pair.sign * mode.h[i]);
    }
  }
  const std::complex<double> i_rate(0, rate_);
  for (const Stencil& curl : window_.curls)
    set(magnetic_along(window_.normal), curl.number, derivative_of(mode.e, curl) / i_rate);
  for (const Stencil& divergence : window_.divergences) {
    set(electric_along(window_.normal), divergence.number,
        -derivative_of(mode.h, divergence) / (i_rate * permittivity(divergence)));
  }
  const Extent extent = extent_of(plane.region);
  for (int component = 0; component < 6; ++component) {
    Array<std::complex<float>>& array = result.fields[static_cast<Component>(component)];
    array = {shape_of(plane.region), std::vector<std::complex<float>>(extent.count())};
    copy_shared_cells(fields[component].data(), window_.nodes, array.values.data(),
                      {{}, {extent.n[0], extent.n[1], extent.n[2]}});
  }
  return result;
}

}  // namespace fdtdk::fdtd
