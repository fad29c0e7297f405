#pragma once

#include <fdtdk/image/least_squares.hpp>

#include "image/checks.hpp"
#include "image/least_squares/pcg.hpp"

namespace fdtdk::image::detail {

/// Runs iterations of pcg.hpp in fewer passes than LeastSquaresProblem::multiply allows.
class FusedIterations {
 public:
  /// Queues `most` iterations or fewer, and returns how many.
  virtual int iterate(Context& context, const PcgVectors& vectors, int most) = 0;

 protected:
  ~FusedIterations() = default;
};

/// The iterations between two convergence checks on the host.
constexpr int iterations_between_checks = 20;

void require_2d(const Checks& checks, const Named& image);
void check_settings(const Checks& checks, const LeastSquares& settings);

/// `minimise` for checked arguments. It goes on counting in `report`, and returns false if the
/// progress callback stopped it.
bool run_solver(Context& context, const char* operation, LeastSquaresProblem& problem,
                FusedIterations* fused, const ImageView& x, const LeastSquares& settings,
                LeastSquaresReport& report);

}  // namespace fdtdk::image::detail
