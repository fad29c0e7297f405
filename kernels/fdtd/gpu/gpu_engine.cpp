#include <array>
#include <fdtdk/module.hpp>
#include <optional>

#include "fdtd/engine.hpp"
#include "fdtd/gpu/blocked/launcher.hpp"
#include "fdtd/gpu/tiling.hpp"
#include "fdtdk_fdtd_device_kernels.hpp"

namespace fdtdk::fdtd {
namespace {

class GpuEngine final : public Engine {
 public:
  GpuEngine(const Device& gpu, StreamHandle stream)
      : gpu_(gpu), stream_(stream), module_(Module::shared(gpu, fdtdk_fdtd_device_kernels())) {}

  std::string obstacle_to_blocking(const StepArguments& step) const override {
    return BlockedLauncher::obstacle(gpu_, module_, step);
  }
  bool gains_by_blocking(const StepArguments& step,
                         const std::vector<Patch>& poles) const override {
    return is_blocking_faster(step, limits_of(gpu_), poles);
  }
  void follow_materials(const StepArguments& step, float largest_coefficient) override {
    if (!blocked_) blocked_.emplace(gpu_, stream_, module_, step.storage);
    blocked_->follow_materials(*this, step, largest_coefficient);
  }

  void sweep(const Sweep& sweep, Part part) override {
    if (sweep.is_blocked && blocked_) return blocked_->launch(sweep, part);
    // A plane's H is also read for the next plane's E, so currents enter it as soon as it is there.
    if (part == Part::interior) {
      patch(sweep, Stage::before_h, sweep.present);
    } else {
      patch(sweep, Stage::before_h, {0, sweep.present.begin});
      patch(sweep, Stage::before_h, {sweep.present.end, sweep.step.grid.nx});
    }
    for (const Span planes : planes_of(sweep, part)) {
      patch(sweep, Stage::before_e, planes);
      step_plainly(sweep.step, planes);
      patch(sweep, Stage::after_h, planes);
      patch(sweep, Stage::after_e, planes);
    }
  }

  void run(const Operation& operation) override {
    const auto launch = [&](const auto& arguments) {
      constexpr unsigned threads = 128;
      const auto blocks = static_cast<unsigned>((arguments.extent.count() + threads - 1) / threads);
      if (blocks > 0)
        operations_.at(operation.index()).launch({{blocks}, {threads}, 0, stream_}, arguments);
    };
    std::visit(launch, operation);
  }

 private:
  void patch(const Sweep& sweep, Stage stage, Span planes) {
    for_each_patch_work(sweep, 0, stage, planes, all_indices, [&](const auto& work) { run(work); });
  }

  void step_plainly(const StepArguments& step, Span planes) {
    const Tiling tiling = choose_tiling(step.grid, planes, gpu_.multiprocessors());
    const auto blocks = static_cast<unsigned>(count_blocks(tiling));
    const Kernel& kernel =
        steps_.at((step.storage == Storage::half ? 2 : 0) + (step.is_plain ? 0 : 1));
    kernel.launch({{blocks}, {step_threads}, 0, stream_}, step, tiling);
  }

  Device gpu_;
  StreamHandle stream_;
  Module module_;
  std::array<Kernel, 4> steps_ = {
      module_.kernel("fdtdk_plain_step_fp32"), module_.kernel("fdtdk_general_step_fp32"),
      module_.kernel("fdtdk_plain_step_fp16"), module_.kernel("fdtdk_general_step_fp16")};
  std::array<Kernel, std::variant_size_v<Operation>> operations_ = {
      module_.kernel("fdtdk_copy"),
      module_.kernel("fdtdk_clamped_copy"),
      module_.kernel("fdtdk_wrap"),
      module_.kernel("fdtdk_sample"),
      module_.kernel("fdtdk_inject"),
      module_.kernel("fdtdk_polarise"),
      module_.kernel("fdtdk_transform"),
      module_.kernel("fdtdk_reduce_energy"),
      module_.kernel("fdtdk_reduce_pole_energy")};
  std::optional<BlockedLauncher> blocked_;
};

}  // namespace

std::unique_ptr<Engine> make_gpu_engine(const Device& gpu, StreamHandle stream) {
  return std::make_unique<GpuEngine>(gpu, stream);
}

}  // namespace fdtdk::fdtd
