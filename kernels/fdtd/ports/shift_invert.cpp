// Arnoldi's method on the inverse of the shifted matrix, from several vectors at once, so that it
// finds degenerate eigenvalues. Those that converge slowly get a shift of their own, and so do
// those that loss has moved off the real axis.

#include <Eigen/SparseLU>
#include <algorithm>
#include <cmath>
#include <iterator>
#include <random>
#include <type_traits>

#include "fdtd/ports/linear_algebra.hpp"
#include "fdtd/scene/validate.hpp"

namespace fdtdk::fdtd {
namespace {

struct RitzPair {
  std::complex<double> value;
  ComplexVector coordinates;
  bool has_converged;
};

template <class Scalar>
class Krylov {
 public:
  using Sparse = Eigen::SparseMatrix<Scalar>;

  Krylov(const Sparse& matrix, Scalar shift, Eigen::Index block)
      : size_(matrix.rows()), shift_(shift), basis_(size_, std::min(block, size_)) {
    Sparse identity(size_, size_);
    identity.setIdentity();
    // The diagonal is nearly always a good pivot, and keeps the factors sparse.
    factors_.setPivotThreshold(0.01);
    factors_.compute(Sparse(matrix - shift * identity));
    if (factors_.info() != Eigen::Success)
      refuse("the mode solver cannot factorise its matrix: " + factors_.lastErrorMessage());
    while (vectors_ < basis_.cols()) append_random();
  }

  void extend(Eigen::Index steps) {
    steps = std::min(steps, size_);
    basis_.conservativeResize(size_, std::min(vectors_ + steps - steps_, size_));
    projection_.conservativeResizeLike(Dense::Zero(basis_.cols(), steps));
    for (; steps_ < steps; ++steps_) {
      Vector image = basis_.col(steps_);
      image = factors_.solve(image).eval();
      const double before = image.norm();
      projection_.col(steps_).head(vectors_) = orthogonalise(image);
      if (vectors_ == size_) continue;
      if (image.norm() <= 1e-13 * before) {
        append_random();
      } else {
        projection_(vectors_, steps_) = image.norm();
        basis_.col(vectors_++) = image.normalized();
      }
    }
  }

  /// Those below `ceiling`, from the nearest to the shift.
  std::vector<RitzPair> ritz_pairs(double ceiling) const {
    DenseMatrix square(steps_, steps_);
    for (Eigen::Index i = 0; i < steps_; ++i) {
      for (Eigen::Index j = 0; j < steps_; ++j) square(i, j) = projection_(i, j);
    }
    std::vector<RitzPair> pairs;
    for (EigenPair& pair : eigenpairs(square)) {
      const std::complex<double> value = shift_ + 1.0 / pair.value;
      if (!(value.real() < ceiling)) continue;
      double residual = 0;
      for (Eigen::Index i = steps_; i < vectors_; ++i) {
        std::complex<double> sum;
        for (Eigen::Index j = 0; j < steps_; ++j) sum += projection_(i, j) * pair.vector[j];
        residual += std::abs(sum);
      }
      pairs.push_back({value, std::move(pair.vector), residual <= 1e-10 * std::abs(pair.value)});
    }
    std::stable_sort(pairs.begin(), pairs.end(), [&](const RitzPair& a, const RitzPair& b) {
      return std::abs(a.value - shift_) < std::abs(b.value - shift_);
    });
    return pairs;
  }

  EigenPair expand(const RitzPair& pair) const {
    ComplexVector vector(size_);
    for (Eigen::Index j = 0; j < steps_; ++j)
      Eigen::VectorXcd::Map(vector.data(), size_) += pair.coordinates[j] * basis_.col(j);
    return {pair.value, std::move(vector)};
  }

 private:
  using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;
  using Vector = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;

  /// Returns what it has taken away. The second pass takes what rounding left.
  Vector orthogonalise(Vector& vector) const {
    Vector total = Vector::Zero(vectors_);
    for (int pass = 0; pass < 2; ++pass) {
      const Vector parts = basis_.leftCols(vectors_).adjoint() * vector;
      vector.noalias() -= basis_.leftCols(vectors_) * parts;
      total += parts;
    }
    return total;
  }

