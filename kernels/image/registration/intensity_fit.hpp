#pragma once

// Least-squares fits of an IntensityMap to one channel of the samples.

#include "image/registration/cells.hpp"
#include "image/registration/overlap.hpp"

namespace fdtdk::image::detail {

IntensityMap linear_map(double gain, double offset);

/// A gain and an offset. The gain has the sign of `polarity`, even if misalignment hides that.
IntensityMap fit_linear_map(const OverlapSamples& samples, int channel, int polarity);

/// One Gauss-Newton step for the tone curve and the bias fields together.
void refine_map(const OverlapSamples& samples, int channel, IntensityMap& map);

}  // namespace fdtdk::image::detail
