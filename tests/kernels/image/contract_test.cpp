// What all operations promise: refusals before anything is written, streams and scratch memory.

#include "kernels/image/image_test.hpp"

namespace fdtdk::test {
namespace {

class ImageRefusal : public ImageOperationTest {
 protected:
  void SetUp() override {
    ImageOperationTest::SetUp();
    if (IsSkipped()) return;
    for (const int channels : {1, 2, 1, 2}) images_.push_back(noise(grid, channels));
    before_ = {out().download(), out_field().download()};
  }

  Image& in() { return images_[0]; }
  Image& field() { return images_[1]; }
  Image& out() { return images_[2]; }
  Image& out_field() { return images_[3]; }

  void refuses(const std::string& phrase, const std::function<void()>& work) {
    EXPECT_TRUE(throws("invalid-argument", phrase, work)) << phrase;
    EXPECT_EQ(std::pair(out().download(), out_field().download()), before_) << phrase;
  }

  const Grid grid{6, 4};

 private:
  std::vector<Image> images_;
  std::pair<std::vector<float>, std::vector<float>> before_;
};

TEST_F(ImageRefusal, OfGridsAndViews) {
  const auto refuses_grid = [&](const std::string& phrase, auto change) {
    Grid changed = grid;
    change(changed);
    refuses(phrase, [&] { return Image(device, changed); });
  };
  refuses_grid("the image is empty: its size is 6x0", [](Grid& g) { g.size[1] = 0; });
  refuses_grid("is too large", [](Grid& g) { g.size = {1 << 27, 1 << 27, 1 << 27}; });
  refuses_grid("the spacing along y is -1", [](Grid& g) { g.spacing[1] = -1; });
  refuses_grid("the spacing along x is nan", [](Grid& g) { g.spacing[0] = NAN; });
  refuses_grid("is not finite", [](Grid& g) { g.origin[2] = INFINITY; });
  refuses_grid("three independent axes", [](Grid& g) { g.direction[4] = 0; });
  refuses("cannot have 0 channels", [&] { return Image(device, grid, 0); });
  refuses("6x4 with 2 channels has 48 values, and the array has 24",
          [&] { ImageView::field(grid, {in().data(), 24}); });
  refuses("null pointer", [&] { return ImageView(grid, {nullptr, 24}); });
  refuses("the array has 3", [&] { out().upload(std::vector<float>(3)); });
  refuses("there is no channel 2", [&] { field().channel(2); });
  refuses("cannot be coarsened by 0.5", [&] { grid.coarsened(0.5); });
}

TEST_F(ImageRefusal, OfShapesThatDisagree) {
  Context& c = context();
  refuses("gaussian: the input is 4x6, and the output is 6x4",
          [&] { gaussian(c, noise({4, 6}), out(), 1); });
  refuses("dot: operand a has the spacing (0.7, 1.3, 2), and operand b has (1",
          [&] { dot(c, noise(spaced(grid)), in()); });
  Grid moved = grid;
  moved.origin[0] = 0.01;
  refuses("warp: the displacement has the origin (0.01",
          [&] { warp(c, in(), noise(moved, 2), out()); });
  Grid tile = grid;
  tile.origin[0] = 5e6;
  moved.origin[0] = 5e6 + 0.01;
  refuses("dot: operand a has the origin (5000000.01", [&] { dot(c, noise(moved), noise(tile)); });
  refuses("operand y has 2 channels, and the output has 1",
          [&] { combine(c, 1, in(), 1, field(), out()); });
  refuses("gradient: the output has 1 channel, and a 2D vector field has 2",
          [&] { gradient(c, in(), out()); });
  refuses("divergence: the output has 2 channels, and must have 1",
          [&] { divergence(c, field(), out_field()); });
  refuses("the input is 3D, and the output is 2D",
          [&] { warp(c, noise({2, 2, 2}), field(), out()); });
  refuses("splat: the displacement is 6x4, and the input is 2x2",
          [&] { splat(c, noise({2, 2}), field(), out()); });
  refuses("inpaint: the mask is 2x2", [&] { inpaint(c, in(), noise({2, 2}), out()); });
  refuses("denoise: the output has 2 channels", [&] { denoise(c, field(), out_field()); });
}

TEST_F(ImageRefusal, OfOverlaps) {
  Context& c = context();
  const ImageView first = out_field().channel(0);
  const ImageView astride(grid, {out_field().data() + 23, 24});
  refuses("assign: the output overlaps the input in part", [&] { assign(c, first, out_field()); });
  refuses("in part", [&] { gaussian(c, first, astride, 1); });
  refuses("in part", [&] { dot_channels(c, field(), out_field(), first); });
  refuses("gradient: the output overlaps the image", [&] { gradient(c, astride, out_field()); });
  refuses("warp: the output overlaps the input", [&] { warp(c, out(), field(), out()); });
  refuses("overlaps the displacement", [&] { splat(c, in(), out_field(), first); });
  refuses("overlaps the outer displacement",
          [&] { compose(c, out_field(), field(), out_field()); });
  refuses("invert: the output overlaps", [&] { invert(c, out_field(), out_field()); });
  refuses("resample: the output overlaps", [&] { resample(c, out(), out()); });
  refuses("inpaint: the output overlaps the mask", [&] { inpaint(c, in(), out(), out()); });
}

TEST_F(ImageRefusal, OfSenselessSettings) {
  Context& c = context();
  refuses("sigma is -1, and must be 0 or more", [&] { gaussian(c, in(), out(), -1); });
  refuses("sigma is nan", [&] { gaussian(c, in(), out(), NAN); });
  refuses("gives a radius of 4e+09 samples", [&] { gaussian(c, in(), out(), 1e9); });
  refuses("the stencil is 3x3, and has 1 weight",
          [&] { correlate(c, in(), out(), {{3, 3, 1}, {1}}); });
  refuses("must have 1 to 65536", [&] { correlate(c, in(), out(), {{-1, -1, 1}, {1}}); });
  refuses("the image is 2D", [&] { correlate(c, in(), out(), {{1, 1, 2}, {1, 1}}); });
  refuses("a weight is inf", [&] { correlate(c, in(), out(), {{1, 1, 1}, {INFINITY}}); });
  refuses("42 is not a kind of boundary", [&] { gaussian(c, in(), out(), {1, Boundary{42}}); });
  refuses("3 is not a kind of interpolation",
          [&] { resample(c, in(), out(), {Interpolation{3}}); });
  refuses(
      "downsample: the output is 100000 times as coarse as the input along y, and at most 16384",
      [&] {
        Grid coarse = out().grid();
        coarse.spacing[1] *= 1e5;
        downsample(c, in(), ImageView(coarse, {out().data(), out().size()}));
      });
  refuses("levels is 0", [&] { pyramid(c, in(), 0); });
  refuses("the factor is 1,", [&] { pyramid(c, in(), 2, 1); });
  refuses("the tolerance is 0", [&] { invert(c, field(), out_field(), {0}); });
  refuses("the result is a null pointer", [&] { reduce(c, Reduction::sum, in(), nullptr); });
  const auto refuses_denoising = [&](const std::string& phrase, auto change) {
    TotalVariation settings;
    change(settings);
    refuses(phrase, [&] { denoise(c, in(), out(), settings); });
  };
  refuses_denoising("fidelity is 0, and must be positive", [](auto& s) { s.fidelity = 0; });
  refuses_denoising("smoothness is 1e+40", [](auto& s) { s.smoothness = 1e40; });
  refuses_denoising("max_iterations is -1", [](auto& s) { s.max_iterations = -1; });
  refuses_denoising("step_ratio is 0", [](auto& s) { s.step_ratio = 0; });
  refuses_denoising("check_every is 0", [](auto& s) { s.check_every = 0; });
}

TEST_F(ImageRefusal, OfSenselessData) {
  Context& c = context();
  refuses("the input holds a NaN", [&] { denoise(c, blank(grid), out()); });
  refuses("the displacement holds a NaN", [&] { invert(c, blank(grid, 2), out_field()); });
  refuses("the mask is 0 everywhere", [&] { inpaint(c, in(), Image(device, grid), out()); });
  refuses("a value of the mask is -", [&] { inpaint(c, in(), noise(grid, 1, -1), out()); });
  TotalVariation settings;
  settings.smoothness = 1;
  EXPECT_TRUE(throws("diverged", "denoise: the energy is not finite",
                     [&] { denoise(c, noise(grid, 1, 0, 1e30F), out(), settings); }));
}

TEST_F(ImageRefusal, OfTheWrongDevice) {
  int not_a_stream = 0;
  refuses("a GPU's stream was given for work on the CPU",
          [&] { return Context(Device::cpu(), reinterpret_cast<StreamHandle>(&not_a_stream)); });
  if (!device.is_gpu()) return;
  refuses("gaussian: the input is in the host's memory, and the work is on the GPU",
          [&] { gaussian(context(), on_cpu(in()), out(), 1); });
  refuses("assign: the output is on the wrong device: the array is in the memory of GPU",
          [&] { assign(cpu, 0, out()); });
  double result = 0;
  refuses("the result is in the host's memory", [&] { dot(context(), in(), in(), &result); });
}

class ImageSizesLong : public ImageOperationTest {
 protected:
  /// It rises from 0 to 1 along the last axis. All is done on the device, since it may be huge.
  void check_on_a_ramp(const Grid& grid) {
    Context& c = context();
    const int last = grid.dimensions() - 1;
    Grid ends(1, last == 1 ? 2 : 1, last);
    ends.spacing[last] = static_cast<double>(grid.size[last] - 1);
    Image ramp(device, grid);
    resample(c, image_of(ends, {0, 1}), ramp);
    const auto count = static_cast<double>(grid.count());
    EXPECT_NEAR(reduce(c, Reduction::sum, ramp) / count, 0.5, 1e-6);

    Image out(device, grid);
    const auto expect_ramp = [&](double samples) {
      apply(c, Binary::subtract, out, ramp, out);
      apply(c, Unary::absolute, out, out);
      EXPECT_NEAR(reduce(c, Reduction::maximum, out), samples / ends.spacing[last], 1e-6);
    };
    // At a mirror, a ramp is raised by the mean distance of the weights.
    for (const auto& [sigma, distance] : {std::pair(1.0, 0.727569), std::pair(5.0, 3.975388)}) {
      gaussian(c, ramp, out, {sigma, Boundary::mirror});
      expect_ramp(distance);
    }
    c.release_scratch();
    Image shift = Image::field(device, grid);
    assign(c, 2.5, shift.channel(last));
    warp(c, ramp, shift, out);
    expect_ramp(2.5);
  }
};

TEST_F(ImageSizesLong, AnAxisMayHaveMoreSamplesThanCudaHasBlocks) {
  check_on_a_ramp({2, 2, 70001});
  if (device.is_gpu()) check_on_a_ramp({1, 2100001});
}

TEST_F(ImageSizesLong, AnImageMayHaveMoreSamplesThanAnIntCounts) {
  if (!device.is_gpu() || device.free_memory() < 50000000000)
    GTEST_SKIP() << "it needs 50 GB on a GPU";
  check_on_a_ramp({2048, 1024, 1031});
}

using ImageContext = ImageOperationTest;

TEST_F(ImageContext, WorksOnItsStream) {
  Context own(device, Stream(device));  // which it keeps alive
  const Grid grid(20, 10, 2);
  const Image in = noise(grid);
  const Image displacement = noise(grid, 3);
  const auto work = [&](Context& on) {
    Image out = blank(grid);
    warp(on, in, displacement, out);
    gaussian(on, out, out, 5);
    return out.download(on.stream());
  };
  EXPECT_EQ(work(own), work(context()));
}

using ImageScratchLong = ImageOperationTest;

TEST_F(ImageScratchLong, TakesNoMoreScratchMemoryThanTheManualStates) {
  for (const Grid& grid : {Grid(32, 16), Grid(8, 8, 8)}) {
    const int d = grid.dimensions();
    const Image in = noise(grid);
    const Image field = noise(grid, d, 0, 0.1F);
    Image out = blank(grid);
    Image out_field = blank(grid, d);
    Image coarse = blank(grid.coarsened(2));
    Context& c = context();
    // In images of one channel, for all that was done since the last look.
    const auto taken = [&] {
      const auto bytes = static_cast<double>(c.scratch_bytes());
      c.release_scratch();
      return bytes / (4 * 512);
    };
    combine(c, 1, in, 2, in, out);
    gradient(c, in, out_field);
    reduce(c, Reduction::sum, in);
    warp(c, in, field, out);
    splat(c, in, field, out);
    compose(c, field, field, out_field);
    EXPECT_EQ(taken(), 0);
    gaussian(c, field, out_field, 5);
    gaussian(c, out, out, 1);
    invert(c, field, out_field);
    EXPECT_EQ(taken(), 1);
    downsample(c, in, coarse);
    EXPECT_LE(taken(), 2);
    TotalVariation settings;
    settings.max_iterations = 4;
    denoise(c, in, out, settings);
    EXPECT_EQ(taken(), device.is_gpu() ? 2 * d + 1 : d + 1);
    compose(c, field, field, out_field, {Interpolation::cubic});
    EXPECT_EQ(taken(), (d + 1) * (d == 2 ? 56 * 40 : 32 * 32 * 32) / 512.0);
  }
}

}  // namespace
}  // namespace fdtdk::test
