#pragma once

#include <fdtdk/image/grid.hpp>
#include <fdtdk/stream.hpp>
#include <memory>

#include "image/fluid/cells.hpp"

namespace fdtdk::image::detail {

/// Real FFTs of the channels of one size, on one device. Neither direction divides by the count.
/// The spectrum keeps size[0] / 2 + 1 frequencies along the first axis.
class Transform {
 public:
  virtual ~Transform() = default;

  /// The memory that each call needs besides.
  virtual std::size_t work_floats() const = 0;
  virtual void forward(const float* in, Complex* spectrum, float* work) = 0;
  /// Destroys the spectrum.
  virtual void backward(Complex* spectrum, float* out, float* work) = 0;
};

/// No size of 1 may come before a larger one. The second throws if no cuFFT fits.
std::unique_ptr<Transform> plan_on_cpu(const Size& size, int channels);
std::unique_ptr<Transform> plan_on_gpu(const Device& gpu, StreamHandle stream, const Size& size,
                                       int channels);

/// The smallest size from `least` on that has no prime factor above 5.
std::int64_t fast_fft_size(std::int64_t least);

}  // namespace fdtdk::image::detail
