#pragma once

#include <fdtdk/image/context.hpp>
#include <fdtdk/image/image.hpp>
#include <functional>
#include <optional>

namespace fdtdk::image {

struct TotalVariationReport {
  int iterations = 0;
  double energy = 0;
  /// The duality gap: the energy is at most this far above its minimum.
  double gap = 0;
  bool converged = false;
};

/// The energy is fidelity / 2 * sum (mask (u - in))^2 + smoothness * sum |gradient u|.
/// The defaults suit values from 0 to 1 and a spacing of 1. Scale `smoothness` with the values.
struct TotalVariation {
  double fidelity = 20;
  double smoothness = 1;
  /// It stops once gap <= tolerance * energy. With 0 it runs every iteration.
  double tolerance = 1e-3;
  int max_iterations = 2000;
  /// The iterations between two looks at the energy.
  int check_every = 40;
  /// Called at each look. Returning false stops the solver.
  std::function<bool(const TotalVariationReport&)> progress;
  /// The primal step over the dual one. It changes the path, and not the minimum. 1 is the textbook
  /// iteration. The default suits the range of the data, and often ends ten times sooner.
  std::optional<double> step_ratio;
};

/// Minimises the energy by Chambolle and Pock's method, for an image of one channel.
FDTDK_API TotalVariationReport denoise(Context& context, const ConstImageView& in,
                                       const ImageView& out, const TotalVariation& settings = {});

/// The same with a weight for each sample. Where it is 0 the image is filled in, and may be NaN.
FDTDK_API TotalVariationReport inpaint(Context& context, const ConstImageView& in,
                                       const ConstImageView& mask, const ImageView& out,
                                       const TotalVariation& settings = {});

}  // namespace fdtdk::image
