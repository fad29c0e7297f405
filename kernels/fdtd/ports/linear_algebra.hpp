#pragma once

// What the ports need of Eigen, which is slow to compile.

#include <complex>
#include <cstddef>
#include <functional>
#include <vector>

namespace fdtdk::fdtd {

using ComplexVector = std::vector<std::complex<double>>;

/// In C order.
struct DenseMatrix {
  DenseMatrix(std::size_t row_count, std::size_t column_count)
      : rows(row_count), columns(column_count), values(rows * columns) {}

  std::complex<double>& operator()(std::size_t row, std::size_t column) {
    return values[row * columns + column];
  }

  std::size_t rows, columns;
  ComplexVector values;
};

struct EigenPair {
  std::complex<double> value;
  ComplexVector vector;
};

/// The x that brings `matrix` x nearest to `target`.
DenseMatrix least_squares(const DenseMatrix& matrix, const DenseMatrix& target);

/// By falling real part. The vectors have length 1.
std::vector<EigenPair> eigenpairs(const DenseMatrix& matrix);

/// The fewest real orthonormal vectors of which each row is a combination, to within `error`.
std::vector<std::vector<double>> real_basis(const DenseMatrix& matrix, double error);

/// Entries in one place add up.
struct SparseEntry {
  int row, column;
  std::complex<double> value;
};

/// Waves whose eigenvalues are this close stay in phase for 100,000 wavelengths.
inline bool is_degenerate(std::complex<double> a, std::complex<double> b) {
  return std::abs(a - b) <= 1e-5 * std::abs(a);
}

/// Where the wanted eigenvalues lie.
struct SpectralBounds {
  double top, loss;  ///< The largest real and imaginary parts.
};

struct WantedPairs {
  std::size_t count;
  SpectralBounds bounds;
  std::function<bool(const ComplexVector&)> accepts;  ///< The search passes over other vectors.
};

/// Whether a wave of this squared index keeps a part of itself over a wavelength: Im n < Re n / 2.
inline bool propagates(std::complex<double> value) {
  return 3 * std::abs(value.imag()) < 4 * value.real();
}

/// Those of the highest real part, by falling real part. Of those that do not propagate, it
/// finds the ones near the real axis. There are more where the last is degenerate, and fewer if the
/// matrix has no more.
std::vector<EigenPair> highest_eigenpairs(int size, const std::vector<SparseEntry>& entries,
                                          const WantedPairs& wanted);

}  // namespace fdtdk::fdtd
