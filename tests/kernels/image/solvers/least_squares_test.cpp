// The solver against problems with known answers, and against the costs of Opt's examples.

#include <cmath>

#include "image/least_squares/shading_cells.hpp"
#include "kernels/image/solvers/data.hpp"
#include "kernels/image/solvers/solver_test.hpp"

namespace fdtdk::test::solvers {
namespace {

using namespace image;

using MinimiseLong = SolverTest;
using MinimiseRefusal = SolverTest;
using Rigid = SolverTest;
using RigidLong = SolverTest;
using RigidRefusal = SolverTest;
using FromShading = SolverTest;
using FromShadingLong = SolverTest;
using FromShadingRefusal = SolverTest;

/// The residuals are atan(x), whose Newton steps overshoot more and more from |x| = 1.39 on.
class Arctangent : public LeastSquaresProblem {
 public:
  explicit Arctangent(const Image& x)
      : work_(x.device(), x.grid()), squares_(x.device(), x.grid()) {}

  double cost(Context& context, const ConstImageView& x) override {
    apply(context, Binary::atan2, x, 1, work_);
    return reduce(context, Reduction::sum_of_squares, work_) / 2;
  }
  void linearise(Context& context, const ConstImageView& x, const ImageView& gradient,
                 const ImageView& diagonal) override {
    combine(context, x, x, 1, 1, work_);
    apply(context, Binary::divide, slope_factor, work_, work_);
    apply(context, Binary::atan2, x, 1, gradient);
    apply(context, Binary::multiply, gradient, work_, gradient);
    apply(context, Binary::multiply, work_, work_, squares_);
    assign(context, squares_, diagonal);
  }
  void multiply(Context& context, const ConstImageView& /*x*/, const ConstImageView& direction,
                const ImageView& out) override {
    apply(context, Binary::multiply, squares_, direction, out);
  }

  double slope_factor = 1;

