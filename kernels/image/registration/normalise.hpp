#pragma once

// Registration works on copies whose values run from 0 to 1, so that their units play no part.

#include <fdtdk/image/context.hpp>
#include <fdtdk/image/image.hpp>

namespace fdtdk::image::detail {

struct ValueRange {
  double low = 0;
  double high = 0;

  double width() const { return high - low; }
};

ValueRange full_range(Context& context, const ConstImageView& image);

/// The range of one channel without its hot and dead pixels. `spare` is overwritten.
ValueRange robust_range(Context& context, const ConstImageView& channel, const ImageView& spare);

/// Clamps to the range, and maps that to 0 to 1. A flat image becomes 0.
void normalise(Context& context, const ConstImageView& in, const ValueRange& range,
               const ImageView& out);

}  // namespace fdtdk::image::detail
