#include "sheet.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace imaging {
namespace {

constexpr std::int64_t gap = 6;

Picture resampled(const Picture& picture, const fi::Grid& grid) {
  fi::Context cpu(fdtdk::Device::cpu());
  Picture out{grid, picture.channels, picture.has_alpha, {}};
  out.values.resize(grid.count() * picture.channels);
  fi::resample(cpu, picture.view(), {grid, out.values, out.channels},
               {fi::Interpolation::linear, fi::Boundary::constant});
  return out;
}

/// With the mean and the contrast of `model`.
Picture matched(Picture picture, const Picture& model) {
  fi::Context cpu(fdtdk::Device::cpu());
  const auto mean_and_deviation = [&](const Picture& of) {
    const auto count = static_cast<double>(of.values.size());
    const double mean = reduce(cpu, fi::Reduction::sum, of.view()) / count;
    const double square = reduce(cpu, fi::Reduction::sum_of_squares, of.view()) / count;
    return std::pair(mean, std::sqrt(std::max(0.0, square - mean * mean)));
  };
  const auto [mean, deviation] = mean_and_deviation(picture);
  const auto [new_mean, new_deviation] = mean_and_deviation(model);
  const double gain = deviation > 0 ? new_deviation / deviation : 1;
  for (float& value : picture.values) value = static_cast<float>(new_mean + gain * (value - mean));
  return picture;
}

/// Scales the values so that all but the brightest few lie from 0 to 1.
Picture windowed(Picture picture) {
  std::vector<float> sorted(picture.channel(0), picture.channel(picture.colours()));
  const auto bright = sorted.end() - 1 - static_cast<std::ptrdiff_t>(sorted.size() / 1000);
  std::nth_element(sorted.begin(), bright, sorted.end());
  const float low = *std::min_element(sorted.begin(), sorted.end());
  const float high = *bright > low ? *bright : *std::max_element(bright, sorted.end());
  // A PNG looks as it is, unless it uses little of its range, as 12 bits of 16 do.
  const bool fills_unit_range = low > -0.5F && high > 0.1F && high < 1.5F;
  if (high == low || (picture.grid.dimensions() == 2 && fills_unit_range)) return picture;
  std::for_each(picture.channel(0), picture.channel(picture.colours()),
                [&](float& value) { value = (value - low) / (high - low); });
  return picture;
}

/// Through the middle of a volume, with the front or the top of the head upwards.
std::vector<fi::Grid> slices_of(const fi::Grid& volume) {
  if (volume.dimensions() == 2) return {volume};
  fi::Vector middle{};
  fi::Vector reach{};
  for (int axis = 0; axis < 3; ++axis) {
    const auto samples = static_cast<double>(volume.size.at(axis));
    middle.at(axis) = (samples - 1) / 2;
    for (int row = 0; row < 3; ++row) {
      reach.at(row) +=
          std::abs(volume.direction.at(3 * row + axis)) * volume.spacing.at(axis) * samples;
    }
  }
  const double step = *std::max_element(reach.begin(), reach.end()) / 320;
  std::vector<fi::Grid> slices;
  for (const auto& [across, up] : {std::pair(0, 1), {0, 2}, {1, 2}}) {
    fi::Grid& slice = slices.emplace_back(320, std::max(1L, std::lround(reach.at(up) / step)));
    slice.spacing = {step, step, step};
    slice.direction = {};
    slice.direction.at(3UL * across) = 1;
    slice.direction.at(3 * up + 1) = -1;
    slice.direction.at(3 * (3 - across - up) + 2) = 1;
    slice.origin = volume.to_world(middle);
    slice.origin.at(across) -= step * 160;
    slice.origin.at(up) += reach.at(up) / 2;
  }
  return slices;
}

void paste(const Picture& panel, std::int64_t left, std::int64_t top, Picture& page) {
  const auto [width, height, depth] = panel.grid.size;
  const float* alpha = panel.has_alpha ? panel.channel(panel.colours()) : nullptr;
  for (int colour = 0; colour < 3; ++colour) {
    const float* from = panel.channel(colour % panel.colours());
    float* to = page.channel(colour) + top * page.grid.size[0] + left;
    for (std::int64_t i = 0; i < width * height; ++i) {
      const float cover = alpha != nullptr ? alpha[i] : 1;
      to[i / width * page.grid.size[0] + i % width] = cover * from[i] + (1 - cover);
    }
  }
}

}  // namespace

Picture grey(const Picture& picture) {
  Picture out{picture.grid, 1, false, std::vector<float>(picture.grid.count())};
  const float* alpha = picture.has_alpha ? picture.channel(picture.colours()) : nullptr;
  for (int colour = 0; colour < picture.colours(); ++colour) {
    const float* from = picture.channel(colour);
    for (std::size_t i = 0; i < out.values.size(); ++i) {
      const float seen = alpha != nullptr ? alpha[i] * from[i] + (1 - alpha[i]) / 2 : from[i];
      out.values[i] += seen / static_cast<float>(picture.colours());
    }
  }
  return out;
}

Picture overlay(const Picture& moving, const Picture& fixed) {
  const std::vector<float> magenta = resampled(matched(moving, fixed), fixed.grid).values;
  Picture out{fixed.grid, 3, false, magenta};
  out.values.insert(out.values.end(), fixed.values.begin(), fixed.values.end());
  out.values.insert(out.values.end(), magenta.begin(), magenta.end());
  return out;
}

Picture sheet(const std::vector<std::vector<Picture>>& rows) {
  const std::vector<fi::Grid> slices = slices_of(rows.back().back().grid);
  const std::int64_t width = slices[0].size[0] + gap;
  std::int64_t height = 0;
  for (const fi::Grid& slice : slices) height += slice.size[1] + gap;
  Picture page{{width * static_cast<std::int64_t>(rows[0].size()) - gap,
                height * static_cast<std::int64_t>(rows.size()) - gap},
               3,
               false,
               {}};
  page.values.assign(3 * page.grid.count(), 1);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t column = 0; column < rows[row].size(); ++column) {
      const Picture panel = windowed(patched(rows[row][column]));
      auto top = static_cast<std::int64_t>(row) * height;
      for (const fi::Grid& slice : slices) {
        paste(resampled(panel, slice), static_cast<std::int64_t>(column) * width, top, page);
        top += slice.size[1] + gap;
      }
    }
  }
  return page;
}

}  // namespace imaging
