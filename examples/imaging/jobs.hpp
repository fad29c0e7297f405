#pragma once

// The calls of the library. Each shows its progress, and prints what came of it.

#include "picture.hpp"

namespace imaging {

/// One that suits the noise which the picture seems to have.
double strength_for(const Picture& picture);

/// `strength` is the weight of the total variation, as a part of the range of the values.
Picture denoised(fi::Context& context, const Picture& picture, double strength);

/// The displacement that warps one grey picture onto another.
Picture registered(fi::Context& context, const Picture& moving, const Picture& fixed);

/// With the mean and the contrast of `model`.
Picture matched(Picture picture, const Picture& model);

Picture warped(fi::Context& context, const Picture& picture, const Picture& field,
               fi::Interpolation interpolation);

/// A mask of what is not transparent, with a margin that keeps its rim smooth.
Picture visible_part(const Picture& picture);

/// Drags the shape, which is where `mask` is 1, as rigidly as possible.
Picture deformed(fi::Context& context, const Picture& picture, const Picture& mask,
                 const std::vector<fi::Handle>& handles);

/// Draws a picture, and returns a sheet of the three jobs on it.
Picture demo(fi::Context& context);

}  // namespace imaging
