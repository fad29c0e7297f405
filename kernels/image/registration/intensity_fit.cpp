#include "image/registration/intensity_fit.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <array>
#include <cmath>

namespace fdtdk::image::detail {
namespace {

/// For the change of a map. The unknowns are the knots, and then a gain and an offset for each
/// term.
class NormalEquations {
 public:
  NormalEquations(const IntensityMap& map, int terms) : map_(map), terms_(terms) {}

  void add_sample(float moving, float fixed, const BiasBasis& basis) {
    const ToneSegment segment(moving);
    const double tone = segment.value(map_.tone);
    const double gain = 1 + basis.sum(map_.gain);
    const double residual = fixed - tone * gain - basis.sum(map_.offset);
    std::array<double, bias_unknowns> bias = {};
    for (std::size_t k = 0; k < static_cast<std::size_t>(terms_); ++k) {
      bias[2 * k] = tone * basis.at[k];
      bias[2 * k + 1] = basis.at[k];
    }
    // Each call fills a column from the diagonal down, which is all that the solver reads.
    const auto add_column = [&](int column, double slope, int first) {
      for (int k = first; k < 2 * terms_; ++k) matrix_(tone_knots + k, column) += slope * bias[k];
      right_(column) += slope * residual;
    };
    const double lower = gain * (1 - segment.fraction);
    const double upper = gain * segment.fraction;
    matrix_(segment.first, segment.first) += lower * lower;
    matrix_(segment.first + 1, segment.first) += lower * upper;
    matrix_(segment.first + 1, segment.first + 1) += upper * upper;
    add_column(segment.first, lower, 0);
    add_column(segment.first + 1, upper, 0);
    for (int k = 0; k < 2 * terms_; ++k) add_column(tone_knots + k, bias[k], k);
    squared_residuals_ += residual * residual;
  }

  double squared_residuals() const { return squared_residuals_; }

  /// Penalises the tone curve's second differences, which also bridges knots without samples.
  void add_stiffness(double weight) {
    constexpr double stencil[] = {1, -2, 1};
    for (int first = 0; first + 2 < tone_knots; ++first) {
      const double bend = map_.tone[first] - 2.0 * map_.tone[first + 1] + map_.tone[first + 2];
      for (int i = 0; i < 3; ++i) {
        right_(first + i) -= weight * stencil[i] * bend;
        for (int j = 0; j <= i; ++j)
          matrix_(first + i, first + j) += weight * stencil[i] * stencil[j];
      }
    }
  }

  /// Pulls the bias fields towards 0.
  void add_ridge(double on_gain, double on_offset) {
    for (int k = 0; k < bias_terms; ++k) {
      const int row = tone_knots + 2 * k;
      matrix_(row, row) += on_gain;
      right_(row) -= on_gain * map_.gain[k];
      matrix_(row + 1, row + 1) += on_offset;
      right_(row + 1) -= on_offset * map_.offset[k];
    }
  }

  IntensityMap solve() {
    matrix_.diagonal().array() += 1e-9 * matrix_.diagonal().maxCoeff();  // for a flat image
    const Column change = matrix_.llt().solve(right_);
    IntensityMap map = map_;
    for (int k = 0; k < tone_knots; ++k) map.tone[k] += static_cast<float>(change(k));
    for (int k = 0; k < bias_terms; ++k) {
      map.gain[k] += static_cast<float>(change(tone_knots + 2 * k));
      map.offset[k] += static_cast<float>(change(tone_knots + 2 * k + 1));
    }
    return map;
  }

 private:
  static constexpr int bias_unknowns = 2 * bias_terms;
  static constexpr int unknowns = tone_knots + bias_unknowns;
  using Column = Eigen::Matrix<double, unknowns, 1>;
  using Square = Eigen::Matrix<double, unknowns, unknowns>;

  IntensityMap map_;
  int terms_;
  Square matrix_ = Square::Zero();
  Column right_ = Column::Zero();
  double squared_residuals_ = 0;
};

}  // namespace

IntensityMap linear_map(double gain, double offset) {
  IntensityMap map{};
  for (int k = 0; k < tone_knots; ++k)
    map.tone[k] = static_cast<float>(offset + gain * k / (tone_knots - 1));
  return map;
}

IntensityMap fit_linear_map(const OverlapSamples& samples, int channel, int polarity) {
  constexpr double least_correlation = 0.1;
  const Moments sums = samples.moments(channel);
  if (!sums.has_contrast()) return linear_map(0, sums.fixed_mean);
  const double correlation = sums.products / std::sqrt(sums.moving_squares * sums.fixed_squares);
  const double gain = polarity * std::max(polarity * correlation, least_correlation) *
                      std::sqrt(sums.fixed_squares / sums.moving_squares);
  return linear_map(gain, sums.fixed_mean - gain * sums.moving_mean);
}

void refine_map(const OverlapSamples& samples, int channel, IntensityMap& map) {
  const Moments sums = samples.moments(channel);
  if (!sums.has_contrast()) return;
  const Extent& extent = samples.extent;
  const float* moving = samples.moving + channel * extent.count();
  const float* fixed = samples.fixed + channel * extent.count();
  NormalEquations equations(map, extent.dimensions() == 2 ? 5 : bias_terms);
  for (int z = 0; z < extent.size[2]; ++z) {
    for (int y = 0; y < extent.size[1]; ++y) {
      for (int x = 0; x < extent.size[0]; ++x) {
        const Cell cell = extent.cell(x, y, z);
        if (samples.overlap[cell.index] > 0)
          equations.add_sample(moving[cell.index], fixed[cell.index], BiasBasis(extent, cell));
      }
    }
  }
  // The penalties grow with the residual: while the images are misaligned, a free map would explain
  // what the displacement should.
  const double misfit = equations.squared_residuals() / sums.fixed_squares;
  equations.add_stiffness(sums.count * (1e-4 + 0.1 * misfit));
  const double ridge = 1e-3 + misfit;
  equations.add_ridge(ridge * sums.fixed_squares, ridge * sums.count);
  map = equations.solve();
}

}  // namespace fdtdk::image::detail
