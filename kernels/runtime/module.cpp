#include <fmt/format.h>

#include <fdtdk/module.hpp>

#include "base/causes.hpp"
#include "base/cuda_error.hpp"
#include "runtime/device_state.hpp"
#include "runtime/loader.hpp"

namespace fdtdk {

using detail::DeviceState;

namespace {

void* find_function(const detail::ModuleState& state, const std::string& name) {
  const DeviceState& gpu = DeviceState::of(state.device);
  const auto home = state.homes.find(name);
  for (void* module : state.handles) {
    if (home != state.homes.end() && home->second != module) continue;
    void* function = nullptr;
    const int result = gpu.in_context(
        [&] { return gpu.cuda.module_get_function(&function, module, name.c_str()); });
    if (result == cuda_error::not_found) continue;
    gpu.cuda.check(result, "load a kernel");
    return function;
  }
  return nullptr;
}

}  // namespace

Module::Module(const Device& gpu, std::string_view code) {
  if (!gpu.is_gpu()) {
    fail(cause::no_gpu, "device code needs a GPU, and the device is the " + gpu.description());
  }
  auto state = std::make_shared<detail::ModuleState>(gpu);
  detail::load_modules(code, *state);
  state_ = std::move(state);
}

Kernel Module::kernel(const std::string& name) const {
  if (void* function = find_function(*state_, name)) return Kernel(state_, function, name);
  throw Error({cause::invalid_argument,
               Severity::error,
               "the module has no kernel named '" + name + "'",
               {"declare it extern \"C\", or give its mangled name"}},
              cuda_error::not_found);
}

bool Module::has_kernel(const std::string& name) const {
  return find_function(*state_, name) != nullptr;
}

const std::string& Module::description() const noexcept {
  return state_->description;
}

Kernel::Kernel(std::shared_ptr<const detail::ModuleState> module, void* function, std::string name)
    : module_(std::move(module)), function_(function), name_(std::move(name)) {}

/// The context must be current. Returns a CUresult.
int Kernel::allow_shared_memory(unsigned bytes) const {
  constexpr unsigned shared_without_asking = 48 << 10;
  constexpr int most_dynamic_shared_attribute = 8;
  const machine::CudaDriver& cuda = DeviceState::of(module_->device).cuda;
  if (bytes <= shared_without_asking || cuda.function_set_attribute == nullptr) return 0;
  return cuda.function_set_attribute(function_, most_dynamic_shared_attribute,
                                     static_cast<int>(bytes));
}

int Kernel::resident_blocks(const Launch& shape) const {
  constexpr int cooperative_launch_attribute = 95;
  const DeviceState& gpu = DeviceState::of(module_->device);
  if (shape.cooperative && gpu.attribute(cooperative_launch_attribute) == 0) return 0;
  int blocks = 0;
  gpu.checked("ask how many blocks fit", [&] {
    if (allow_shared_memory(shape.shared_bytes) != 0) return 0;
    const auto threads = static_cast<int>(shape.block.x * shape.block.y * shape.block.z);
    return gpu.cuda.resident_blocks(&blocks, function_, threads, shape.shared_bytes);
  });
  return blocks * gpu.gpu.multiprocessors;
}

void Kernel::enqueue(const Launch& shape, void** arguments) const {
  const DeviceState& gpu = DeviceState::of(module_->device);
  if (shape.cooperative && gpu.cuda.launch_cooperative_kernel == nullptr) {
    fail(cause::driver_too_old, "this driver has no cooperative launch",
         {"use driver 384 or later"});
  }
  const int result = gpu.in_context([&] {
    if (const int failed = allow_shared_memory(shape.shared_bytes)) return failed;
    const auto launch = [&](auto function, auto... extra) {
      return function(function_, shape.grid.x, shape.grid.y, shape.grid.z, shape.block.x,
                      shape.block.y, shape.block.z, shape.shared_bytes, shape.stream, arguments,
                      extra...);
    };
    return shape.cooperative ? launch(gpu.cuda.launch_cooperative_kernel)
                             : launch(gpu.cuda.launch_kernel, nullptr);
  });
  if (result == 0) return;
  const auto text = [](const Dimensions& d) { return fmt::format("{}x{}x{}", d.x, d.y, d.z); };
  gpu.cuda.check(result, fmt::format("launch {} with {} blocks of {} threads and {} shared bytes",
                                     name_, text(shape.grid), text(shape.block), shape.shared_bytes)
                             .c_str());
}

}  // namespace fdtdk
