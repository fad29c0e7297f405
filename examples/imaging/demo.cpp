// A starfish that needs no file.

#include <algorithm>
#include <cmath>
#include <random>

#include "jobs.hpp"
#include "sheet.hpp"

namespace imaging {
namespace {

constexpr int side = 240;
constexpr double centre = side / 2.0;
constexpr double pi = 3.14159265358979;

using Colour = std::array<double, 4>;

/// From 0 to 1 across the pixel on an edge.
double cover(double depth) {
  return std::clamp(depth + 0.5, 0.0, 1.0);
}

Colour mix(Colour under, const Colour& over, double part) {
  for (int k = 0; k < 4; ++k) under.at(k) += part * (over.at(k) - under.at(k));
  return under;
}

/// At a place relative to the centre.
Colour starfish(double x, double y) {
  const double radius = std::hypot(x, y);
  const double turn = std::remainder(std::atan2(x, -y), 2 * pi / 5);  // from the nearest arm
  const double along = radius * std::cos(turn);
  const double across = radius * std::abs(std::sin(turn));
  const double spine = std::min(along, 92.0);
  const double depth = 29 - 0.22 * spine - std::hypot(along - spine, across);
  const double spot = 6.5 - spine / 24 - std::hypot(along - 18 * std::round(spine / 18), across);
  Colour colour = mix({0.5, 0.12, 0.1, 1}, {0.93, 0.42, 0.18, 1}, cover(depth - 3));
  colour = mix(colour, {1, 0.92, 0.7, 1}, cover(spot));
  colour[3] = cover(depth);
  return colour;
}

Colour on_the_sand(double x, double y) {
  const double ripple = 6 * std::sin((y + 9 * std::sin(x / 22)) / 7);
  const Colour sand = mix({0.42, 0.68, 0.76, 1}, {0.62, 0.82, 0.86, 1}, cover(ripple));
  const Colour fish = starfish(x, y);
  return mix(sand, fish, fish[3]);
}

Colour swirled(double x, double y) {
  const double angle = 0.45 * std::exp(-(x * x + y * y) / 5000);
  return on_the_sand(x * std::cos(angle) - y * std::sin(angle),
                     x * std::sin(angle) + y * std::cos(angle));
}

Picture drawing(Colour (*colour_at)(double, double), int channels) {
  Picture picture{{side, side}, channels, channels == 4, {}};
  for (int channel = 0; channel < channels; ++channel) {
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) {
        picture.values.push_back(static_cast<float>(colour_at(x - centre, y - centre).at(channel)));
      }
    }
  }
  return picture;
}

Picture with_noise(Picture picture) {
  std::mt19937 random(1);
  std::normal_distribution<float> noise(0, 0.12F);
  for (float& value : picture.values) value = std::clamp(value + noise(random), 0.F, 1.F);
  return picture;
}

}  // namespace

Picture demo(fi::Context& context) {
  const Picture scene = drawing(on_the_sand, 3);
  const Picture noisy = with_noise(scene);
  const Picture clean = denoised(context, noisy);

  const Picture moving = grey(drawing(swirled, 3));
  const Picture fixed = grey(scene);
  const Picture field = registered(context, moving, fixed);
  const Picture moved = warped(context, moving, field, fi::Interpolation::linear);

  const Picture fish = drawing(starfish, 4);
  const Picture dancing = deformed(context, fish, visible_part(fish),
                                   {{{120, 120}, {120, 122}},
                                    {{120, 30}, {92, 40}},
                                    {{205, 92}, {180, 50}},
                                    {{35, 92}, {38, 140}},
                                    {{173, 193}, {202, 162}},
                                    {{67, 193}, {88, 206}}});
  return sheet({{noisy, overlay(moving, fixed), fish}, {clean, overlay(moved, fixed), dancing}});
}

}  // namespace imaging
