// Results as .npy and PNG files.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <png.h>

#include <algorithm>
#include <fdtdk/fdtd/results.hpp>

#include "base/causes.hpp"
#include "fdtd/scene/validate.hpp"
#include "system/atomic_file.hpp"

namespace fdtdk::fdtd {
namespace {

using Colour = std::array<std::uint8_t, 3>;

template <class T>
void validate_shape(const Array<T>& array) {
  double count = 1;
  for (const std::int64_t size : array.shape) count *= size < 0 ? NAN : static_cast<double>(size);
  if (count != static_cast<double>(array.values.size())) {
    refuse(fmt::format("the array has the shape ({}), and {} values", fmt::join(array.shape, ", "),
                       array.values.size()));
  }
}

template <class T>
void write_npy(const std::string& path, const Array<T>& array, const char* type) {
  validate_shape(array);
  constexpr std::size_t before_header = 10;
  constexpr std::size_t alignment = 64;
  std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", type,
                  fmt::join(array.shape, ", "), array.shape.size() == 1 ? "," : "");
  header.append(alignment - 1 - (before_header + header.size()) % alignment, ' ').push_back('\n');
  system::AtomicFile file(path);
  file.write(std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size() % 256) +
             static_cast<char>(header.size() / 256) + header);
  file.write({reinterpret_cast<const char*>(array.values.data()), array.values.size() * sizeof(T)});
  file.commit();
}

/// The width and the height, in cells.
std::array<std::int64_t, 2> sides_of(const Array<float>& slice) {
  validate_shape(slice);
  std::vector<std::int64_t> sides;
  std::copy_if(slice.shape.begin(), slice.shape.end(), std::back_inserter(sides),
               [](std::int64_t size) { return size != 1; });
  if (sides.size() > 2 || slice.values.empty()) {
    refuse(fmt::format("an array of shape ({}) is no slice", fmt::join(slice.shape, ", ")),
           {"take a box that is one cell thick, or Array::slice"});
  }
  sides.resize(2, 1);
  return {sides[0], sides[1]};
}

/// `value` is between -1 and 1, and `shade` between 0 and 1.
Colour colour_of(double value, double shade) {
  const Colour strong = value > 0 ? Colour{178, 24, 43} : Colour{33, 102, 172};
  const double background = 255 - 40 * shade;
  Colour colour = {};
  for (std::size_t i = 0; i < colour.size(); ++i) {
    colour[i] = static_cast<std::uint8_t>(
        std::lround(background + std::abs(value) * (strong[i] - background)));
  }
  return colour;
}

std::vector<Colour> colours_of(const Array<float>& slice, const PictureStyle& style) {
  double limit = style.limit;
  for (const float value : slice.values) {
    if (!std::isfinite(value)) refuse(fmt::format("the slice holds a value of {}", value));
    if (style.limit == 0) limit = std::max<double>(limit, std::abs(value));
  }
  if (limit == 0)
    refuse("the slice is 0 everywhere, so there is nothing to draw",
           {"to draw it anyway, give PictureStyle::limit"});
  // A permittivity is 0 on a conductor, which must not pass for the lightest material.
  double low = HUGE_VAL;
  double high = 0;
  for (const float value : style.background.values) {
    if (!is_positive(value)) continue;
    low = std::min<double>(low, value);
    high = std::max<double>(high, value);
  }
  std::vector<Colour> colours;
  for (std::size_t i = 0; i < slice.values.size(); ++i) {
    const bool is_shaded = high > low && is_positive(style.background.values[i]);
    colours.push_back(colour_of(std::clamp(slice.values[i] / limit, -1.0, 1.0),
                                is_shaded ? (style.background.values[i] - low) / (high - low) : 0));
  }
  return colours;
}

}  // namespace

void save_npy(const std::string& path, const Array<float>& array) {
  write_npy(path, array, "<f4");
}
void save_npy(const std::string& path, const Array<double>& array) {
  write_npy(path, array, "<f8");
}
void save_npy(const std::string& path, const Array<std::complex<float>>& array) {
  write_npy(path, array, "<c8");
}

void save_png(const std::string& path, const Array<float>& slice, const PictureStyle& style) {
  constexpr std::int64_t most_pixels = 1 << 28;
  const auto [width, height] = sides_of(slice);
  const std::int64_t zoom = style.pixels_per_cell;
  if (zoom < 1 || width * height > most_pixels / zoom / zoom || !is_non_negative(style.limit)) {
    refuse(fmt::format("cannot draw {} x {} cells at {} pixels each, up to a value of {}", width,
                       height, zoom, style.limit));
  }
  if (!style.background.values.empty() && sides_of(style.background) != sides_of(slice)) {
    refuse(fmt::format("the slice has the shape ({}), and its background ({})",
                       fmt::join(slice.shape, ", "), fmt::join(style.background.shape, ", ")));
  }
  const std::vector<Colour> colours = colours_of(slice, style);
  std::vector<Colour> pixels;
  for (std::int64_t row = height * zoom; row-- > 0;) {
    for (std::int64_t column = 0; column < width * zoom; ++column)
      pixels.push_back(colours[column / zoom * height + row / zoom]);
  }

  png_image image = {};
  image.version = PNG_IMAGE_VERSION;
  image.format = PNG_FORMAT_RGB;
  image.width = static_cast<png_uint_32>(width * zoom);
  image.height = static_cast<png_uint_32>(height * zoom);
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), 0, nullptr) == 0) {
    fail(cause::unwritable,
         fmt::format("cannot write {}: {}", path, static_cast<const char*>(image.message)));
  }
  system::write_file_atomically(path, {bytes.data(), size});
}

}  // namespace fdtdk::fdtd
