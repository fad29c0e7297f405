#include "image/registration/normalise.hpp"

#include <algorithm>
#include <fdtdk/image/arithmetic.hpp>

#include "fdtdk_registration_device_kernels.hpp"
#include "image/engine.hpp"
#include "image/registration/cells.hpp"

namespace fdtdk::image::detail {

ValueRange full_range(Context& context, const ConstImageView& image) {
  return {reduce(context, Reduction::minimum, image), reduce(context, Reduction::maximum, image)};
}

ValueRange robust_range(Context& context, const ConstImageView& channel, const ImageView& spare) {
  const auto extreme = [&](Reduction reduction) {
    Engine::of(context).run(Morphology{extent_of(channel.grid()), channel.data(), spare.data(),
                                       reduction == Reduction::maximum},
                            fdtdk_registration_device_kernels());
    return reduce(context, reduction, spare);
  };
  // Percentiles would also clip a small object in a large background.
  const ValueRange broad = {extreme(Reduction::minimum), extreme(Reduction::maximum)};
  const ValueRange full = full_range(context, channel);
  if (broad.width() <= 0) return full;
  return {std::max(full.low, broad.low - broad.width()),
          std::min(full.high, broad.high + broad.width())};
}

void normalise(Context& context, const ConstImageView& in, const ValueRange& range,
               const ImageView& out) {
  apply(context, Binary::minimum, in, range.high, out);
  apply(context, Binary::maximum, out, range.low, out);
  apply(context, Binary::subtract, out, range.low, out);
  if (range.width() > 0) apply(context, Binary::divide, out, range.width(), out);
}

}  // namespace fdtdk::image::detail
