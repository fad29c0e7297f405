// Runs operations for against_scipy.py: image_server cpu|gpu
//
// A request is a line with the operation's name, the count of its images and of its numbers, each
// image's grid and channels, and the numbers. The images' floats follow. The answer is the floats
// of the last image, which is the output, and then one double.

#include <fdtdk/image.hpp>
#include <iostream>
#include <stdexcept>
#include <string>

namespace {

using namespace fdtdk::image;

struct Request {
  std::string name;
  std::vector<Image> images;
  std::vector<double> numbers;

  template <class T>
  T whole(std::size_t index) const {
    return static_cast<T>(static_cast<int>(numbers.at(index)));
  }
  float real(std::size_t index) const { return static_cast<float>(numbers.at(index)); }
  Sampling sampling() const { return {whole<Interpolation>(0), whole<Boundary>(1), real(2)}; }
};

template <class Numbers>
void read_numbers(Numbers& numbers) {
  for (auto& number : numbers) std::cin >> number;
}

bool read_request(const fdtdk::Device& device, Request& request) {
  std::size_t images = 0;
  std::size_t numbers = 0;
  if (!(std::cin >> request.name >> images >> numbers)) return false;
  request.images.clear();
  while (request.images.size() < images) {
    Grid grid;
    int channels = 0;
    read_numbers(grid.size);
    read_numbers(grid.spacing);
    read_numbers(grid.origin);
    read_numbers(grid.direction);
    std::cin >> channels;
    request.images.emplace_back(device, grid, channels);
  }
  request.numbers.resize(numbers);
  read_numbers(request.numbers);
  std::cin.ignore();
  for (Image& image : request.images) {
    std::vector<float> values(image.size());
    std::cin.read(reinterpret_cast<char*>(values.data()),
                  static_cast<std::streamsize>(values.size() * sizeof(float)));
    image.upload(values);
  }
  return true;
}

double serve(Context& context, Request& r) {
  const Image& in = r.images.front();
  Image& out = r.images.back();
  if (r.name == "gaussian") {
    Gaussian filter(0, r.whole<Boundary>(0));
    filter.fill = r.real(1);
    filter.truncate = r.numbers.at(2);
    filter.sigma = {r.numbers.at(3), r.numbers.at(4), r.numbers.at(5)};
    gaussian(context, in, out, filter);
  } else if (r.name == "correlate") {
    const Image& weights = r.images[1];
    correlate(context, in, out,
              {weights.grid().size, weights.download(), r.whole<Boundary>(0), r.real(1)});
  } else if (r.name == "warp") {
    warp(context, in, r.images[1], out, r.sampling());
  } else if (r.name == "compose") {
    compose(context, in, r.images[1], out, r.sampling());
  } else if (r.name == "resample") {
    resample(context, in, out, r.sampling());
  } else if (r.name == "downsample") {
    downsample(context, in, out);
  } else if (r.name == "gradient") {
    gradient(context, in, out, Difference::central);
  } else if (r.name == "jacobian") {
    jacobian_determinant(context, in, out);
  } else if (r.name == "inpaint") {
    TotalVariation settings;
    settings.fidelity = r.numbers.at(0);
    settings.tolerance = r.numbers.at(1);
    settings.max_iterations = r.whole<int>(2);
    if (r.numbers.size() > 3) settings.step_ratio = r.numbers[3];
    return inpaint(context, in, r.images[1], out, settings).energy;
  } else {
    throw std::invalid_argument("there is no operation " + r.name);
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) try {
  const bool on_gpu = argc > 1 && std::string(argv[1]) == "gpu";
  Context context(on_gpu ? fdtdk::Device::gpu() : fdtdk::Device::cpu());
  for (Request request; read_request(context.device(), request);) {
    const double result = serve(context, request);
    const std::vector<float> values = request.images.back().download();
    std::cout.write(reinterpret_cast<const char*>(values.data()),
                    static_cast<std::streamsize>(values.size() * sizeof(float)));
    std::cout.write(reinterpret_cast<const char*>(&result), sizeof result).flush();
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
