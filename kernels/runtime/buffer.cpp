#include <fmt/format.h>

#include <cstdint>
#include <cstring>
#include <fdtdk/buffer.hpp>
#include <new>

#include "base/causes.hpp"
#include "base/cuda_error.hpp"
#include "base/text.hpp"
#include "runtime/device_state.hpp"

namespace fdtdk::detail {
namespace {

using Address = machine::CudaDriver::Address;

constexpr std::align_val_t host_alignment{256};

Address address_of(const void* pointer) {
  return reinterpret_cast<Address>(pointer);
}

[[noreturn]] void fail_to_allocate(const Device& device, std::size_t bytes) {
  throw Error({cause::out_of_memory,
               Severity::error,
               fmt::format("cannot allocate {} on the {}, which has {} free", format_size(bytes),
                           device.is_gpu() ? "GPU" : "CPU", format_size(device.free_memory())),
               {}},
              device.is_gpu() ? cuda_error::out_of_memory : 0);
}

void* allocate_on_host(const Device& device, std::size_t bytes) {
  void* memory = ::operator new(bytes, host_alignment, std::nothrow);
  if (memory == nullptr) fail_to_allocate(device, bytes);
  return std::memset(memory, 0, bytes);
}

void* allocate_on_gpu(const Device& device, std::size_t bytes) {
  const DeviceState& gpu = DeviceState::of(device);
  Address address = 0;
  const int result = gpu.in_context([&] {
    if (const int failed = gpu.cuda.memory_allocate(&address, bytes)) return failed;
    // Other streams do not wait for the default one, so the zeros must be there on return.
    int status = gpu.cuda.memory_set_async(address, 0, bytes, nullptr);
    if (status == 0) status = gpu.cuda.stream_synchronize(nullptr);
    if (status != 0) gpu.cuda.memory_free(address);
    return status;
  });
  if (result == cuda_error::out_of_memory) fail_to_allocate(device, bytes);
  gpu.cuda.check(result, "allocate GPU memory");
  return reinterpret_cast<void*>(address);
}

void transfer(const Device& device, void* to, const void* from, std::size_t bytes,
              StreamHandle stream, bool waits = true) {
  if (bytes > 0 && device.is_gpu()) {
    const DeviceState& gpu = DeviceState::of(device);
    gpu.checked("copy between host and GPU", [&] {
      return gpu.cuda.copy_async(address_of(to), address_of(from), bytes, stream);
    });
  }
  if (waits || !device.is_gpu()) synchronize(device, stream);
  if (bytes > 0 && !device.is_gpu()) std::memmove(to, from, bytes);
}

}  // namespace

std::shared_ptr<char> allocate_pinned(const Device& gpu, std::size_t bytes) {
  const DeviceState& state = DeviceState::of(gpu);
  void* memory = nullptr;
  state.checked("allocate pinned memory",
                [&] { return state.cuda.host_allocate(&memory, bytes, 0); });
  return {static_cast<char*>(memory), [gpu](char* pinned) {
            const DeviceState& owner = DeviceState::of(gpu);
            owner.in_context([&] { return owner.cuda.host_free(pinned); });
          }};
}

void copy_bytes(const Device& device, const void* from, std::size_t size, void* to,
                std::size_t room, StreamHandle stream, bool waits) {
  if (size != room)
    fail(cause::invalid_argument,
         fmt::format("cannot copy {} into {}", counted(size, "byte"), room));
  transfer(device, to, from, size, stream, waits);
}

Allocation::Allocation(Device device, std::size_t count, std::size_t element_size)
    : device_(std::move(device)), count_(count), element_size_(element_size) {
  if (count > PTRDIFF_MAX / element_size) fail_to_allocate(device_, SIZE_MAX);
  if (count == 0) return;
  data_ = (device_.is_gpu() ? allocate_on_gpu : allocate_on_host)(device_, count * element_size);
}

Allocation::Allocation(Allocation&& other) noexcept
    : device_(std::move(other.device_)),
      data_(std::exchange(other.data_, nullptr)),
      count_(std::exchange(other.count_, 0)),
      element_size_(other.element_size_) {}

Allocation& Allocation::operator=(Allocation&& other) noexcept {
  std::swap(device_, other.device_);
  std::swap(data_, other.data_);
  std::swap(count_, other.count_);
  std::swap(element_size_, other.element_size_);
  return *this;
}

Allocation::~Allocation() {
  if (data_ == nullptr) return;
  if (!device_.is_gpu()) {
    ::operator delete(data_, host_alignment);
    return;
  }
  const DeviceState& gpu = DeviceState::of(device_);
  gpu.in_context([&] { return gpu.cuda.memory_free(address_of(data_)); });
}

char* Allocation::checked_range(std::size_t count, std::size_t first) const {
  if (first > count_ || count > count_ - first) {
    fail(cause::invalid_argument, fmt::format("cannot copy {} from index {} of a buffer of {}",
                                              counted(count, "element"), first, count_));
  }
  return static_cast<char*>(data_) + first * element_size_;
}

void Allocation::write(const void* host, std::size_t count, std::size_t first,
                       StreamHandle stream) {
  transfer(device_, checked_range(count, first), host, count * element_size_, stream);
}

void Allocation::read(void* host, std::size_t count, std::size_t first, StreamHandle stream) const {
  transfer(device_, host, checked_range(count, first), count * element_size_, stream);
}

}  // namespace fdtdk::detail
