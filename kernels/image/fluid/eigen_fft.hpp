#pragma once

#define EIGEN_MPL2_ONLY

#include <complex>
#include <cstddef>
#include <unsupported/Eigen/FFT>

namespace fdtdk::image::detail {

/// Stands in for KissFft, which conda-forge lacks.
class EigenFft {
 public:
  explicit EigenFft(std::size_t length) : length_(static_cast<Eigen::Index>(length)) {}

  void run(const std::complex<double>* in, std::complex<double>* out) {
    plans_.fwd(out, in, length_);
  }

 private:
  Eigen::Index length_;
  Eigen::FFT<double> plans_;
};

}  // namespace fdtdk::image::detail
