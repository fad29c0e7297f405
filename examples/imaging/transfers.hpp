#pragma once

// Pictures to a device and back.

#include "picture.hpp"

namespace imaging {

inline fi::Image uploaded(const fi::Context& context, const Picture& picture) {
  fi::Image image(context.device(), picture.grid, picture.channels);
  image.upload(picture.values);
  return image;
}

inline Picture with_values(Picture picture, const fi::Image& image) {
  picture.grid = image.grid();
  picture.values = image.download();
  return picture;
}

/// Colours are blended times their alpha, or else those that nobody sees would leak out.
inline fi::Image premultiplied(fi::Context& context, const Picture& picture) {
  fi::Image image = uploaded(context, picture);
  for (int colour = 0; picture.has_alpha && colour < picture.colours(); ++colour) {
    apply(context, fi::Binary::multiply, image.channel(colour), image.channel(picture.colours()),
          image.channel(colour));
  }
  return image;
}

inline Picture unpremultiplied(Picture picture) {
  const std::size_t count = picture.grid.count();
  for (std::size_t i = 0; picture.has_alpha && i < count * picture.colours(); ++i) {
    const float alpha = picture.values[count * picture.colours() + i % count];
    picture.values[i] = alpha > 0 ? picture.values[i] / alpha : 0;
  }
  return picture;
}

}  // namespace imaging