  void append_random() {
    Vector vector(size_);
    for (Eigen::Index i = 0; i < size_; ++i)
      vector[i] = std::ldexp(static_cast<double>(random_()), -31) - 1;
    orthogonalise(vector);
    basis_.col(vectors_++) = vector.normalized();
  }

  Eigen::Index size_;
  Scalar shift_;
  Eigen::SparseLU<Sparse> factors_;
  Dense basis_, projection_;
  Eigen::Index vectors_ = 0, steps_ = 0;
  std::mt19937 random_;  // NOLINT(cert-msc32-c,cert-msc51-cpp): every run and rank must agree
};

/// What the search around one shift has found.
struct Stage {
  std::vector<RitzPair> pairs;
  std::size_t good = 0;          ///< So many of the first have converged, and part no twins.
  std::vector<EigenPair> taken;  ///< The wanted ones among those.
};

template <class Scalar>
Stage search_around(const Eigen::SparseMatrix<Scalar>& matrix, const WantedPairs& wanted,
                    Eigen::Index block, std::size_t missing, double shift, double ceiling) {
  Krylov<Scalar> krylov(matrix, shift, block);
  const auto least_steps = static_cast<Eigen::Index>(12 * block + 4 * missing);
  Stage stage;
  const auto may_be_twins = [&pairs = stage.pairs, shift](std::size_t i) {
    return i > 0 && i < pairs.size() &&
           (is_degenerate(pairs[i].value, pairs[i - 1].value) ||
            std::abs(pairs[i].value - pairs[i - 1].value) <
                1e-3 * std::abs(pairs[i].value - shift));
  };
  auto& [pairs, good, taken] = stage;
  for (Eigen::Index half = 2; half <= 4 && taken.size() < missing; ++half) {
    krylov.extend(least_steps * half / 2);
    pairs = krylov.ritz_pairs(ceiling);
    for (good = 0; good < pairs.size() && pairs[good].has_converged;) ++good;
    while (may_be_twins(good)) --good;
    taken.clear();
    for (std::size_t i = 0; i < good && (taken.size() < missing || may_be_twins(i)); ++i) {
      EigenPair pair = krylov.expand(pairs[i]);
      if (wanted.accepts(pair.vector)) taken.push_back(std::move(pair));
    }
  }
  return stage;
}

template <class Scalar>
std::vector<EigenPair> search(const Eigen::SparseMatrix<Scalar>& matrix, const WantedPairs& wanted,
                              Eigen::Index block) {
  std::vector<EigenPair> found;
  double shift = wanted.bounds.top;
  double ceiling = HUGE_VAL;
  for (int idle_stages = 0; idle_stages < 8;) {
    auto [pairs, good, taken] =
        search_around(matrix, wanted, block, wanted.count - found.size(), shift, ceiling);
    std::move(taken.begin(), taken.end(), std::back_inserter(found));
    double lowest = HUGE_VAL;
    for (std::size_t i = 0; i < good; ++i) lowest = std::min(lowest, pairs[i].value.real());
    const auto next = std::find_if(pairs.begin(), pairs.end(), [&](const RitzPair& pair) {
      return pair.value.real() < lowest;
    });
    if (found.size() >= wanted.count || next == pairs.end()) return found;
    if (good > 0) ceiling = (lowest + next->value.real()) / 2;
    idle_stages = good > 0 ? 0 : idle_stages + 1;
    shift = next->value.real() + 0.03 * std::abs(shift - next->value.real());
  }
  refuse("the mode solver has not converged", {"ask for fewer modes, or make the plane smaller"});
}

void sort_by_real_part(std::vector<EigenPair>& pairs) {
  std::stable_sort(pairs.begin(), pairs.end(), [](const EigenPair& a, const EigenPair& b) {
    return a.value.real() > b.value.real();
  });
}

/// A real shift is nearer to a low eigenvalue without loss than to a high one with it. So this
/// searches the strip beyond the last of `found` again, at heights that halve.
void add_lossy(const Eigen::SparseMatrix<std::complex<double>>& matrix, const WantedPairs& wanted,
               Eigen::Index block, std::vector<EigenPair>& found) {
  const std::size_t count = wanted.count;
  const SpectralBounds& bounds = wanted.bounds;
  if (found.size() < count) return;
  const auto least = [&] { return std::max(found[count - 1].value.real(), 0.0); };
  const double top = std::max(bounds.top, 1.001 * found[0].value.real());
  const double width = top - least();
  std::vector<std::complex<double>> shifts;
  // Below that height, the real shift has missed only what is degenerate with the last.
  double height = std::min(bounds.loss, 4 * top / 3);
  while (height * height > 2e-5 * top * width) {
    shifts.emplace_back(top, height);
    height = height < width / 2 ? 0 : height / 2;
  }
  const std::size_t most_shifts = shifts.size() + 4 + count;
  for (std::size_t i = 0; i < std::min(shifts.size(), most_shifts); ++i) {
    Krylov<std::complex<double>> krylov(matrix, shifts[i], block);
    krylov.extend(static_cast<Eigen::Index>(16 * block + 8 * count));
    const auto known = static_cast<std::ptrdiff_t>(found.size());
    for (const RitzPair& pair : krylov.ritz_pairs(top)) {
      const auto is_twin = [&](const EigenPair& old) {
        return is_degenerate(old.value, pair.value);
      };
      if (std::any_of(found.begin(), found.begin() + known, is_twin)) continue;
      EigenPair whole = krylov.expand(pair);
      const bool is_wanted =
          pair.value.real() > least() && propagates(pair.value) && wanted.accepts(whole.vector);
      if (!pair.has_converged) {
        if (is_wanted) shifts.push_back(pair.value + 0.03 * (shifts[i] - pair.value));
        break;
      }
      if (is_wanted) found.push_back(std::move(whole));
    }
    sort_by_real_part(found);
  }
}

template <class Scalar, class Convert>
std::vector<EigenPair> solve_as(int size, const std::vector<SparseEntry>& entries,
                                const WantedPairs& wanted, const Convert& convert) {
  std::vector<Eigen::Triplet<Scalar>> triplets;
  triplets.reserve(entries.size());
  double largest = 0;
  for (const SparseEntry& entry : entries) {
    triplets.emplace_back(entry.row, entry.column, convert(entry.value));
    largest = std::max(largest, std::abs(entry.value.real()));
  }
  Eigen::SparseMatrix<Scalar> matrix(size, size);
  matrix.setFromTriplets(triplets.begin(), triplets.end());
  // Within one material, the terms that couple the components cancel but for rounding.
  matrix.prune(Scalar(largest), 1e-15);

  // A search from n vectors finds an eigenvalue at most n times.
  for (Eigen::Index block = 2;; block *= 2) {
    std::vector<EigenPair> found = search(matrix, wanted, block);
    sort_by_real_part(found);
    if constexpr (!std::is_same_v<Scalar, double>) add_lossy(matrix, wanted, block, found);
    const auto fills_block = [&](const EigenPair& pair) {
      return std::count_if(found.begin(), found.end(), [&](const EigenPair& other) {
               return is_degenerate(pair.value, other.value);
             }) >= block;
    };
    if (std::any_of(found.begin(), found.end(), fills_block)) continue;
    std::size_t kept = std::min(wanted.count, found.size());
    while (kept < found.size() && is_degenerate(found[kept - 1].value, found[kept].value)) ++kept;
    found.resize(kept);
    return found;
  }
}

}  // namespace

std::vector<EigenPair> highest_eigenpairs(int size, const std::vector<SparseEntry>& entries,
                                          const WantedPairs& wanted) {
  if (size == 0) return {};
  const auto is_real = [](const SparseEntry& entry) { return entry.value.imag() == 0; };
  if (!std::all_of(entries.begin(), entries.end(), is_real))
    return solve_as<std::complex<double>>(size, entries, wanted, [](auto x) { return x; });
  std::vector<EigenPair> found =
      solve_as<double>(size, entries, wanted, [](auto x) { return x.real(); });
  for (EigenPair& pair : found) {
    if (is_degenerate(pair.value, std::conj(pair.value))) pair.value.imag(0);
  }
  return found;
}

}  // namespace fdtdk::fdtd
