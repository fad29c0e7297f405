#pragma once

// A displacement is a vector field, along its grid's axes and in the units of its spacing.
// Each channel of an image is sampled alone, and no output may overlap an input.

#include <fdtdk/image/filters.hpp>
#include <vector>

namespace fdtdk::image {

struct Sampling {
  Interpolation interpolation = Interpolation::linear;
  Boundary boundary = Boundary::nearest;
  float fill = 0;
};

/// Samples `in` at the world positions of the samples of `out`, which may be a 2D slice of it.
FDTDK_API void resample(Context& context, const ConstImageView& in, const ImageView& out,
                        const Sampling& sampling = {});

/// Resamples linearly, after a Gaussian that removes what the coarser grid cannot hold.
FDTDK_API void downsample(Context& context, const ConstImageView& in, const ImageView& out);

/// A copy of `in`, and then levels that are each `factor` times coarser than the one before.
FDTDK_API std::vector<Image> pyramid(Context& context, const ConstImageView& in, int levels,
                                     double factor = 2);

/// out(x) = in(x + displacement(x)). `out` has the displacement's grid, and `in` may have another.
FDTDK_API void warp(Context& context, const ConstImageView& in, const ConstImageView& displacement,
                    const ImageView& out, const Sampling& sampling = {});

/// The transpose of `warp`: spreads each in(x) around x + displacement(x). `in` has the
/// displacement's grid, and `out` may have another. On a GPU the order of the sums is not fixed.
FDTDK_API void splat(Context& context, const ConstImageView& in, const ConstImageView& displacement,
                     const ImageView& out, const Sampling& sampling = {});

/// out(x) = inner(x) + outer(x + inner(x)), so a warp by `out` is a warp by `outer` and then one by
/// `inner`. All three have one grid, and `out` may be `inner`.
FDTDK_API void compose(Context& context, const ConstImageView& outer, const ConstImageView& inner,
                       const ImageView& out, const Sampling& sampling = {});

struct Inversion {
  /// The largest error of a position that is accepted, in samples.
  double tolerance = 1e-3;
  int max_iterations = 200;
  Boundary boundary = Boundary::nearest;
};

/// Finds the `out` for which compose(displacement, out) is 0, and returns the largest error in
/// samples. If that is above the tolerance it throws `diverged`, and `out` is the best it found.
FDTDK_API double invert(Context& context, const ConstImageView& displacement, const ImageView& out,
                        const Inversion& settings = {});

}  // namespace fdtdk::image
