#pragma once

#include <fdtdk/image/fluid.hpp>
#include <functional>

namespace fdtdk::image {

struct RegistrationReport {
  /// The pyramid level of `difference` and `least_jacobian`. It counts down to 0, the full size.
  int level = 0;
  /// Summed over the levels, rejected steps included.
  int iterations = 0;
  /// Sums of squared differences over the overlap, after the intensities are matched, without and
  /// with the displacement. In the final report both have the same intensity map.
  double initial_difference = 0;
  double difference = 0;
  double least_jacobian = 1;
  /// In the final report: the root of the part of the fixed image's variance that the warped image
  /// explains. It is 1 for a perfect match.
  double correlation = 0;
};

/// No setting depends on the units of the values or of the spacing.
struct Registration {
  /// The regulariser. Its unit of length is the smallest spacing of each level.
  Fluid fluid = {0.5, 0.5, 0.03, 2};
  /// Pyramid levels, each half as large as the next. Those in which the overlap has under 16
  /// samples along every axis are left out.
  int levels = 8;
  /// For each level.
  int max_iterations = 100;
  /// The largest move of one step along an axis, in samples.
  double max_step = 0.5;
  /// A level ends when its steps have shrunk below this.
  double min_step = 1e-3;
  /// The part of its velocity that a step passes on to the next, if it was kept.
  double momentum = 0.9;
  /// No step may bring the Jacobian determinant below this anywhere, so the map never folds.
  double min_jacobian = 0.05;
  /// Called after each iteration. Returning false ends the search with what it has found.
  std::function<bool(const RegistrationReport&)> progress;
  /// Fits a tone curve and a smooth bias field from the moving image's values to the fixed one's,
  /// and clamps hot pixels. Without it, values are compared as they are.
  bool match_intensities = true;
};

/// Multiscale greedy fluid registration: finds the displacement, on the grid of `fixed`, with which
/// warp(moving, displacement) is aligned with `fixed`. `moving` may have another grid, but the two
/// must overlap in the world.
FDTDK_API RegistrationReport register_images(Context& context, const ConstImageView& moving,
                                             const ConstImageView& fixed,
                                             const ImageView& displacement,
                                             const Registration& settings = {});

}  // namespace fdtdk::image
