#pragma once

// Warping and its transpose, without checks.

#include <fdtdk/image/warping.hpp>

#include "image/engine.hpp"
#include "image/sampling.hpp"

namespace fdtdk::image::detail {

Lattice lattice_of(const Grid& grid, const Edges& edges);

/// out(x) = in(x + displacement(x)). The displacement, on the grid of `out`, may be null.
void pull_image(Engine& engine, const ConstImageView& in, const float* displacement,
                const ImageView& out, const Sampling& sampling, bool adds_displacement = false);

/// Its transpose. The displacement is on the grid of `in`.
void push_image(Context& context, const ConstImageView& in, const float* displacement,
                const ImageView& out, const Sampling& sampling);

}  // namespace fdtdk::image::detail
