// Total variation by its own properties. against_scipy.py has its values.

#include "kernels/image/image_test.hpp"

namespace fdtdk::test {
namespace {

using ImageTotalVariation = ImageOperationTest;
// These use the same kernels, and are too slow under compute-sanitizer.
using ImageTotalVariationLong = ImageOperationTest;

TEST_F(ImageTotalVariationLong, ShrinksAStepAsTheoryHasIt) {
  for (const Grid& grid : {spaced({8, 3}), spaced({3, 8}), spaced({2, 2, 8})}) {
    const auto axis = std::max_element(grid.size.begin(), grid.size.end()) - grid.size.begin();
    const auto step = [&](double loss) {
      return drawn(grid, 1, [&](Vector p, int) { return p[axis] < 4 ? loss : 1 - loss; });
    };
    TotalVariation settings;
    settings.smoothness = 2;
    settings.tolerance = 1e-5;
    Image out = blank(grid);
    EXPECT_TRUE(denoise(context(), step(0), out, settings).converged);
    EXPECT_LT(largest_difference(out, step(2 / (20 * 4 * grid.spacing[axis]))), 1e-4);
  }
}

TEST_F(ImageTotalVariation, LeavesAFlatImageAsItIs) {
  const Grid grid(3, 3, 3);
  const Image in = drawn(grid, 1, [](Vector, int) { return 0.7; });
  Image out = blank(grid);
  const TotalVariationReport report = denoise(context(), in, out);
  EXPECT_TRUE(report.converged);
  EXPECT_EQ(report.energy, 0);
  EXPECT_EQ(out.download(), in.download());
}

TEST_F(ImageTotalVariation, FusedIterationsAreSingleOnes) {
  for (const Grid& grid : {spaced({259, 19}), spaced({31, 30, 10})}) {
    const Image in = noise(grid);
    Image mask = noise(grid, 1, -0.5, 2);
    apply(context(), Binary::maximum, mask, 0, mask);
    TotalVariation settings;
    settings.smoothness = 0.3;
    settings.tolerance = 0;
    settings.max_iterations = grid.dimensions() == 2 ? 13 : 7;
    Image ours = blank(grid);
    Image theirs = on_cpu(ours);
    const TotalVariationReport report = inpaint(context(), in, mask, ours, settings);
    settings.check_every = 1;
    settings.progress = [](const TotalVariationReport&) { return true; };
    const TotalVariationReport expected = inpaint(cpu, on_cpu(in), on_cpu(mask), theirs, settings);
    EXPECT_LT(largest_difference(ours, theirs), 1e-5);
    EXPECT_NEAR(report.energy / expected.energy, 1, 1e-6);
    EXPECT_NEAR(report.gap / expected.gap, 1, 1e-5);
  }
}

TEST_F(ImageTotalVariationLong, FillsAHoleAndBoundsItsDistanceFromTheMinimum) {
  const Grid grid(12, 10);
  const auto is_hole = [](Vector p) { return p[0] > 3 && p[0] < 7 && p[1] > 1 && p[1] < 8; };
  const Image mask = drawn(grid, 1, [&](Vector p, int) { return !is_hole(p); });
  const Image in = drawn(grid, 1, [&](Vector p, int) {
    return is_hole(p) ? (p[0] == 5 ? NAN : -9999) : p[1] < 5 ? 1.0 : 0.0;
  });
  std::vector<TotalVariationReport> reports;
  TotalVariation settings;
  settings.tolerance = 1e-5;
  settings.progress = [&](const TotalVariationReport& report) {
    reports.push_back(report);
    return true;
  };
  Image out = blank(grid);
  const TotalVariationReport last = inpaint(context(), in, mask, out, settings);
  EXPECT_TRUE(last.converged);
  EXPECT_EQ(last.iterations, 40 * static_cast<int>(reports.size()));
  EXPECT_LE(last.gap, 1e-5 * last.energy);
  for (const auto& report : reports) EXPECT_LE(report.energy - report.gap, last.energy);
  const Image edge = drawn(grid, 1, [](Vector p, int) { return p[1] < 5; });
  EXPECT_LT(largest_difference(out, edge), 0.03);

  settings.check_every = 3;
  settings.progress = [](const TotalVariationReport&) { return false; };
  const TotalVariationReport stopped = inpaint(context(), in, mask, out, settings);
  EXPECT_EQ(stopped.iterations, 3);
  EXPECT_FALSE(stopped.converged);
}

/// A step of 0.4 with Gaussian noise, in the units offset + scale * value.
class NoisyStep : public ImageOperationTest {
 protected:
  static double clean(const Vector& p) { return p[0] < 16 ? 0.3 : 0.7; }

  Image noisy(const Grid& grid, double deviation, double scale = 1, double offset = 0) const {
    std::mt19937 random(1);
    std::normal_distribution<double> normal(0, deviation);
    return drawn(grid, 1,
                 [&](Vector p, int) { return offset + scale * (clean(p) + normal(random)); });
  }

