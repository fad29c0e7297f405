// The fluid operator against finite differences.

#include <cmath>
#include <cstdlib>
#include <numeric>

#include "kernels/image/solvers/data.hpp"
#include "kernels/image/solvers/solver_test.hpp"

namespace fdtdk::test::solvers {
namespace {

using namespace image;

using FluidOperator = SolverTest;
using FluidRefusal = SolverTest;

Grid uneven(const Size& size) {
  Grid grid(size[0], size[1], size[2]);
  grid.spacing = {0.9, 1.25, 2};
  return grid;
}

/// Differences of a field on a periodic grid.
struct Periodic {
  explicit Periodic(const Image& field) : grid(field.grid()), values(field.download()) {}

  static Size moved(Size at, int axis, int by) {
    at.at(axis) += by;
    return at;
  }
  double value(int channel, const Size& at) const {
    std::int64_t index = channel;
    for (const int axis : {2, 1, 0}) {
      const std::int64_t n = grid.size.at(axis);
      index = index * n + (at.at(axis) + n) % n;
    }
    return values.at(index);
  }
  double first(int channel, const Size& at, int axis) const {
    return (value(channel, moved(at, axis, 1)) - value(channel, moved(at, axis, -1))) /
           (2 * grid.spacing.at(axis));
  }
  double second(int channel, const Size& at, int a, int b) const {
    const double h = grid.spacing.at(a);
    if (a != b) {
      return (first(channel, moved(at, a, 1), b) - first(channel, moved(at, a, -1), b)) / (2 * h);
    }
    return (value(channel, moved(at, a, 1)) + value(channel, moved(at, a, -1)) -
            2 * value(channel, at)) /
           (h * h);
  }

