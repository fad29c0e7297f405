#include <omp.h>

#include <algorithm>
#include <complex>
#include <unsupported/Eigen/FFT>
#include <vector>

#include "image/engine.hpp"
#include "image/fluid/transform.hpp"

namespace fdtdk::image::detail {
namespace {

using Wave = std::complex<double>;

// Eigen's FFT takes p operations a sample for each prime factor p.
bool has_large_factor(Offset size) {
  for (int factor = 2; factor < 24; ++factor) {
    while (size % factor == 0) size /= factor;
  }
  return size > 1;
}

/// The forward FFT of one line, for one thread. Bluestein's identity turns a length with a large
/// prime factor into a convolution of a length that has none.
class LineFft {
 public:
  explicit LineFft(Offset size)
      : size_(size),
        line_(has_large_factor(size) ? fast_fft_size(2 * size - 1) : size),
        result_(line_.size()) {
    if (has_large_factor(size)) prepare_convolution();
    transform();  // so that no later call allocates
  }

  Wave* line() { return line_.data(); }

  /// Destroys the line.
  const Wave* run() {
    if (chirp_.empty()) return transform();
    for (Offset i = 0; i < size_; ++i) line_[i] *= chirp_[i];
    std::fill(line_.begin() + size_, line_.end(), 0);
    transform();
    for (std::size_t i = 0; i < line_.size(); ++i) line_[i] = std::conj(result_[i] * filter_[i]);
    transform();
    for (Offset i = 0; i < size_; ++i) result_[i] = std::conj(result_[i]) * chirp_[i];
    return result_.data();
  }

 private:
  const Wave* transform() {
    if (size_ == 1) return line_.data();
    fft_.fwd(result_.data(), line_.data(), static_cast<Eigen::Index>(line_.size()));
    return result_.data();
  }

  void prepare_convolution() {
    const double turn = std::acos(-1.0) / static_cast<double>(size_);
    const auto length = static_cast<Offset>(line_.size());
    for (Offset i = 0; i < size_; ++i) {
      chirp_.push_back(std::polar(1.0, -turn * static_cast<double>(i * i % (2 * size_))));
      line_[i] = line_[(length - i) % length] = std::conj(chirp_[i]) / static_cast<double>(length);
    }
    transform();
    filter_ = result_;
  }

  Offset size_;
  std::vector<Wave> line_, result_, chirp_, filter_;
  Eigen::FFT<double> fft_;
};

Complex rounded(Wave value) {
  return {static_cast<float>(value.real()), static_cast<float>(value.imag())};
}

// The backward transform is the conjugate of the forward transform of the conjugate.
class CpuTransform final : public Transform {
 public:
  CpuTransform(const Size& size, int channels)
      : size_(size), kept_(size[0] / 2 + 1), rows_(size[1] * size[2] * channels) {}

  std::size_t work_floats() const override { return 0; }

  void forward(const float* in, Complex* spectrum, float* /*work*/) override {
    for_each_line(0, (rows_ + 1) / 2,
                  [&](LineFft& fft, Offset pair) { rows_forward(fft, pair, in, spectrum); });
    for (const int axis : {1, 2}) transform_columns(axis, spectrum, 1);
  }

  void backward(Complex* spectrum, float* out, float* /*work*/) override {
    for (const int axis : {2, 1}) transform_columns(axis, spectrum, -1);
    for_each_line(0, (rows_ + 1) / 2,
                  [&](LineFft& fft, Offset pair) { rows_backward(fft, pair, spectrum, out); });
  }

 private:
  template <class Work>
  void for_each_line(int axis, Offset lines, const Work& work) {
    const int threads = rows_ * size_[0] > least_parallel_work ? omp_get_max_threads() : 1;
    const auto workers = static_cast<int>(std::min<Offset>(threads, lines));
    auto& ffts = ffts_.at(axis);
    while (static_cast<int>(ffts.size()) < workers) {
      ffts.push_back(std::make_unique<LineFft>(size_.at(axis)));
    }
#pragma omp parallel for schedule(static) if (workers > 1)
    for (int worker = 0; worker < workers; ++worker) {
      for (Offset line = lines * worker / workers; line < lines * (worker + 1) / workers; ++line) {
        work(*ffts[worker], line);
      }
    }
  }

  // Two real rows go through as one complex row. An odd one out is paired with itself.
  Offset partner(Offset pair) const { return std::min(2 * pair + 1, rows_ - 1); }

  void rows_forward(LineFft& fft, Offset pair, const float* in, Complex* spectrum) const {
    const Offset n = size_[0];
    for (Offset i = 0; i < n; ++i)
      fft.line()[i] = {in[2 * pair * n + i], in[partner(pair) * n + i]};
    const Wave* both = fft.run();
    for (Offset k = 0; k < kept_; ++k) {
      const Wave mirrored = std::conj(both[k == 0 ? 0 : n - k]);
      const Wave odd = 0.5 * (both[k] - mirrored);
      spectrum[2 * pair * kept_ + k] = rounded(0.5 * (both[k] + mirrored));
      spectrum[partner(pair) * kept_ + k] = rounded({odd.imag(), -odd.real()});
    }
  }

  void rows_backward(LineFft& fft, Offset pair, const Complex* spectrum, float* out) const {
    const Offset n = size_[0];
    for (Offset k = 0; k < kept_; ++k) {
      const Complex a = spectrum[2 * pair * kept_ + k];
      const Complex b = spectrum[partner(pair) * kept_ + k];
      if (k == 0 || 2 * k == n) {
        fft.line()[k] = {a.re, -b.re};
      } else {
        fft.line()[k] = {static_cast<double>(a.re) - b.im, -static_cast<double>(a.im) - b.re};
        fft.line()[n - k] = {static_cast<double>(a.re) + b.im, static_cast<double>(a.im) - b.re};
      }
    }
    const Wave* both = fft.run();
    for (Offset i = 0; i < n; ++i) {
      out[2 * pair * n + i] = static_cast<float>(both[i].real());
      out[partner(pair) * n + i] = static_cast<float>(-both[i].imag());
    }
  }

  void transform_columns(int axis, Complex* spectrum, double sign) {
    const Offset n = size_.at(axis);
    if (n == 1) return;
    const Offset stride = axis == 1 ? kept_ : kept_ * size_[1];
    for_each_line(axis, rows_ * kept_ / n, [&](LineFft& fft, Offset line) {
      Complex* column = spectrum + line / stride * stride * n + line % stride;
      for (Offset i = 0; i < n; ++i) {
        fft.line()[i] = {column[i * stride].re, sign * column[i * stride].im};
      }
      const Wave* result = fft.run();
      for (Offset i = 0; i < n; ++i) {
        column[i * stride] = rounded({result[i].real(), sign * result[i].imag()});
      }
    });
  }

  Size size_;
  Offset kept_;
  Offset rows_;
  std::array<std::vector<std::unique_ptr<LineFft>>, 3> ffts_;  // by axis and worker
};

}  // namespace

std::unique_ptr<Transform> plan_on_cpu(const Size& size, int channels) {
  return std::make_unique<CpuTransform>(size, channels);
}

}  // namespace fdtdk::image::detail
