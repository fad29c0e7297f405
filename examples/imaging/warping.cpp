// Applies a displacement as ITK's resampler does: a sample's cell reaches half a sample beyond its
// centre, and what lies outside every cell gets the fill.

#include <algorithm>
#include <cmath>

#include "jobs.hpp"
#include "transfers.hpp"

namespace imaging {
namespace {

/// For each sample of the displacement, the index of the nearest one of `grid`, or -1 outside it.
std::vector<std::int64_t> nearest_sources(fi::Context& context, const fi::Grid& grid,
                                          const fi::Image& displacement) {
  // Two floats hold an index exactly.
  constexpr std::int64_t base = 1 << 20;
  const auto count = static_cast<std::int64_t>(grid.count());
  Picture digits{grid, 2, false, std::vector<float>(2 * count)};
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t high = i / base;
    digits.values[i] = static_cast<float>(high);
    digits.values[count + i] = static_cast<float>(i % base);
  }
  const fi::Image in = uploaded(context, digits);
  fi::Image out(context.device(), displacement.grid(), 2);
  warp(context, in, displacement, out, {fi::Interpolation::nearest, fi::Boundary::constant, -1});
  const std::vector<float> found = out.download();
  std::vector<std::int64_t> sources(found.size() / 2, -1);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (found[i] >= 0)
      sources[i] = std::llround(found[i]) * base + std::llround(found[sources.size() + i]);
  }
  return sources;
}

/// Only the finite samples take part.
std::vector<float> interpolated(fi::Context& context, Picture picture,
                                const fi::Image& displacement) {
  const auto is_hole = [](float value) { return !std::isfinite(value); };
  // Only a NIfTI file can have holes, and it has one channel. An alpha channel weights them out.
  if (std::any_of(picture.values.begin(), picture.values.end(), is_hole)) {
    const std::vector<float> known = known_part(picture).values;
    std::replace_if(picture.values.begin(), picture.values.end(), is_hole, 0.F);
    picture.values.insert(picture.values.end(), known.begin(), known.end());
    picture.channels = 2;
    picture.has_alpha = true;
  }
  const fi::Image in = premultiplied(context, picture);
  fi::Image out(context.device(), displacement.grid(), picture.channels);
  warp(context, in, displacement, out);
  return unpremultiplied(with_values(picture, out)).values;
}

}  // namespace

Picture warped(fi::Context& context, const Picture& picture, const Picture& field,
               fi::Interpolation interpolation, double fill) {
  const fi::Image displacement = uploaded(context, field);
  const std::vector<std::int64_t> sources = nearest_sources(context, picture.grid, displacement);
  const bool is_nearest = interpolation == fi::Interpolation::nearest;
  Picture result{field.grid, picture.channels, picture.has_alpha, {}, picture.png};
  if (!is_nearest) result.values = interpolated(context, picture, displacement);
  result.values.resize(sources.size() * picture.channels);
  for (int channel = 0; channel < picture.channels; ++channel) {
    const float* from = picture.channel(channel);
    float* to = result.channel(channel);
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (sources[i] < 0) {
        to[i] = static_cast<float>(fill);
      } else if (is_nearest || !std::isfinite(from[sources[i]])) {
        to[i] = from[sources[i]];
      }
    }
  }
  if (picture.voxels == nullptr) return result;
  result.nifti = field.nifti;
  std::optional<Voxels> copies;
  if (is_nearest) copies = picture.voxels->gathered(sources, fill);
  result.voxels = std::make_shared<Voxels>(copies ? std::move(*copies)
                                                  : picture.voxels->holding(result.values, fill));
  return result;
}

}  // namespace imaging
