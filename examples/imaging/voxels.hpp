#pragma once

// A volume's voxels in their file's data type, since floats cannot hold every label.

#include <cstdint>
#include <fdtdk/image/grid.hpp>
#include <optional>
#include <variant>
#include <vector>

namespace imaging {

struct Voxels {
  template <class... Types>
  using ArrayOf = std::variant<std::vector<Types>...>;
  using Array = ArrayOf<float, double, std::uint8_t, std::int8_t, std::uint16_t, std::int16_t,
                        std::uint32_t, std::int32_t, std::uint64_t, std::int64_t>;

  Array stored;
  /// A value is slope * stored + intercept.
  double slope = 1;
  double intercept = 0;
  /// NIfTI's code for what the values mean.
  int intent = 0;

  bool is_scaled() const { return slope != 1 || intercept != 0; }
  /// LABEL or NEURONAME.
  bool has_label_intent() const { return intent == 1002 || intent == 1003; }
  std::vector<float> values() const;

  /// Voxel i is a copy of voxel sources[i], or `fill` where that is -1. Absent if scaled data
  /// cannot hold the fill. Other data throws then.
  std::optional<Voxels> gathered(const std::vector<std::int64_t>& sources, double fill) const;
  /// The values, rounded to this data type. Scaled integers stand for reals, and become floats.
  Voxels holding(const std::vector<float>& values, double fill) const;

  /// Whether interpolation would invent labels: the header says so, the integers are too large for
  /// floats, or most of the distinct values fill solid regions.
  bool are_labels(const fdtdk::image::Grid& grid) const;
};

}  // namespace imaging
