#pragma once

// Filters treat each channel alone. Their output may be their input.

#include <fdtdk/image/context.hpp>
#include <fdtdk/image/image.hpp>
#include <fdtdk/image/kinds.hpp>

namespace fdtdk::image {

struct Gaussian {
  Gaussian(double all_axes, Boundary edges = Boundary::reflect)
      : sigma{all_axes, all_axes, all_axes}, boundary(edges) {}

  /// In samples, along x, y and z. 0 leaves an axis alone, and a 2D image ignores z.
  Vector sigma;
  Boundary boundary;
  float fill = 0;
  /// The radius is truncate * sigma, rounded.
  double truncate = 4;
};

/// As scipy.ndimage.gaussian_filter.
FDTDK_API void gaussian(Context& context, const ConstImageView& in, const ImageView& out,
                        const Gaussian& filter);

struct Stencil {
  /// Along x, y and z. The centre is at size / 2.
  Size size = {1, 1, 1};
  /// x runs fastest.
  std::vector<float> weights;
  Boundary boundary = Boundary::reflect;
  float fill = 0;
};

/// As scipy.ndimage.correlate: the weights are not flipped.
FDTDK_API void correlate(Context& context, const ConstImageView& in, const ImageView& out,
                         const Stencil& stencil);

}  // namespace fdtdk::image
