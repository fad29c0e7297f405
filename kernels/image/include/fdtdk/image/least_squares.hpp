#pragma once

// Nonlinear least squares without a matrix, and two problems on it. A cost is always half the sum
// of the squared residuals.

#include <array>
#include <cstdint>
#include <fdtdk/image/context.hpp>
#include <fdtdk/image/image.hpp>
#include <functional>
#include <vector>

namespace fdtdk::image {

/// Gauss-Newton takes every step in full. Levenberg-Marquardt damps its steps, rejects those
/// that do not lower the cost, and ends each linear solve once more iterations would gain little.
enum class Method { gauss_newton, levenberg_marquardt };

struct LeastSquaresReport {
  /// From 1. Only deform_rigidly has more than one. The counts are of all stages so far, and the
  /// rest is of this one.
  int stage = 1;
  int steps = 0;
  std::int64_t linear_iterations = 0;
  double initial_cost = 0;
  double cost = 0;
  bool converged = false;
};

struct LeastSquares {
  Method method = Method::levenberg_marquardt;
  int max_steps = 50;
  /// Conjugate-gradient iterations in each step.
  int max_linear_iterations = 400;
  /// Jacobi preconditioning, by the diagonal of J^T J.
  bool precondition = true;
  /// The solver has converged once a step changes the cost by less than this part of it. With 0,
  /// Gauss-Newton runs every step and every iteration, unless nothing at all is left to gain.
  double tolerance = 1e-6;
  /// Called after each step. Returning false stops the solver.
  std::function<bool(const LeastSquaresReport&)> progress = nullptr;
};

/// Residuals r(x), with the Jacobian J. Every view has the shape of the unknowns, and is in the
/// memory of the context's device. Queue GPU work on the context's stream.
class FDTDK_API LeastSquaresProblem {
 public:
  virtual ~LeastSquaresProblem() = default;

  virtual double cost(Context& context, const ConstImageView& x) = 0;
  /// Writes J^T r, and the diagonal of J^T J or an estimate of it.
  virtual void linearise(Context& context, const ConstImageView& x, const ImageView& gradient,
                         const ImageView& diagonal) = 0;
  /// out = J^T J direction. The last call of the other two was linearise, with this x.
  virtual void multiply(Context& context, const ConstImageView& x, const ConstImageView& direction,
                        const ImageView& out) = 0;
};

/// Improves x. If the cost ends above its start or is no longer finite, it throws `diverged`, and
/// x is the best that it found.
FDTDK_API LeastSquaresReport minimise(Context& context, LeastSquaresProblem& problem,
                                      const ImageView& x, const LeastSquares& settings = {});

/// Drags one sample. Both are indices, x first.
struct Handle {
  std::array<std::int64_t, 2> sample = {};
  std::array<double, 2> target = {};
};

struct RigidDeformation {
  std::vector<Handle> handles;
  /// The weights of the squared residuals.
  double rigidity = 0.01;
  double fit = 100;
  /// Holds the samples of the shape that lie on the image's edge in place.
  bool pin_edge = true;
  /// The handles move in this many equal parts, with a solve after each.
  int stages = 19;
  /// Gauss-Newton overshoots where the shape is stretched to more than twice its length.
  LeastSquares solver = {Method::levenberg_marquardt, 8};
};

/// Deforms a 2D shape, the samples where `mask` is positive, as rigidly as possible. Sample x goes
/// to x + displacement(x), which is 0 outside the shape. An error leaves `displacement` as it was.
FDTDK_API LeastSquaresReport deform_rigidly(Context& context, const ConstImageView& mask,
                                            const ImageView& displacement,
                                            const RigidDeformation& settings);

/// Draws the shape's part of `in` where the displacement takes it, as a mesh of triangles without
/// holes. Triangles that are flipped are left out, and what none covers keeps its value in `out`.
FDTDK_API void draw_deformed(Context& context, const ConstImageView& in, const ConstImageView& mask,
                             const ConstImageView& displacement, const ImageView& out);

struct Shading {
  /// Of the pinhole camera, in samples, x first. The grid's spacing plays no part.
  std::array<double, 2> focal_length = {};
  std::array<double, 2> principal_point = {};
  /// The factors of 1, y, z, x, xy, yz, 2zz - xx - yy, zx and xx - yy, of the unit normal.
  std::array<double, 9> lighting = {};
  /// The weights of the squared residuals. The defaults are for depths in metres and intensities
  /// from 0 to 1, and are refused for data that is clearly in other units.
  double fit = 100;
  double smoothness = 100;
  double shading = 1;
  /// A jump in depth from this size on is an edge, and is not smoothed.
  double depth_edge = 0.01;
  LeastSquares solver = {Method::gauss_newton, 60, 10, false};
};

/// Adds to a 2D depth map the detail that its shading shows. A depth that is not positive and
/// finite is a hole, and is passed on. `continuity` is a field of weights, for the change of the
/// shading towards the next sample along x and y: 0 where the surface's colour changes, and in or
/// beside a hole or the image's outermost samples, else 1.
/// `out` may be `depth`, and an error leaves it as it was.
FDTDK_API LeastSquaresReport shape_from_shading(Context& context, const ConstImageView& depth,
                                                const ConstImageView& intensity,
                                                const ConstImageView& continuity,
                                                const ImageView& out, const Shading& settings);

}  // namespace fdtdk::image
