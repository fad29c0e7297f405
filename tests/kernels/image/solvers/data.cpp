#include "kernels/image/solvers/data.hpp"

#include <png.h>
#include <zlib.h>

#include <cmath>
#include <fstream>
#include <random>

namespace fdtdk::test::solvers {
namespace {

using image::Grid;
using image::Image;

std::string data_path(const std::string& name) {
  return FDTDK_TEST_DATA_DIR "/" + name;
}

template <class Sample>
Image load_packed(const Device& device, const std::string& name, int header, const Grid& grid,
                  int channels = 1) {
  std::vector<Sample> samples(grid.count() * channels);
  const auto bytes = static_cast<int>(samples.size() * sizeof(Sample));
  gzFile file = gzopen(data_path(name).c_str(), "rb");
  const bool is_whole =
      gzseek(file, header, SEEK_SET) == header && gzread(file, samples.data(), bytes) == bytes;
  gzclose(file);
  if (!is_whole) throw std::runtime_error("cannot read " + data_path(name));
  Image result(device, grid, channels);
  result.upload(std::vector<float>(samples.begin(), samples.end()));
  return result;
}

}  // namespace

Image load_png(const Device& device, const std::string& name) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  if (png_image_begin_read_from_file(&png, data_path(name).c_str()) == 0) {
    throw std::runtime_error("cannot read " + data_path(name));
  }
  png.format = PNG_FORMAT_RGBA;
  const Grid grid(png.width, png.height);
  std::vector<png_byte> bytes(4 * grid.count());
  if (png_image_finish_read(&png, nullptr, bytes.data(), 0, nullptr) == 0) {
    throw std::runtime_error(png.message);
  }
  std::size_t next = 0;
  return drawn(device, grid, 1, [&](auto...) { return bytes[4 * next++] / 255.0; });
}

Image load_head(const Device& device) {
  Grid grid(128, 128, 62);
  grid.spacing = {2, 2, 3};
  return load_packed<std::int16_t>(device, "itk/KmeansTest_T1UCharRaw.nii.gz", 352, grid);
}

Cat::Cat(const Device& device) : mask(load_png(device, "opt/cat512_mask.png")) {
  std::vector<float> values = mask.download();
  for (float& value : values) value = value == 0 ? 1 : 0;
  mask.upload(values);
  std::ifstream handles(data_path("opt/cat512.constraints"));
  std::size_t count = 0;
  handles >> count;
  settings.solver = {image::Method::gauss_newton, 8, 400, true, 0};
  settings.handles.resize(count);
  for (image::Handle& handle : settings.handles) {
    handles >> handle.sample[0] >> handle.sample[1] >> handle.target[0] >> handle.target[1];
  }
}

DepthScan::DepthScan(const Device& device)
    : depth(load_packed<float>(device, "opt/default_targetDepth.imagedump.gz", 16, {640, 480})),
      intensity(
          load_packed<float>(device, "opt/default_targetIntensity.imagedump.gz", 16, depth.grid())),
      continuity(load_packed<std::uint8_t>(device, "opt/default_maskEdgeMap.imagedump.gz", 16,
                                           depth.grid(), 2)) {
  settings.focal_length = {574.05286, 574.0528};
  settings.principal_point = {320, 240};
  settings.lighting = {0.6908318, 0.04459886,  0.018129596, -0.17731632, -0.040678825,
                       0.1446765, 0.023935251, -0.24658696, 0.005797005};
}

Image noise_field(const Device& device, const Grid& grid) {
  std::mt19937 random(7);
  return drawn(device, grid, grid.dimensions(),
               [&](auto...) { return static_cast<double>(random()) / 2147483648.0 - 1; });
}

double distance(const std::vector<float>& a, const std::vector<float>& b) {
  float worst = a.size() == b.size() ? 0 : NAN;
  for (std::size_t i = 0; i < a.size() && !std::isnan(worst); ++i) {
    if (!(std::abs(a[i] - b[i]) <= worst)) worst = std::abs(a[i] - b[i]);
  }
  return worst;
}

}  // namespace fdtdk::test::solvers
