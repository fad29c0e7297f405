#include "picture.hpp"

#include <algorithm>
#include <cmath>

namespace imaging {

Picture known_part(const Picture& picture) {
  Picture mask{picture.grid, 1, false, std::vector<float>(picture.grid.count())};
  const float* last = picture.channel(picture.channels - 1);
  for (std::size_t i = 0; i < mask.values.size(); ++i) {
    mask.values[i] = (picture.has_alpha ? last[i] > 0 : std::isfinite(last[i])) ? 1 : 0;
  }
  return mask;
}

Picture patched(Picture picture) {
  float least = HUGE_VALF;
  for (const float value : picture.values) {
    if (std::isfinite(value)) least = std::min(least, value);
  }
  for (float& value : picture.values) {
    if (!std::isfinite(value)) value = std::isfinite(least) ? least : 0;
  }
  return picture;
}

}  // namespace imaging
