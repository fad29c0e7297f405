#include <algorithm>
#include <vector>

#include "image/fluid/cufft_library.hpp"
#include "image/fluid/transform.hpp"
#include "runtime/device_state.hpp"

namespace fdtdk::image::detail {
namespace {

class CufftPlan {
 public:
  explicit CufftPlan(const Device& gpu) : gpu_(gpu), cufft_(CufftLibrary::open_for(gpu)) {
    call("plan an FFT", [&] { return cufft_.create(&handle_); });
  }
  CufftPlan(const CufftPlan&) = delete;
  CufftPlan& operator=(const CufftPlan&) = delete;
  ~CufftPlan() {
    fdtdk::detail::DeviceState::of(gpu_).in_context([&] { return cufft_.destroy(handle_); });
  }

  /// Returns the bytes of its work area, which is ours to give.
  std::size_t make(const Size& size, int channels, int type, StreamHandle stream) {
    std::vector<long long> slowest_first;
    for (const int axis : {2, 1, 0}) {
      if (size.at(axis) > 1 || axis == 0) slowest_first.push_back(size.at(axis));
    }
    std::size_t bytes = 0;
    call("plan an FFT", [&] { return cufft_.set_auto_allocation(handle_, 0); });
    call("plan an FFT", [&] {
      return cufft_.make_plan(handle_, static_cast<int>(slowest_first.size()), slowest_first.data(),
                              nullptr, 1, 0, nullptr, 1, 0, type, channels, &bytes);
    });
    call("give cuFFT a stream", [&] { return cufft_.set_stream(handle_, stream); });
    execute_ = type == CufftLibrary::real_to_complex ? cufft_.forward : cufft_.backward;
    return bytes;
  }

  void run(const void* in, void* out, void* work) const {
    call("run an FFT", [&] {
      const int result = cufft_.set_work_area(handle_, work);
      return result != 0 ? result : execute_(handle_, in, out);
    });
  }

 private:
  template <class Call>
  void call(const char* action, const Call& work) const {
    int result = 0;
    fdtdk::detail::DeviceState::of(gpu_).checked(action, [&] {
      result = work();
      return 0;
    });
    cufft_.check(result, action);
  }

  Device gpu_;
  const CufftLibrary& cufft_;
  int handle_ = 0;
  decltype(CufftLibrary::forward) execute_ = nullptr;
};

class GpuTransform final : public Transform {
 public:
  GpuTransform(const Device& gpu, StreamHandle stream, const Size& size, int channels)
      : forward_(gpu),
        backward_(gpu),
        work_bytes_(
            std::max(forward_.make(size, channels, CufftLibrary::real_to_complex, stream),
                     backward_.make(size, channels, CufftLibrary::complex_to_real, stream))) {}

  std::size_t work_floats() const override { return work_bytes_ / sizeof(float) + 1; }
  void forward(const float* in, Complex* spectrum, float* work) override {
    forward_.run(in, spectrum, work);
  }
  void backward(Complex* spectrum, float* out, float* work) override {
    backward_.run(spectrum, out, work);
  }

 private:
  CufftPlan forward_;
  CufftPlan backward_;
  std::size_t work_bytes_;
};

}  // namespace

std::unique_ptr<Transform> plan_on_gpu(const Device& gpu, StreamHandle stream, const Size& size,
                                       int channels) {
  return std::make_unique<GpuTransform>(gpu, stream, size, channels);
}

}  // namespace fdtdk::image::detail
