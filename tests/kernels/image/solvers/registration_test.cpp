// Registration against known warps.

#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "kernels/image/solvers/data.hpp"
#include "kernels/image/solvers/solver_test.hpp"

namespace fdtdk::test::solvers {
namespace {

using namespace image;

using Registering = SolverTest;
using RegisteringLong = SolverTest;
using RegisteringRefusal = SolverTest;

/// Two blobs, one in each channel, whose centres are in the world.
Image blobs(const Device& device, const Grid& grid, double shift, double unit = 1,
            double height = 1) {
  return drawn(device, grid, 2, [&](int channel, double x, double y, double z) {
    const Vector at = grid.to_world({x, y, z});
    const double dx = at[0] / unit - 14 - 8 * channel - shift;
    const double dy = at[1] / unit - 16;
    return height * std::exp(-(dx * dx + dy * dy) / 30);
  });
}

Registration briefly() {
  Registration settings;
  settings.max_iterations = 12;
  return settings;
}

TEST_F(RegisteringLong, FindsAShiftFromAnotherGridInAnyUnits) {
  for (const double unit : {1.0, 1e-6}) {
    Grid grid(37, 33);
    grid.spacing = {unit, unit, 1};
    const double height = unit == 1 ? 1 : 1e20;
    const Image fixed = blobs(device, grid, 0, unit, height);
    const Image moving = blobs(device, grid.resized({50, 41, 1}), 2, unit, height);
    Image displacement = Image::field(device, grid);
    const auto report = register_images(context, moving, fixed, displacement, briefly());
    EXPECT_LT(report.difference, 0.01 * report.initial_difference);
    EXPECT_NEAR(displacement.download()[16 * 37 + 18] / unit, 2, 0.15);
  }
}

TEST_F(Registering, LeavesEqualImagesAloneAndStopsWhenTold) {
  const Image fixed = blobs(device, {37, 33}, 0);
  Image displacement = noise_field(device, fixed.grid());
  EXPECT_EQ(register_images(context, fixed, fixed, displacement).iterations, 0);
  EXPECT_EQ(reduce(context, Reduction::l1_norm, displacement), 0);

  Registration settings;
  settings.progress = [](const RegistrationReport& now) { return now.iterations < 2; };
  const auto report =
      register_images(context, blobs(device, {37, 33}, 3), fixed, displacement, settings);
  EXPECT_EQ(report.iterations, 2);
  EXPECT_EQ(report.level, 0);
  EXPECT_LT(report.difference, 0.5 * report.initial_difference);
}

double least_jacobian(Context& context, const Image& displacement) {
  Image jacobian(context.device(), displacement.grid());
  jacobian_determinant(context, displacement, jacobian);
  return reduce(context, Reduction::minimum, jacobian);
}

double squared_difference(Context& context, const ConstImageView& a, const ConstImageView& b) {
  Image difference(context.device(), a.grid(), a.channels());
  combine(context, 1, a, -1, b, difference);
  return reduce(context, Reduction::sum_of_squares, difference);
}

TEST_F(RegisteringLong, NeverFoldsEvenWhereThatWouldPay) {
  const Image moving = noise_field(device, {40, 36});
  const Image fixed = blobs(device, moving.grid(), 0);
  Image displacement = Image::field(device, fixed.grid());
  Registration settings;
  settings.fluid = {0.05, 0, 1};
  settings.min_jacobian = 0.2;
  const auto report = register_images(context, moving, fixed, displacement, settings);
  EXPECT_GE(least_jacobian(context, displacement), 0.2);
  EXPECT_LT(report.least_jacobian, 0.21);
}

TEST_F(RegisteringLong, TheBrainPair) {
  const Image moving = load_png(device, "itk/BrainProtonDensitySliceBorder20.png");
  const Image fixed = load_png(device, "itk/BrainProtonDensitySliceBSplined10.png");
  Image displacement = Image::field(device, fixed.grid());
  Image warped(device, fixed.grid());
  const auto report = register_images(context, moving, fixed, displacement);
  warp(context, moving, displacement, warped);
  const double before = squared_difference(context, moving, fixed);
  const double after = squared_difference(context, warped, fixed);
  RecordProperty("left", testing::PrintToString(after / before));
  RecordProperty("jacobian", testing::PrintToString(report.least_jacobian));
  EXPECT_LT(after, 0.01 * before);
  EXPECT_GT(least_jacobian(context, displacement), 0.3);
  // The images are equally bright, so the intensity map changes little.
  EXPECT_NEAR(report.initial_difference / before, 1, 0.03);
  EXPECT_NEAR(report.difference / report.initial_difference, after / before, 0.001);
  EXPECT_GT(report.correlation, 0.999);
  EXPECT_EQ(report.least_jacobian, least_jacobian(context, displacement));
}

/// The RMS length of found - truth, where the mask is 1.
double rms_error(Context& context, const Image& found, const Image& truth, const Image& mask) {
  Image error = Image::field(context.device(), found.grid());
  combine(context, 1, found, -1, truth, error);
  apply(context, Binary::multiply, mask, error, error);
  return std::sqrt(dot(context, error, error) / reduce(context, Reduction::sum, mask));
}

/// ITK's brain slice at half its size, and its warp by a known displacement.
struct WarpedSlice {
  /// `motion(axis, x, y)` is in samples, at a place relative to the centre.
  template <class Motion>
  WarpedSlice(Context& context, Motion motion)
      : moving(context.device(), {110, 128}),
        fixed(context.device(), moving.grid()),
        tissue(context.device(), moving.grid()),
        truth(drawn(context.device(), moving.grid(), 2, [&](int axis, double x, double y, double) {
          return motion(axis, x - 55, y - 64);
        })) {
    const Image slice = load_png(context.device(), "itk/BrainProtonDensitySliceBorder20.png");
    downsample(context, slice,
               ImageView(slice.grid().resized(moving.grid().size), {moving.data(), moving.size()}));
    warp(context, moving, truth, fixed, {Interpolation::cubic});
    apply(context, Binary::less, 0.15, fixed, tissue);
  }

