// A build takes one of the libraries, so each that is installed is checked here.
#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <vector>

#ifdef FDTDK_TEST_KISS_FFT
#include "image/fluid/kiss_fft.hpp"
#endif
#ifdef FDTDK_TEST_EIGEN_FFT
#include "image/fluid/eigen_fft.hpp"
#endif

namespace fdtdk::test {
namespace {

template <class Fft>
void expect_the_defining_sum() {
  for (int length = 2; length <= 100; ++length) {
    std::vector<std::complex<double>> samples(length);
    std::vector<std::complex<double>> spectrum(length);
    for (int i = 0; i < length; ++i) samples[i] = {std::sin(i * i + 1), std::cos(3 * i)};
    Fft(length).run(samples.data(), spectrum.data());
    for (int k = 0; k < length; ++k) {
      std::complex<double> sum = 0;
      for (int i = 0; i < length; ++i)
        sum += samples[i] * std::polar(1.0, -2 * std::acos(-1.0) * (i * k % length) / length);
      ASSERT_LT(std::abs(spectrum[k] - sum), 1e-12) << "wave " << k << " of " << length;
    }
  }
}

TEST(FftLibraries, KissFftGivesTheDefiningSum) {
#ifdef FDTDK_TEST_KISS_FFT
  expect_the_defining_sum<image::detail::KissFft>();
#else
  GTEST_SKIP() << "KISS FFT is not installed";
#endif
}

TEST(FftLibraries, EigenGivesTheDefiningSum) {
#ifdef FDTDK_TEST_EIGEN_FFT
  expect_the_defining_sum<image::detail::EigenFft>();
#else
  GTEST_SKIP() << "Eigen is not installed";
#endif
}

}  // namespace
}  // namespace fdtdk::test
