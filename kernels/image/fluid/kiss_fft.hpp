#pragma once

#include <complex>
#include <cstddef>
#include <kissfft.hh>

namespace fdtdk::image::detail {

/// The forward FFT of one length, 2 or more. Only the first run may allocate.
class KissFft {
 public:
  explicit KissFft(std::size_t length) : plan_(length, false) {}

  void run(const std::complex<double>* in, std::complex<double>* out) { plan_.transform(in, out); }

 private:
  kissfft<double> plan_;
};

}  // namespace fdtdk::image::detail