  Grid grid;
  std::vector<float> values;
};

Size indices(double x, double y, double z) {
  return {std::lround(x), std::lround(y), std::lround(z)};
}

Image by_differences(const Image& field, const Fluid& fluid) {
  const Periodic v(field);
  return drawn(field.device(), v.grid, field.channels(), [&](int a, double x, double y, double z) {
    const Size at = indices(x, y, z);
    double sum = fluid.gamma * v.value(a, at);
    for (int b = 0; b < field.channels(); ++b) {
      sum -= fluid.alpha * v.second(a, at, b, b) + fluid.beta * v.second(b, at, a, b);
    }
    return sum;
  });
}

TEST_F(FluidOperator, EqualsItsFiniteDifferencesAndIsSolved) {
  const Fluid fluid{0.7, 0.4, 0.3};
  for (const Size& size :
       {Size{16, 12, 1}, {7, 5, 1}, {29, 6, 31}, {9, 7, 3}, {1, 9, 4}, {1, 1, 1}}) {
    SCOPED_TRACE(testing::PrintToString(size));
    const Image field = noise_field(device, uneven(size));
    Image out = by_differences(field, fluid);
    const std::vector<float> expected = out.download();
    solve_fluid(context, out, out, fluid);
    EXPECT_LT(distance(out.download(), field.download()), 1e-5);
    apply_fluid(context, field, out, fluid);
    EXPECT_LT(distance(out.download(), expected), 1e-5);
  }
}

TEST_F(FluidOperator, RepeatsForAPower) {
  const Image field = noise_field(device, uneven({16, 12, 1}));
  Fluid fluid{0.2, 0.1, 0.5};
  Image out = by_differences(by_differences(field, fluid), fluid);
  fluid.power = 2;
  solve_fluid(context, out, out, fluid);
  EXPECT_LT(distance(out.download(), field.download()), 1e-5);
}

TEST_F(FluidOperator, WithoutGammaLeavesOutTheMean) {
  const Image field = noise_field(device, uneven({16, 12, 1}));
  Image out = Image::field(device, field.grid());
  solve_fluid(context, field, out, {1, 0.5, 0});
  EXPECT_NEAR(reduce(context, Reduction::sum, out), 0, 1e-4);
  out = by_differences(out, {1, 0.5, 0});
  for (const int axis : {0, 1}) {
    const double mean = reduce(context, Reduction::sum, field.channel(axis)) / (16 * 12);
    apply(context, Binary::add, out.channel(axis), mean, out.channel(axis));
  }
  EXPECT_LT(distance(out.download(), field.download()), 1e-5);
}

TEST_F(FluidOperator, ProjectsOntoFieldsWithoutDivergence) {
  const Image field = noise_field(device, uneven({8, 6, 4}));  // even, so with Nyquist frequencies
  Image out = Image::field(device, field.grid());
  apply_fluid(context, field, out, {0, 0, 1, 1, true});
  const Periodic v(out);
  const Image sources = drawn(device, v.grid, 1, [&](int, double x, double y, double z) {
    const Size at = indices(x, y, z);
    return v.first(0, at, 0) + v.first(1, at, 1) + v.first(2, at, 2);
  });
  EXPECT_LT(reduce(context, Reduction::sum_of_squares, sources), 1e-10);
  // The projection is orthogonal, and keeps two of three components.
  const double kept = dot(context, out, out);
  EXPECT_NEAR(dot(context, out, field), kept, 1e-4);
  EXPECT_NEAR(kept / dot(context, field, field), 0.68, 0.06);
}

TEST_F(FluidOperator, TakesAnyAlignmentAndStreamAndKeepsItsScratch) {
  const Image field = noise_field(device, uneven({7, 5, 1}));
  Buffer<float> memory(device, field.size() + 1);
  memory.upload(field.download(), 1);
  const ImageView odd = ImageView::field(field.grid(), {memory.data() + 1, field.size()});
  const Stream stream(device);
  Context own(device, stream);
  solve_fluid(own, odd, odd);
  const std::size_t warm = own.scratch_bytes();
  apply_fluid(own, odd, odd);
  EXPECT_EQ(own.scratch_bytes(), warm);
  const std::vector<float> result = memory.download(stream);
  EXPECT_LT(distance({result.begin() + 1, result.end()}, field.download()), 1e-5);
}

TEST_F(FluidRefusal, NamesTheFaultAndWritesNothing) {
  Image field = noise_field(device, {8, 6});
  const std::vector<float> before = field.download();
  const auto refused = [&](const char* phrase, const ConstImageView& in, const Fluid& fluid) {
    return throws("invalid-argument", phrase, [&] { solve_fluid(context, in, field, fluid); });
  };
  EXPECT_TRUE(refused("alpha is -1", field, {-1}));
  EXPECT_TRUE(refused("gamma is nan", field, {1, 1, NAN}));
  EXPECT_TRUE(refused("beta is 1e+60, which is beyond", field, {1, 1e60}));
  EXPECT_TRUE(refused("no inverse", field, {0, 1, 0}));
  EXPECT_TRUE(refused("the power is -1", field, {1, 1, 1, -1}));
  EXPECT_TRUE(refused("a 2D vector field has 2", field.channel(0), {}));
  EXPECT_TRUE(refused("6x8, and the output is 8x6", Image::field(device, {6, 8}), {}));
  EXPECT_EQ(field.download(), before);
}

TEST_F(FluidRefusal, OfWhatFloatsCannotHold) {
  const auto refused = [&](const char* phrase, double spacing, auto operation, const Fluid& fluid) {
    Grid grid(8, 6);
    grid.spacing[1] = spacing;
    Image field = noise_field(device, grid);
    const std::vector<float> before = field.download();
    EXPECT_TRUE(
        throws("invalid-argument", phrase, [&] { operation(context, field, field, fluid); }));
    EXPECT_EQ(field.download(), before);
  };
  refused("the spacing along y is 1e-20, which puts second", 1e-20, solve_fluid, {});
  refused("the spacing along y is 1e+25, which puts second", 1e25, apply_fluid, {});
  refused("by up to 1e50", 2e-5, apply_fluid, {0.5, 0.5, 1, 5});
  refused("by up to 1e40", 2e-5, solve_fluid, {1e30, 0, 1});
  refused("by up to 1e48", 1, solve_fluid, {1, 1, 1e-3, 16});
  refused("by up to 1e40", 1e10, solve_fluid, {1, 1, 0, 2});
}

TEST_F(FluidOperator, WorksInMetres) {
  Grid grid(8, 6);
  const Image in_samples = noise_field(device, grid);
  grid.spacing = {1e-9, 1e-9, 1e-30};  // nothing varies along z
  Image in_metres = Image::field(device, grid);
  in_metres.upload(in_samples.download());
  Image expected = Image::field(device, in_samples.grid());
  solve_fluid(context, in_samples, expected, {0.5, 0.5, 1, 4});
  solve_fluid(context, in_metres, in_metres, {0.5e-18, 0.5e-18, 1, 4});
  EXPECT_LT(distance(in_metres.download(), expected.download()), 1e-5);
}

TEST_F(FluidRefusal, WithoutCufftIsOfThisOperatorAlone) {
  if (!device.is_gpu()) GTEST_SKIP() << "the CPU needs no cuFFT";
  Image field = noise_field(device, {8, 6});
  const std::vector<float> before = field.download();
  const char* order = std::getenv("FDTDK_CUFFT");
  const std::string saved = order != nullptr ? order : "";
  ::setenv("FDTDK_CUFFT", "/nowhere", 1);
  EXPECT_TRUE(throws("runtime-library-missing", "FDTDK_CUFFT is /nowhere, which holds none",
                     [&] { solve_fluid(context, field, field); }));
  EXPECT_EQ(field.download(), before);
  EXPECT_NEAR(reduce(context, Reduction::sum, field),
              std::accumulate(before.begin(), before.end(), 0.0), 1e-9);
  ::setenv("FDTDK_CUFFT", saved.c_str(), 1);
  solve_fluid(context, field, field);
  EXPECT_NE(field.download(), before);
}

}  // namespace
}  // namespace fdtdk::test::solvers
