#include <fmt/format.h>

#include <fdtdk/module.hpp>

#include "base/causes.hpp"
#include "base/cuda_error.hpp"
#include "runtime/loader.hpp"

namespace fdtdk {

using detail::DeviceState;

namespace {

void* find_function(const detail::ModuleState& state, const std::string& name) {
  const DeviceState& gpu = state.gpu;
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

const DeviceState& require_gpu(const Device& device) {
  if (!device.is_gpu()) {
    fail(cause::no_gpu, "device code needs a GPU, and the device is the " + device.description());
  }
  return DeviceState::of(device);
}

std::shared_ptr<const detail::ModuleState> load_on(const DeviceState& gpu, std::string_view code) {
  auto state = std::make_shared<detail::ModuleState>(gpu);
  detail::load_modules(code, *state);
  return state;
}

/// A handle keeps both. The state itself cannot keep the device, which may keep it.
struct ModuleOnDevice {
  Device device;
  std::shared_ptr<const detail::ModuleState> state;
};

}  // namespace

Module::Module(const Device& gpu, const std::shared_ptr<const detail::ModuleState>& state)
    : state_(std::make_shared<ModuleOnDevice>(ModuleOnDevice{gpu, state}), state.get()) {}

Module::Module(const Device& gpu, std::string_view code)
    : Module(gpu, load_on(require_gpu(gpu), code)) {}

Module Module::shared(const Device& gpu, std::string_view code) {
  const DeviceState& owner = require_gpu(gpu);
  const std::scoped_lock lock(owner.shared_modules_lock);
  std::shared_ptr<const detail::ModuleState>& state = owner.shared_modules[code.data()];
  if (state == nullptr) state = load_on(owner, code);
  return {gpu, state};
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
  if (state_->homes_are_complete && state_->homes.count(name) == 0) return false;
  return find_function(*state_, name) != nullptr;
}

const std::string& Module::description() const noexcept {
  return state_->description;
}

Kernel::Kernel(std::shared_ptr<const detail::ModuleState> module, void* function, std::string name)
    : module_(std::move(module)), function_(function), name_(std::move(name)) {
  constexpr int static_shared_attribute = 1;
  const DeviceState& gpu = module_->gpu;
  int bytes = 0;
  gpu.checked("query a kernel", [&] {
    return gpu.cuda.function_get_attribute(&bytes, static_shared_attribute, function_);
  });
  static_shared_bytes_ = bytes;
}

/// The context must be current. Returns a CUresult.
int Kernel::allow_shared_memory(unsigned bytes) const {
  constexpr unsigned shared_without_asking = 48 << 10;
  constexpr int most_dynamic_shared_attribute = 8;
  const machine::CudaDriver& cuda = module_->gpu.cuda;
  if (static_shared_bytes_ + bytes <= shared_without_asking ||
      cuda.function_set_attribute == nullptr)
    return 0;
  const std::scoped_lock lock(module_->allowances_lock);
  unsigned& allowance = module_->allowances[function_];
  if (bytes <= allowance) return 0;
  const int result = cuda.function_set_attribute(function_, most_dynamic_shared_attribute,
                                                 static_cast<int>(bytes));
  if (result == 0) allowance = bytes;
  return result;
}

int Kernel::resident_blocks(const Launch& shape) const {
  constexpr int cooperative_launch_attribute = 95;
  const DeviceState& gpu = module_->gpu;
  if (shape.cooperative && gpu.attribute(cooperative_launch_attribute) == 0) return 0;
  if (static_shared_bytes_ + shape.shared_bytes > gpu.shared_memory_limit()) return 0;
  int blocks = 0;
  gpu.checked("ask how many blocks fit", [&] {
    if (allow_shared_memory(shape.shared_bytes) != 0) return 0;
    const auto threads = static_cast<int>(shape.block.x * shape.block.y * shape.block.z);
    return gpu.cuda.resident_blocks(&blocks, function_, threads, shape.shared_bytes);
  });
  return blocks * gpu.gpu.multiprocessors;
}

void Kernel::enqueue(const Launch& shape, void** arguments) const {
  const DeviceState& gpu = module_->gpu;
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