  /// The RMS error in the tissue, in samples.
  double error_from(Context& context, const Image& image) {
    Image found = Image::field(context.device(), fixed.grid());
    report = register_images(context, image, fixed, found);
    return rms_error(context, found, truth, tissue);
  }

  Image moving, fixed, tissue, truth;
  RegistrationReport report;
};

/// 2.1 samples RMS.
double ripple(int axis, double x, double y) {
  return 3 * std::sin((axis == 0 ? y : x) / 15) * std::cos((axis == 0 ? x : y) / 22);
}

TEST_F(RegisteringLong, IsBlindToBrightnessAndContrast) {
  WarpedSlice slice(context, ripple);
  const std::vector<float> values = slice.moving.download();
  using Change = std::function<double(double value, double x, double y)>;
  const std::pair<const char*, Change> changes[] = {
      {"none", [](double v, double, double) { return v; }},
      {"gain", [](double v, double, double) { return 1.3 * v; }},
      {"units", [](double v, double, double) { return 4000 * v - 1e6; }},
      {"negative", [](double v, double, double) { return 1 - v; }},
      {"gamma", [](double v, double, double) { return std::pow(v, 0.6); }},
      {"bias", [](double v, double x, double y) { return v * (0.7 + x / 200 + y * y / 8e4); }},
      {"hot pixels", [](double v, double x, double y) { return x == 31 && y == 57 ? 1e6 : v; }}};
  for (const auto& named : changes) {
    std::size_t next = 0;
    const Image changed =
        drawn(device, slice.moving.grid(), 1,
              [&](int, double x, double y, double) { return named.second(values[next++], x, y); });
    const double error = slice.error_from(context, changed);
    RecordProperty(named.first, testing::PrintToString(error));
    EXPECT_LT(error, 0.35) << named.first;
    EXPECT_LT(slice.report.difference, 0.05 * slice.report.initial_difference) << named.first;
  }
}

TEST_F(RegisteringLong, ReportsLittleGainForImagesThatWereAligned) {
  WarpedSlice slice(context, [](auto...) { return 0.0; });
  const Image noise = noise_field(device, slice.moving.grid());
  combine(context, 1.3, slice.fixed, 0.02, noise.channel(0), slice.fixed);
  EXPECT_LT(slice.error_from(context, slice.moving), 0.15);
  // A smooth displacement can fit a little of the noise.
  EXPECT_GT(slice.report.difference, 0.8 * slice.report.initial_difference);
}

TEST_F(RegisteringLong, FindsARotationAndAFarShift) {
  WarpedSlice turned(context, [](int axis, double x, double y) {
    return (std::cos(0.35) - 1) * (axis == 0 ? x : y) + std::sin(0.35) * (axis == 0 ? -y : x);
  });
  const double error = turned.error_from(context, turned.moving);
  RecordProperty("error", testing::PrintToString(error));
  EXPECT_LT(error, 0.35);

  // The blobs are so far apart that neither pulls on the other.
  const Image fixed = blobs(device, {64, 33}, 0);
  Image displacement = Image::field(device, fixed.grid());
  register_images(context, blobs(device, fixed.grid(), 26), fixed, displacement);
  EXPECT_NEAR(displacement.download()[16 * 64 + 18], 26, 0.3);
}

TEST_F(RegisteringLong, IgnoresWhatLiesOutsideTheMovingImage) {
  WarpedSlice slice(context, ripple);
  Grid window(65, 70);
  window.origin = {15, 20, 0};
  Image part(device, window);
  resample(context, slice.moving, part);
  const Image inside = drawn(device, slice.fixed.grid(), 1, [](int, double x, double y, double) {
    return x > 20 && x < 75 && y > 25 && y < 85;
  });
  apply(context, Binary::multiply, slice.tissue, inside, slice.tissue);
  const double error = slice.error_from(context, part);
  RecordProperty("error", testing::PrintToString(error));
  EXPECT_LT(error, 0.5);
}

// Its values alone would allow a change of gamma instead.
TEST_F(RegisteringLong, TakesABlobThatGrewForADeformation) {
  const auto blob = [&](double radius) {
    return drawn(device, {49, 49}, 1, [&](int, double x, double y, double) {
      return std::exp(-((x - 24) * (x - 24) + (y - 24) * (y - 24)) / (radius * radius));
    });
  };
  Image displacement = Image::field(device, {49, 49});
  register_images(context, blob(6), blob(5), displacement);
  const std::vector<float> found = displacement.download();
  EXPECT_NEAR(found[24 * 49 + 29], 1, 0.25);
  EXPECT_NEAR(found[49 * 49 + 24 * 49 + 29], 0, 0.25);
}

TEST_F(RegisteringLong, DoesNotTakeOneOfTwoEqualBlobsForTheOther) {
  const auto twins = [&](double gap) {
    return drawn(device, {48, 48}, 1, [&](int, double x, double y, double) {
      return std::exp(-(std::pow(std::abs(x - 24) - gap / 2, 2) + std::pow(y - 24, 2)) / 30);
    });
  };
  Image displacement = Image::field(device, {48, 48});
  register_images(context, twins(26), twins(20), displacement);
  const std::vector<float> found = displacement.download();
  EXPECT_NEAR(found[24 * 48 + 14], -3, 0.3);
  EXPECT_NEAR(found[24 * 48 + 34], 3, 0.3);
}

// A ramp has nothing but its values to show a shift by.
TEST_F(RegisteringLong, ComparesValuesAsTheyAreIfTold) {
  const auto ramp = [&](double shift) {
    return drawn(device, {40, 12}, 1, [&](int, double x, double, double) { return x - shift; });
  };
  Image displacement = Image::field(device, {40, 12});
  Registration settings;
  settings.match_intensities = false;
  const auto report = register_images(context, ramp(2), ramp(0), displacement, settings);
  EXPECT_NEAR(displacement.download()[6 * 40 + 20], 2, 0.1);
  EXPECT_NEAR(report.initial_difference, 4 * 40 * 12, 0.1);
}

TEST_F(Registering, FindsAShiftInASmallBrighterVolume) {
  const auto ball = [&](double shift, double height) {
    return drawn(device, {11, 9, 7}, 1, [&](int, double x, double y, double z) {
      return height *
             std::exp(-(std::pow(x - 5 - shift, 2) + std::pow(y - 4, 2) + std::pow(z - 3, 2)) / 6);
    });
  };
  Image displacement = Image::field(device, {11, 9, 7});
  Registration settings;
  settings.max_iterations = 2;
  register_images(context, ball(1, 1.3), ball(0, 1), displacement, settings);
  EXPECT_NEAR(displacement.download()[(3 * 9 + 4) * 11 + 5], 1, 0.2);
}

TEST_F(RegisteringLong, LeavesAFlatImageWhereItIs) {
  const Image shape = blobs(device, {37, 33}, 0);
  const Image flat = drawn(device, shape.grid(), 2, [](auto...) { return 7; });
  for (const auto& [moving, fixed] : {std::pair(&shape, &flat), std::pair(&flat, &shape)}) {
    Image displacement = noise_field(device, shape.grid());
    EXPECT_LT(register_images(context, *moving, *fixed, displacement).correlation, 0.01);
    EXPECT_EQ(reduce(context, Reduction::l1_norm, displacement), 0);
  }
}

TEST_F(RegisteringLong, RecoversAKnownWarpOfABrighterHead) {
  const Image scan = load_head(device);
  const Grid grid = scan.grid().coarsened(device.is_gpu() ? 1 : 2);
  Image head(device, grid);
  downsample(context, scan, head);
  const Image truth = drawn(device, grid, 3, [&](int axis, double x, double y, double z) {
    const Vector at = grid.to_world({x, y, z});
    return 6 * std::sin(at.at((axis + 1) % 3) / 30) * std::cos(at.at(axis) / 45);  // millimetres
  });
  Image fixed(device, grid);
  warp(context, head, truth, fixed);
  apply(context, Binary::multiply, head, 1.3, head);

  Image found = Image::field(device, grid);
  Registration settings;
  settings.max_iterations = device.is_gpu() ? 100 : 40;
  const auto report = register_images(context, head, fixed, found, settings);
  EXPECT_LT(report.difference, 0.02 * report.initial_difference);
  EXPECT_GT(least_jacobian(context, found), 0.3);

  // Air shows no motion, so only the tissue counts.
  Image tissue(device, grid);
  apply(context, Binary::less, 30, fixed, tissue);
  const double error = rms_error(context, found, truth, tissue);
  const double size = rms_error(context, Image::field(device, grid), truth, tissue);
  RecordProperty("error", testing::PrintToString(error) + " of " + testing::PrintToString(size));
  EXPECT_GT(size, 5);
  EXPECT_LT(error, 0.3 * grid.spacing[0]);
}

TEST_F(RegisteringRefusal, OfImagesThatLieApart) {
  const Image fixed = blobs(device, {37, 33}, 0);
  Image displacement = noise_field(device, fixed.grid());
  const std::vector<float> before = displacement.download();
  const auto refused = [&](const char* phrase, const Vector& origin, double direction = 1) {
    Grid grid = fixed.grid();
    grid.origin = origin;
    grid.direction[0] = direction;
    const ConstImageView moving(grid, {fixed.data(), fixed.size()}, 2);
    return throws("invalid-argument", phrase,
                  [&] { register_images(context, moving, fixed, displacement); });
  };
  EXPECT_TRUE(
      refused("do not overlap: the moving image has its centre at (518, 16), and the fixed image "
              "at (18, 16)",
              {500, 0, 0}));
  EXPECT_TRUE(refused("overlap in only 2.7% of the smaller one:", {}, -1));
  EXPECT_TRUE(refused("only 26% of the smaller one, and do not look alike", {18, 16, 0}));
  EXPECT_EQ(displacement.download(), before);
}

TEST_F(RegisteringRefusal, NamesTheFaultAndWritesNothing) {
  const Image good = blobs(device, {9, 8}, 0);
  Image displacement = noise_field(device, good.grid());
  const std::vector<float> before = displacement.download();
  Registration settings;
  const auto refused = [&](const char* phrase, const ConstImageView& moving) {
    return throws("invalid-argument", phrase,
                  [&] { register_images(context, moving, good, displacement, settings); });
  };
  EXPECT_TRUE(refused("not finite", blobs(device, good.grid(), NAN)));
  EXPECT_TRUE(refused("is 3D, and the fixed image is 2D", blobs(device, {9, 8, 2}, 0)));
  EXPECT_TRUE(refused("has 1 channel, and the fixed image has 2", good.channel(0)));
  EXPECT_TRUE(refused("overlaps the moving image", displacement));
  settings.levels = 0;
  EXPECT_TRUE(refused("levels is 0", good));
  settings = {};
  settings.min_jacobian = 1;
  EXPECT_TRUE(refused("min_jacobian must be below 1", good));
  settings = {};
  settings.fluid = {1e-4, 0, 1e-6, 16};
  EXPECT_TRUE(refused("register_images: the fluid operator scales a wave by up to 1e96", good));
  // Floats just hold this operator, but not what it makes of so many channels' force.
  settings.fluid = {1, 0, 5e-3, 16};
  settings.match_intensities = false;
  const auto ramps = [&](double offset) {
    return drawn(device, good.grid(), 8000,
                 [&](int, double x, double, double) { return x / 8 + offset; });
  };
  EXPECT_TRUE(throws("diverged", "the velocity is not finite", [&] {
    register_images(context, ramps(0), ramps(-1), displacement, settings);
  }));
  EXPECT_EQ(displacement.download(), before);
}

}  // namespace
}  // namespace fdtdk::test::solvers
