#pragma once

// Derivatives along the grid's axes, per unit of the spacing.

#include <fdtdk/image/context.hpp>
#include <fdtdk/image/image.hpp>
#include <fdtdk/image/kinds.hpp>

namespace fdtdk::image {

FDTDK_API void gradient(Context& context, const ConstImageView& image, const ImageView& field,
                        Difference difference = Difference::forward);

/// Minus the transpose of the gradient with the same `difference`, so that
/// dot(gradient(u), v) = -dot(u, divergence(v)).
FDTDK_API void divergence(Context& context, const ConstImageView& field, const ImageView& out,
                          Difference difference = Difference::forward);

/// Of the map x + displacement(x), by central differences. It is 0 or less where the map folds.
FDTDK_API void jacobian_determinant(Context& context, const ConstImageView& displacement,
                                    const ImageView& out);

}  // namespace fdtdk::image
