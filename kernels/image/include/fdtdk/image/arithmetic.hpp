#pragma once

// Pointwise arithmetic, whose output may be one of its inputs, and reductions.

#include <fdtdk/image/context.hpp>
#include <fdtdk/image/image.hpp>
#include <fdtdk/image/kinds.hpp>
#include <optional>

namespace fdtdk::image {

/// A number, or an image on the output's grid. An image of one channel serves every channel.
class Operand {
 public:
  Operand(double number) noexcept : number_(number) {}
  Operand(const ConstImageView& image) noexcept : image_(image) {}
  Operand(const ImageView& image) noexcept : image_(image) {}
  Operand(const Image& image) : image_(image.view()) {}

  const std::optional<ConstImageView>& image() const noexcept { return image_; }
  double number() const noexcept { return number_; }

 private:
  std::optional<ConstImageView> image_;
  double number_ = 0;
};

/// Fills or copies.
FDTDK_API void assign(Context& context, const Operand& a, const ImageView& out);
FDTDK_API void apply(Context& context, Unary function, const Operand& a, const ImageView& out);
FDTDK_API void apply(Context& context, Binary function, const Operand& a, const Operand& b,
                     const ImageView& out);
/// out = a x + b y.
FDTDK_API void combine(Context& context, const Operand& a, const Operand& x, const Operand& b,
                       const Operand& y, const ImageView& out);
/// The sum of a b over the channels, at each sample. With a = b it is the squared magnitude.
FDTDK_API void dot_channels(Context& context, const ConstImageView& a, const ConstImageView& b,
                            const ImageView& out);

/// Over all channels, in double precision and in a fixed order: the same values give the same bits
/// on every device. The spacing plays no part, and a NaN is passed on.
FDTDK_API double reduce(Context& context, Reduction reduction, const ConstImageView& a);
FDTDK_API double dot(Context& context, const ConstImageView& a, const ConstImageView& b);

/// The same without waiting. `result` is in the device's memory.
FDTDK_API void reduce(Context& context, Reduction reduction, const ConstImageView& a,
                      double* result);
FDTDK_API void dot(Context& context, const ConstImageView& a, const ConstImageView& b,
                   double* result);

}  // namespace fdtdk::image
