#pragma once

// The calls of the library. Each shows its progress, and prints what came of it.

#include <optional>

#include "picture.hpp"

namespace imaging {

/// `strength` is the weight of the total variation, as a part of the range of the values. Without
/// one it follows the noise.
Picture denoised(fi::Context& context, const Picture& picture, std::optional<double> strength = {});

/// The displacement that warps one grey picture onto another.
Picture registered(fi::Context& context, const Picture& moving, const Picture& fixed,
                   bool match_intensities = true);

/// `fill` is the value outside the picture's field of view.
Picture warped(fi::Context& context, const Picture& picture, const Picture& field,
               fi::Interpolation interpolation, double fill = 0);

/// A mask of what is not transparent, with a margin that keeps its rim smooth.
Picture visible_part(const Picture& picture);

/// Drags the shape, which is where `mask` is 1, as rigidly as possible.
Picture deformed(fi::Context& context, const Picture& picture, const Picture& mask,
                 const std::vector<fi::Handle>& handles);

/// Draws a picture, and returns a sheet of the three jobs on it.
Picture demo(fi::Context& context);

}  // namespace imaging
