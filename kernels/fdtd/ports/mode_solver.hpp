#pragma once

// Modes at one frequency. With k for stepped_rate, the fields within the plane obey
//
//   (n k)^2 e = k^2 eps e - curl curl e + grad (div (eps e) / eps_normal)
//     n k^2 h = k^2 eps e - curl curl e
//
// where h is H crossed with the normal. A difference along the normal multiplies them by i n k, so
// they are exact on the grid for any cells along it.

#include <fdtdk/fdtd/modes.hpp>
#include <optional>
#include <vector>

#include "fdtd/ports/stepped_permittivity.hpp"
#include "fdtd/ports/window.hpp"

namespace fdtdk::fdtd {

/// A window, and the materials in it.
struct Guide {
  /// The media must be settled, and the plane in no layer.
  Guide(State& state, Poles& poles, const Plane& plane);
  bool operator==(const Guide& other) const {
    return window == other.window && permittivities == other.permittivities;
  }

  Window window;
  double time_step;
  std::vector<SteppedPermittivity> permittivities;  ///< By axis.
};

/// The sum of a b over the plane, which takes no conjugate.
std::complex<double> overlap(const Window& window, const ComplexVector& a, const ComplexVector& b);

/// Its fields are by the window's samples, and their overlap is 1.
struct GuideMode {
  std::complex<double> index;
  double group_index;
  ComplexVector e, h;

  void scale(std::complex<double> factor);
  void add(const GuideMode& other, double weight);
  /// The axis of the larger component of E, and its share.
  std::pair<int, double> polarisation(const Window& window) const;
  /// The sign of the first lobe of E's main component, as a wave that goes forward (1) or backward
  /// (-1) sees it: counted from its right, with E positive to its left or along z.
  int sign_seen(const Window& window, int way) const;
  /// The phase that it gains over a cell along the normal.
  std::complex<double> phase_over(double cell, double rate) const {
    return 2.0 * std::asin(index * rate * cell / 2.0);
  }
};

class WaveEquation {
 public:
  /// The guide must outlive it, and so must a window that stands in for the guide's.
  WaveEquation(const Guide& guide, double frequency, const Window* window = nullptr);

  /// Those of the highest index, and any that are degenerate with the last.
  std::vector<GuideMode> solve(std::size_t count) const;
  /// How far a guess is from solving it, relative to its size.
  double residual(const GuideMode& mode) const;
  /// With all six fields. `cell` is the width along the normal.
  Mode describe(const GuideMode& mode, const Plane& plane, double cell) const;

  const Guide& guide() const { return guide_; }
  const Window& window() const { return window_; }
  double frequency() const { return frequency_; }
  double rate() const { return rate_; }
  std::complex<double> permittivity(int sample) const;
  std::complex<double> permittivity(int axis, const Index& node) const {
    return permittivities_[axis][number_in(window_.all_nodes, node)];
  }
  /// That of the normal E.
  std::complex<double> permittivity(const Window::Stencil& divergence) const {
    return permittivities_[window_.normal][divergence.number];
  }

 private:
  /// The right sides of the two equations.
  ComplexVector apply(const ComplexVector& e) const;
  ComplexVector apply_curls(const ComplexVector& e) const;
  std::vector<SparseEntry> entries() const;
  double share_of_power(const ComplexVector& e, const std::vector<int>& samples) const;
  void separate(std::vector<EigenPair>::iterator first, std::size_t count) const;
  GuideMode complete(EigenPair pair) const;

  const Guide& guide_;
  const Window& window_;
  double frequency_, rate_;
  std::array<ComplexVector, 3> permittivities_;
};

}  // namespace fdtdk::fdtd