 private:
  Image work_, squares_;
};

Image ramp(const Device& device, double first) {
  return drawn(device, {3, 1}, 1, [&](int, double x, double, double) { return first + x / 10; });
}

TEST_F(MinimiseLong, GaussNewtonTakesNewtonsStepsAndConverges) {
  Image x = ramp(device, 0.8);
  Arctangent problem(x);
  LeastSquares settings{Method::gauss_newton};
  settings.progress = [](const LeastSquaresReport&) { return false; };
  EXPECT_EQ(minimise(context, problem, x, settings).steps, 1);
  EXPECT_NEAR(x.download()[2], 1 - 2 * std::atan(1.0), 1e-5);
  const LeastSquaresReport report = minimise(context, problem, x, {Method::gauss_newton, 30, 3});
  EXPECT_TRUE(report.converged);
  EXPECT_LT(report.cost, 1e-20);
}

TEST_F(MinimiseLong, GaussNewtonSaysThatItDivergedWhereLevenbergMarquardtConverges) {
  Image x = ramp(device, 2);
  const std::vector<float> start = x.download();
  Arctangent problem(x);
  EXPECT_TRUE(throws("diverged", "the cost rose from 1.9",
                     [&] { minimise(context, problem, x, {Method::gauss_newton, 2, 3}); }));
  EXPECT_EQ(x.download(), start);

  LeastSquares settings{Method::levenberg_marquardt, 40, 3};
  std::vector<double> costs;
  settings.progress = [&](const LeastSquaresReport& now) {
    costs.push_back(now.cost);
    return now.cost > 1e-12;
  };
  const LeastSquaresReport report = minimise(context, problem, x, settings);
  EXPECT_LT(report.cost, 1e-12);
  EXPECT_EQ(costs.at(0), report.initial_cost);  // a step that was taken back
  EXPECT_TRUE(std::is_sorted(costs.rbegin(), costs.rend()));
}

TEST_F(MinimiseRefusal, NamesWhatIsNotFinite) {
  Image x = ramp(device, 0.5);
  Arctangent problem(x);
  problem.slope_factor = 1e30;
  EXPECT_TRUE(
      throws("diverged", "derivatives are not finite", [&] { minimise(context, problem, x); }));
  x = ramp(device, NAN);
  EXPECT_TRUE(throws("invalid-argument", "the cost at the start is",
                     [&] { minimise(context, problem, x); }));
}

Image square(const Device& device, const Grid& grid) {
  return drawn(device, grid, 1, [](int, double x, double y, double) {
    return x >= 4 && x <= 14 && y >= 5 && y <= 12;
  });
}

/// Turns the square by a quarter, about (10, 10), in samples that are twice as high as wide.
RigidDeformation quarter_turn() {
  RigidDeformation settings;
  for (const auto& [x, y] : {std::pair(4, 5), {14, 12}, {14, 5}}) {
    settings.handles.push_back({{x, y}, {10 - 2.0 * (y - 10), 10 + 0.5 * (x - 10)}});
  }
  settings.stages = 2;
  settings.solver = {Method::gauss_newton, 6, 50};
  return settings;
}

Grid tall_samples(std::int64_t width, std::int64_t height) {
  Grid grid(width, height);
  grid.spacing = {0.25, 0.5, 1};
  return grid;
}

void expect_quarter_turn(Context& context, const Grid& grid, const RigidDeformation& settings) {
  const Image mask = square(context.device(), grid);
  Image displacement = Image::field(context.device(), grid);
  const LeastSquaresReport report = deform_rigidly(context, mask, displacement, settings);
  EXPECT_EQ(report.stage, 2);
  EXPECT_LT(report.cost, 1e-6);
  Image exact = drawn(context.device(), grid, 2, [](int axis, double x, double y, double) {
    const double dx = 0.25 * (x - 10);
    const double dy = 0.5 * (y - 10);
    return axis == 0 ? -dy - dx : dx - dy;
  });
  apply(context, Binary::multiply, mask, exact, exact);
  EXPECT_LT(distance(displacement.download(), exact.download()), 1e-3);
}

TEST_F(RigidLong, FindsARotationAtNoCost) {
  expect_quarter_turn(context, tall_samples(23, 17), quarter_turn());
}

TEST_F(RigidLong, FindsItByLevenbergMarquardtAndInAnImageTooLargeForOneLaunch) {
  RigidDeformation settings = quarter_turn();
  if (device.is_gpu()) expect_quarter_turn(context, tall_samples(1100, 1000), settings);
  settings.solver = {Method::levenberg_marquardt, 30};
  expect_quarter_turn(context, tall_samples(23, 17), settings);
}

TEST_F(Rigid, TakesTheSameFirstIterationsInOneLaunchAsInMany) {
  RigidDeformation settings = quarter_turn();
  settings.stages = 1;
  settings.solver = {Method::gauss_newton, 1, 2};
  const auto cost_on = [&](const Grid& grid) {
    Image displacement = Image::field(device, grid);
    return deform_rigidly(context, square(device, grid), displacement, settings).cost;
  };
  const double cost = cost_on(tall_samples(300, 17));
  EXPECT_NEAR(cost_on(tall_samples(1025, 1024)), cost, 1e-4 * cost);
}

TEST_F(RigidLong, PinsTheEdgeOrElseFollowsASingleHandle) {
  const Image mask = drawn(device, {9, 7}, 1, [](auto...) { return 1; });
  Image displacement = Image::field(device, mask.grid());
  RigidDeformation settings;
  settings.handles = {{{4, 3}, {5, 3}}};
  deform_rigidly(context, mask, displacement, settings);
  EXPECT_NEAR(displacement.download()[3 * 9 + 4], 1, 1e-3);
  EXPECT_NEAR(displacement.download()[3 * 9 + 8], 0, 1e-3);
  settings.pin_edge = false;
  for (const Method method : {Method::gauss_newton, Method::levenberg_marquardt}) {
    settings.solver.method = method;
    EXPECT_LT(deform_rigidly(context, mask, displacement, settings).cost, 1e-9);
    // It is free to turn about the handle, which leaves the mean as it is.
    EXPECT_NEAR(reduce(context, Reduction::sum, displacement.channel(0)) / (9 * 7), 1, 1e-4);
  }
}

TEST_F(Rigid, IsDrawnWithoutHolesWhereItIsStretched) {
  const Grid grid = tall_samples(40, 30);
  const Image colours = drawn(device, grid, 2, [](int channel, double x, double y, double) {
    return channel == 0 ? x : y;
  });
  const Image doubling = drawn(device, grid, 2, [](int axis, double x, double y, double) {
    return axis == 0 ? 0.25 * x : 0.5 * y;
  });
  Image out = drawn(device, grid, 2, [](auto...) { return -1; });
  draw_deformed(context, colours, square(device, grid), doubling, out);
  const Image expected = drawn(device, grid, 2, [](int channel, double x, double y, double) {
    const bool is_covered = x >= 8 && x <= 28 && y >= 10 && y <= 24;
    return is_covered ? (channel == 0 ? x : y) / 2 : -1;
  });
  EXPECT_LT(distance(out.download(), expected.download()), 1e-5);
}

TEST_F(RigidLong, TheCatHasOptsCosts) {
  Cat cat(device);
  Image displacement = Image::field(device, cat.mask.grid());
  RigidDeformation at_once = cat.settings;
  at_once.stages = 1;
  at_once.solver = {Method::gauss_newton, 1, 1};
  const LeastSquaresReport first = deform_rigidly(context, cat.mask, displacement, at_once);
  EXPECT_EQ(first.initial_cost, 2219700);
  EXPECT_NEAR(first.cost, 1774.34053, 2e-3);

  std::vector<double> costs;
  cat.settings.solver.progress = [&](const LeastSquaresReport& now) {
    costs.push_back(now.cost);
    return now.steps < 8;
  };
  const LeastSquaresReport stage = deform_rigidly(context, cat.mask, displacement, cat.settings);
  RecordProperty("costs", testing::PrintToString(first.cost) + testing::PrintToString(costs));
  EXPECT_EQ(stage.linear_iterations, 3200);
  EXPECT_NEAR(stage.initial_cost, 6148.753463, 2e-3);
  EXPECT_NEAR(stage.cost, 0.078498, 2e-5);
  const std::size_t documented = 32 * cat.mask.size() * sizeof(float) + 32768;
  EXPECT_LE(context.scratch_bytes(), documented);
}

TEST_F(RigidLong, RepeatsBitForBit) {
  Cat cat(device);
  cat.settings.stages = 1;
  cat.settings.solver = {Method::levenberg_marquardt, 2, 20};
  Image first = Image::field(device, cat.mask.grid());
  Image second = Image::field(device, cat.mask.grid());
  deform_rigidly(context, cat.mask, first, cat.settings);
  const std::size_t warm = context.scratch_bytes();
  deform_rigidly(context, cat.mask, second, cat.settings);
  EXPECT_EQ(first.download(), second.download());
  EXPECT_EQ(context.scratch_bytes(), warm);
}

TEST_F(RigidRefusal, NamesTheFaultAndWritesNothing) {
  const Image mask = square(device, {23, 17});
  Image displacement = noise_field(device, mask.grid());
  const std::vector<float> before = displacement.download();
  RigidDeformation settings;
  const auto refused = [&](const char* phrase, const ConstImageView& shape) {
    return throws("invalid-argument", phrase,
                  [&] { deform_rigidly(context, shape, displacement, settings); });
  };
  EXPECT_TRUE(refused("is 23x17x2, and must be 2D", square(device, {23, 17, 2})));
  EXPECT_TRUE(refused("overlaps the mask", displacement.channel(1)));
  for (const auto& [phrase, handle] :
       {std::pair("(23, 5) is outside the image", Handle{{23, 5}, {}}),
        {"(1, 1) is outside the shape", {{1, 1}, {}}},
        {"(5, 6) is given twice", {{5, 6}, {}}},
        {"target is inf", {{6, 6}, {INFINITY, 0}}}}) {
    settings.handles = {{{5, 6}, {5, 7}}, handle};
    EXPECT_TRUE(refused(phrase, mask));
  }
  settings.solver.max_linear_iterations = 0;
  EXPECT_TRUE(refused("max_linear_iterations is 0", mask));
  settings.fit = 1e-50;
  EXPECT_TRUE(refused("fit is 1e-50, which is beyond the range of a float", mask));
  settings.rigidity = 0;
  EXPECT_TRUE(refused("rigidity is 0", mask));
  EXPECT_EQ(displacement.download(), before);
}

/// A rough wall with holes, that is lit evenly.
struct Wall {
  explicit Wall(const Device& device)
      : depth(drawn(device, {13, 11}, 1,
                    [](int, double x, double y, double) {
                      if (y == 4 && x < 2) return x == 0 ? -HUGE_VAL : 0.0;
                      return 2 + 0.002 * std::sin(7 * x + x * y);
                    })),
        intensity(drawn(device, depth.grid(), 1, [](auto...) { return 0.5; })),
        continuity(drawn(device, depth.grid(), 2,
                         [](int, double x, double y, double) { return x != y; })) {
    settings.focal_length = {90, 110};
    settings.principal_point = {6, 4};
    settings.lighting = {0.6, 0.3, 0.1, -0.2, -0.04, 0.15, 0.02, -0.25, 0.01};
  }

