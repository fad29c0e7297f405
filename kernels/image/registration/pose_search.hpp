#pragma once

// The search for a rigid transform, from which the deformation starts.

#include "image/registration/cells.hpp"
#include "image/registration/overlap.hpp"

namespace fdtdk::image::detail {

struct Pose {
  Affine displacement;
  /// -1 for a negative.
  int polarity;
};

/// The shift and rotation under which the images correlate best. They should be smooth at a
/// sixteenth of the overlap's length. `share` is the part of `fixed` that overlaps at the start,
/// and `may_invert` lets one image be a negative of the other.
Pose find_pose(Context& context, const FieldOfView& view, const ConstImageView& moving,
               const ConstImageView& fixed, double share, bool may_invert);

}  // namespace fdtdk::image::detail
