#pragma once

#include <fdtdk/image/fluid.hpp>
#include <functional>

namespace fdtdk::image {

struct RegistrationReport {
  /// It counts down to 0, the full size. The two values at the end are of this level.
  int level = 0;
  /// Of all levels, with the steps that were tried and taken back.
  int iterations = 0;
  /// Sums of squared differences. The first is without a displacement, at the full size.
  double initial_difference = 0;
  double difference = 0;
  double least_jacobian = 1;
};

/// No setting depends on the units of the values or of the spacing.
struct Registration {
  /// Its unit of length is the smallest spacing of each level.
  Fluid fluid = {0.5, 0.5, 0.03, 2};
  /// Each is half as large as the next. Those with under 16 samples along every axis are left out.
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
};

/// Multiscale greedy fluid registration: finds the displacement, on the grid of `fixed`, with which
/// warp(moving, displacement) comes close to `fixed`. `moving` may have another grid.
FDTDK_API RegistrationReport register_images(Context& context, const ConstImageView& moving,
                                             const ConstImageView& fixed,
                                             const ImageView& displacement,
                                             const Registration& settings = {});

}  // namespace fdtdk::image