  Image depth, intensity, continuity;
  Shading settings;
};

TEST_F(FromShading, SmoothsAnEvenlyLitWallAndKeepsItsHoles) {
  for (const Method method : {Method::gauss_newton, Method::levenberg_marquardt}) {
    Wall wall(device);
    wall.settings.solver = {method, 2, 6};
    const LeastSquaresReport report = shape_from_shading(
        context, wall.depth, wall.intensity, wall.continuity, wall.depth, wall.settings);
    EXPECT_LT(report.cost, 0.1 * report.initial_cost);
    EXPECT_EQ(wall.depth.download()[4 * 13UL], -INFINITY);
    EXPECT_EQ(wall.depth.download()[4 * 13 + 1], 0);
  }
}

// Opt's schedule uses no diagonal, so its costs say nothing of it.
TEST(FromShadingCells, HaveTheDiagonalOfTheirProduct) {
  using namespace image::detail;
  const Wall wall(Device::cpu());
  const std::size_t count = wall.depth.size();
  std::vector<Jet> errors(count);
  std::vector<ShadingTerms> terms(count);
  std::vector<float> gates(count), diagonal(count), column(count), unit(count);
  const Extent extent{{13, 11, 1}};
  const ShadingScene scene{extent,
                           wall.depth.data(),
                           wall.intensity.data(),
                           wall.continuity.data(),
                           {0.1F, 0.08F},
                           {6, 4},
                           {0.6F, 0.3F, 0.1F, -0.2F, 0, 0.2F, 0.1F, 0.2F, 0.1F},
                           1,
                           0.1F,
                           2,
                           0.003F,
                           errors.data(),
                           gates.data(),
                           terms.data()};
  const auto run = [&](const auto& operation) {
    for (int i = 0; i < 13 * 11; ++i) operation(extent.cell(i % 13, i / 13, 0));
  };
  run(ShadingEvaluate{extent, scene, unit.data()});
  run(ShadingDiagonal{extent, scene, diagonal.data()});
  for (int i = 0; i < 13 * 11; ++i) {
    if (!scene.is_valid(i)) continue;
    unit[i] = 1;
    run(ShadingPush{extent, scene, unit.data()});
    run(ShadingPull{extent, scene, unit.data(), column.data()});
    unit[i] = 0;
    EXPECT_NEAR(diagonal[i], column[i], 1e-5 * column[i]) << i;
  }
}

TEST_F(FromShadingLong, TheScanHasOptsCosts) {
  DepthScan scan(device);
  std::vector<double> costs;
  scan.settings.solver.progress = [&](const LeastSquaresReport& now) {
    costs.push_back(now.cost);
    return device.is_gpu() || now.steps < 5;
  };
  const LeastSquaresReport report = shape_from_shading(context, scan.depth, scan.intensity,
                                                       scan.continuity, scan.depth, scan.settings);
  RecordProperty("cost", testing::PrintToString(report.cost));
  EXPECT_NEAR(report.initial_cost, 128.722776, 2e-4);
  EXPECT_NEAR(costs.at(0), 106.804383, 5e-4);
  EXPECT_NEAR(costs.at(1), 94.051337, 5e-4);
  EXPECT_NEAR(costs.at(4), 80.523882, 5e-3);
  EXPECT_LE(context.scratch_bytes(), 18 * scan.depth.size() * sizeof(float) + 32768);
  if (!device.is_gpu()) return;
  EXPECT_EQ(report.linear_iterations, 600);
  // Later steps amplify rounding: in double precision, changing the intensities by a part in 1e11
  // moves the last cost from 59.13 to 58.65.
  EXPECT_NEAR(report.cost, 58.916651, 0.01 * 58.916651);
}

TEST_F(FromShadingRefusal, OfUnitsThatTheDefaultWeightsDoNotSuit) {
  Wall wall(device);
  Image out(device, wall.depth.grid());
  const auto solve = [&] {
    return shape_from_shading(context, wall.depth, wall.intensity, wall.continuity, out,
                              wall.settings);
  };
  wall.settings.solver.max_steps = 2;
  const double cost_in_metres = solve().cost;
  apply(context, Binary::multiply, wall.depth, 1000, wall.depth);
  EXPECT_TRUE(throws("invalid-argument", "the default weights are for metres", solve));
  wall.settings.fit = wall.settings.smoothness = 100e-6;
  wall.settings.depth_edge = 10;
  EXPECT_NEAR(solve().cost / cost_in_metres, 1, 0.01);
  apply(context, Binary::multiply, wall.intensity, 255, wall.intensity);
  EXPECT_TRUE(throws("invalid-argument", "the default weights are for 0 to 1", solve));
}

TEST_F(FromShadingRefusal, NamesTheFaultAndWritesNothing) {
  Wall wall(device);
  const std::vector<float> before = wall.depth.download();
  const auto refused = [&](const char* phrase, const ConstImageView& continuity) {
    return throws("invalid-argument", phrase, [&] {
      shape_from_shading(context, wall.depth, wall.intensity, continuity, wall.depth,
                         wall.settings);
    });
  };
  EXPECT_TRUE(refused("the continuity has 1 channel", wall.intensity));
  wall.intensity.upload(std::vector<float>(before.size(), NAN));
  EXPECT_TRUE(refused("the cost at the start is", wall.continuity));
  wall.settings.shading = 1e50;
  EXPECT_TRUE(refused("shading is 1e+50, which is beyond", wall.continuity));
  wall.settings.focal_length = {};
  EXPECT_TRUE(refused("focal_length is 0", wall.continuity));
  EXPECT_EQ(wall.depth.download(), before);
}

}  // namespace
}  // namespace fdtdk::test::solvers
