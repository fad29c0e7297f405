#pragma once

// The order of a reduction depends on the number of values alone, so every device gives the same
// bits. Tile k goes to group k % groups, which keeps one double for each place in a tile. A group's
// doubles are folded in a fixed tree, and then those of all groups in the same way. The product of
// two floats is exact as a double, so fusing it with the addition changes nothing.

#include "image/cell.hpp"

namespace fdtdk::image::detail {

constexpr int reduction_threads = 256;
constexpr int reduction_tile = 4 * reduction_threads;
constexpr int most_groups = 512;

// Engine::partials() holds a double for each group, the result, and the count of finished groups.
constexpr int result_slot = most_groups;
constexpr int ticket_slot = most_groups + 1;
constexpr int partials_size = most_groups + 2;

struct Reduce {
  Reduction reduction;
  const float* a;
  const float* b;  ///< Null, but for a dot product.
  Offset count;
  double* partials;
  double* result;
};

template <Reduction reduction, bool two_arrays = false>
struct Rule {
  static constexpr bool is_dot = two_arrays;

  FDTDK_CELL static double start() {
    if (reduction == Reduction::minimum) return infinity();
    return reduction == Reduction::maximum ? -infinity() : 0;
  }
  FDTDK_CELL static double term(double a, double b) {
    if (is_dot) return a * b;
    if (reduction == Reduction::sum_of_squares) return a * a;
    return reduction == Reduction::l1_norm ? fabs(a) : a;
  }
  FDTDK_CELL static double fold(double a, double b) {
    if (reduction == Reduction::minimum) return least(a, b);
    return reduction == Reduction::maximum ? greatest(a, b) : a + b;
  }
  FDTDK_CELL static double fold_four(const double* x) {
    return fold(fold(x[0], x[1]), fold(x[2], x[3]));
  }
};

/// Calls `work` with the job's rule.
template <class Work>
FDTDK_CELL void with_rule(const Reduce& job, const Work& work) {
  if (job.b != nullptr) return work(Rule<Reduction::sum, true>());
  switch (job.reduction) {
    case Reduction::sum:
      return work(Rule<Reduction::sum>());
    case Reduction::sum_of_squares:
      return work(Rule<Reduction::sum_of_squares>());
    case Reduction::l1_norm:
      return work(Rule<Reduction::l1_norm>());
    case Reduction::minimum:
      return work(Rule<Reduction::minimum>());
    case Reduction::maximum:
      return work(Rule<Reduction::maximum>());
  }
}

}  // namespace fdtdk::image::detail
