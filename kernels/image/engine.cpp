#include "image/engine.hpp"

#include <algorithm>
#include <stdexcept>

#include "fdtdk_image_device_kernels.hpp"
#include "image/checks.hpp"
#include "image/reduction.hpp"

namespace fdtdk::image {
namespace detail {

std::string_view core_code() {
  return fdtdk_image_device_kernels();
}

Engine::Engine(Device device, StreamHandle stream, std::optional<Stream> owner)
    : device_(std::move(device)),
      stream_(stream),
      stream_owner_(std::move(owner)),
      partials_(device_, 0) {
  if (!is_gpu()) synchronize(device_, stream_);  // which refuses a GPU's stream
}

Engine::~Engine() {
  // Queued work still needs the kernels and the scratch memory.
  try {
    synchronize(device_, stream_);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the device's next call reports it too
  }
}

Engine& Engine::of(const Context& context) {
  if (context.engine_ == nullptr) refuse("the context was moved from");
  return *context.engine_;
}

const Kernel& Engine::kernel(const char* name, std::string_view code) {
  if (const auto known = kernels_.find(name); known != kernels_.end()) return known->second;
  return kernels_.emplace(name, Module::shared(device_, code).kernel(name)).first->second;
}

Launch Engine::cell_launch(const Extent& extent) const {
  const unsigned width = extent.size[1] < 4 ? cell_threads : 64;
  const unsigned height = cell_threads / width;
  // Where there is work to spare, a thread takes several rows and so sets itself up less often.
  const Offset rows_per_thread = extent.count() > (1 << 22) ? 4 : 1;
  return {{blocks_for(extent.size[0], width),
           std::min(blocks_for(extent.size[1], height * rows_per_thread), most_blocks),
           std::min<unsigned>(extent.size[2], most_blocks)},
          {width, height},
          0,
          stream_};
}

double* Engine::partials() {
  if (partials_.size() == 0) partials_ = Buffer<double>(device_, partials_size);
  return partials_.data();
}

std::size_t Engine::scratch_bytes() const {
  std::size_t floats = 0;
  for (const Buffer<float>& buffer : scratch_) floats += buffer.size();
  return floats * sizeof(float);
}

void Engine::release_scratch() {
  synchronize(device_, stream_);
  // A progress callback may ask for this while its solver is still at work.
  while (scratch_.size() > scratch_in_use_) scratch_.pop_back();
}

Scratch::Scratch(Engine& engine, std::size_t floats) : engine_(engine), left_(padded(floats)) {
  if (engine.scratch_.size() == engine.scratch_in_use_)
    engine.scratch_.emplace_back(engine.device_, 0);
  Buffer<float>& buffer = engine.scratch_[engine.scratch_in_use_];
  if (buffer.size() < left_) {
    synchronize(engine.device_, engine.stream_);
    buffer = Buffer<float>(engine.device_, 0);  // so that the two never exist together
    buffer = Buffer<float>(engine.device_, left_);
  }
  next_ = buffer.data();
  ++engine.scratch_in_use_;
}

float* Scratch::take(std::size_t floats) {
  const std::size_t size = padded(floats);
  if (size > left_) throw std::logic_error("an operation took more scratch memory than it had");
  left_ -= size;
  return std::exchange(next_, next_ + size);
}

}  // namespace detail

using detail::Engine;

Context::Context(const Device& device, StreamHandle stream)
    : engine_(std::make_unique<Engine>(device, stream)) {}
Context::Context(const Device& device, const Stream& stream)
    : engine_(std::make_unique<Engine>(device, stream, stream)) {}
Context::Context(Context&& other) noexcept = default;
Context& Context::operator=(Context&& other) noexcept = default;
Context::~Context() = default;

const Device& Context::device() const {
  return Engine::of(*this).device();
}

StreamHandle Context::stream() const {
  return Engine::of(*this).stream();
}

void Context::synchronize() const {
  fdtdk::synchronize(device(), stream());
}

std::size_t Context::scratch_bytes() const {
  return Engine::of(*this).scratch_bytes();
}

void Context::release_scratch() {
  Engine::of(*this).release_scratch();
}

}  // namespace fdtdk::image
