#pragma once

#include "image/engine.hpp"

namespace fdtdk::image::detail {

/// The standard deviation of the noise where the mask is not 0, or 0 if the image shows none.
/// `mask` may be null, and `spare` has room for one channel.
double estimate_noise(Engine& engine, const Grid& grid, const float* data, const float* mask,
                      float* spare);

}  // namespace fdtdk::image::detail