  /// The RMS error, in the step's own units.
  double error_of(const Image& image, double scale = 1, double offset = 0) {
    Image error = drawn(image.grid(), 1, [&](Vector p, int) { return offset + scale * clean(p); });
    apply(context(), Binary::subtract, image, error, error);
    return std::sqrt(dot(context(), error, error) / static_cast<double>(error.size())) / scale;
  }
};
using ImageDenoising = NoisyStep;
using ImageDenoisingLong = NoisyStep;

TEST_F(ImageDenoisingLong, DefaultsDoNotDependOnUnits) {
  struct Units {
    double scale, offset, length;
  };
  for (Grid grid : {Grid(32, 40), Grid(32, 12, 10), Grid(32, 1, 40)}) {
    Image out = blank(grid);
    denoise(context(), noisy(grid, 0.05), out);
    const double usual = error_of(out);
    EXPECT_LT(usual, (grid.size[1] == 1 ? 0.6 : 0.45) * 0.05);
    for (const auto& [scale, offset, length] : {Units{255, 0, 1},
                                                {1, 0, 1e-3},
                                                {4000, -1000, 50},
                                                {1e-20, 0, 1e-9},
                                                {1e25, 0, 1},
                                                {1, 1e4, 1}}) {
      grid.spacing = {length, length, length};
      out = blank(grid);
      EXPECT_TRUE(denoise(context(), noisy(grid, 0.05, scale, offset), out).converged) << scale;
      EXPECT_NEAR(error_of(out, scale, offset) / usual, 1, 0.02) << scale << ", " << length;
    }
  }
}

TEST_F(ImageDenoisingLong, DefaultsIgnoreAnAxisOfOneSample) {
  const Grid flat(32, 40);
  const Image data = noisy(flat, 0.05);
  Image out = blank(flat);
  const double weight = denoise(context(), data, out).weight;
  const double usual = error_of(out);
  for (const int thin : {0, 1}) {
    Grid slice = thin == 0 ? Grid(1, 32, 40) : Grid(32, 1, 40);
    slice.spacing[thin] = 0.01;
    const auto report = denoise(context(), ConstImageView(slice, {data.data(), data.size()}),
                                ImageView(slice, {out.data(), out.size()}));
    EXPECT_TRUE(report.converged);
    EXPECT_NEAR(report.weight / weight, 1, 0.01);
    EXPECT_NEAR(error_of(out) / usual, 1, 0.02);
  }
}

TEST_F(ImageDenoisingLong, DefaultsFollowTheNoise) {
  const Grid grid(32, 400);
  Image out = blank(grid);
  for (const double deviation : {0.002, 0.3}) {
    const TotalVariationReport report = denoise(context(), noisy(grid, deviation), out);
    EXPECT_NEAR(report.weight / deviation, 0.7, 0.05);
    EXPECT_LT(error_of(out), 0.45 * deviation);
  }
  EXPECT_TRUE(
      denoise(context(), drawn(grid, 1, [](Vector p, int) { return clean(p); }), out).converged);
  EXPECT_LT(error_of(out), 1e-6);
}

TEST_F(ImageDenoisingLong, DefaultsSmoothSparseCountsAndKeepThinLines) {
  for (const Grid& grid : {Grid(32, 400), Grid(32, 20, 20)}) {
    Image out = blank(grid);
    for (const double scale : {0.05, 0.2}) {
      std::mt19937 random(1);
      const Image counts = drawn(grid, 1, [&](Vector p, int) {
        return std::poisson_distribution<int>(scale * clean(p))(random);
      });
      denoise(context(), counts, out);
      EXPECT_LT(error_of(out, scale), 0.3 * error_of(counts, scale)) << scale;
    }
    const Image lines = drawn(grid, 1, [](Vector p, int) {
      return std::fmod(p[0] + 2 * std::floor(p[1] / 3), 11) < 1 && std::fmod(p[1], 30) < 27 ? 1 : 0;
    });
    EXPECT_LT(denoise(context(), lines, out).weight, 1e-5);
  }
}

TEST_F(ImageDenoising, SeesTheNoisePastABlankBackgroundAHotPixelAndAHole) {
  const Grid grid(32, 300);
  std::vector<float> values = noisy(grid, 0.05).download();
  std::fill(values.begin() + 3000, values.end(), 0.F);
  values[100] = 1e4;
  values[200] = NAN;
  const Image mask = drawn(grid, 1, [](Vector p, int) { return p[0] == 8 && p[1] == 6 ? 0 : 255; });
  TotalVariation settings;
  settings.max_iterations = 0;
  Image out = blank(grid);
  const double weight = inpaint(context(), image_of(grid, values), mask, out, settings).weight;
  EXPECT_NEAR(weight / (255 * 255 * 0.05), 0.7, 0.07);
}

TEST_F(ImageDenoising, UsesAWeightThatIsSetAsItStands) {
  const Image in = noisy({32, 4}, 0.05, 255);
  Image out = blank(in.grid());
  TotalVariation settings;
  settings.max_iterations = 0;
  settings.fidelity = 20;
  EXPECT_DOUBLE_EQ(denoise(context(), in, out, settings).weight, 1.0 / 20);
  settings.fidelity = TotalVariation().fidelity;
  settings.smoothness *= 255;
  EXPECT_DOUBLE_EQ(denoise(context(), in, out, settings).weight, 255.0 / 20);
}

}  // namespace
}  // namespace fdtdk::test
