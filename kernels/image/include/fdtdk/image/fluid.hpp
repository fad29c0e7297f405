#pragma once

// The fluid operator on a periodic grid, by FFT. On a GPU it needs cuFFT, which is opened at the
// first use: without a copy that fits, these throw `runtime-library-missing`.

#include <fdtdk/image/context.hpp>
#include <fdtdk/image/image.hpp>

namespace fdtdk::image {

/// L = (-alpha Laplacian - beta grad div + gamma) ^ power, in the units of the spacing.
struct Fluid {
  double alpha = 0.5;
  double beta = 0.5;
  double gamma = 0.01;
  int power = 1;
  /// Also removes the part of the result that has a divergence, by central differences.
  bool divergence_free = false;
};

/// out = L field. `out` may be `field`.
FDTDK_API void apply_fluid(Context& context, const ConstImageView& field, const ImageView& out,
                           const Fluid& fluid = {});

/// Solves L out = field, which smooths. With a gamma of 0, `out` has a mean of 0.
FDTDK_API void solve_fluid(Context& context, const ConstImageView& field, const ImageView& out,
                           const Fluid& fluid = {});

}  // namespace fdtdk::image
