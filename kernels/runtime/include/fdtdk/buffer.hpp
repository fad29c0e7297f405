#pragma once

#include <cstddef>
#include <fdtdk/device.hpp>
#include <fdtdk/stream.hpp>
#include <fdtdk/view.hpp>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace fdtdk {
namespace detail {

class FDTDK_API Allocation {
 public:
  Allocation(Device device, std::size_t count, std::size_t element_size);
  Allocation(Allocation&& other) noexcept;
  Allocation& operator=(Allocation&& other) noexcept;
  ~Allocation();

  void* data() const noexcept { return data_; }
  std::size_t count() const noexcept { return count_; }
  const Device& device() const noexcept { return device_; }

  void write(const void* host, std::size_t count, std::size_t first, StreamHandle stream);
  void read(void* host, std::size_t count, std::size_t first, StreamHandle stream) const;

 private:
  char* checked_range(std::size_t count, std::size_t first) const;

  Device device_;
  void* data_ = nullptr;
  std::size_t count_;
  std::size_t element_size_;
};

/// Host memory that a GPU copies at the full speed of its bus.
FDTDK_API std::shared_ptr<char> allocate_pinned(const Device& gpu, std::size_t bytes);

FDTDK_API void copy_bytes(const Device& device, const void* from, std::size_t size, void* to,
                          std::size_t room, StreamHandle stream, bool waits);

/// Whether the device can follow a pointer. For a GPU that includes managed and pinned memory.
/// It throws as is_device_memory does.
FDTDK_API bool is_reachable(const Device& device, const void* pointer);

}  // namespace detail

/// Whether only the GPU can follow a pointer. Throws if it is another GPU's, or if the device is
/// the CPU and the pointer a GPU's.
FDTDK_API bool is_device_memory(const Device& device, const void* pointer);

/// Copies between any two of the host's and the device's memory, after the stream's earlier work,
/// and returns when that is done. The sizes must agree.
template <class T>
void copy(const Device& device, View<const T> from, View<T> to, StreamHandle stream = nullptr) {
  detail::copy_bytes(device, from.data(), from.size() * sizeof(T), to.data(), to.size() * sizeof(T),
                     stream, true);
}

/// The same, but a GPU may only queue it, so both must stay as they are until the stream is there.
template <class T>
void enqueue_copy(const Device& device, View<const T> from, View<T> to,
                  StreamHandle stream = nullptr) {
  detail::copy_bytes(device, from.data(), from.size() * sizeof(T), to.data(), to.size() * sizeof(T),
                     stream, false);
}

/// Memory on a device, zeroed, and aligned to 256 bytes.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer(const Device& device, std::size_t size) : memory_(device, size, sizeof(T)) {}

  /// On a GPU, only kernels may follow this pointer.
  T* data() noexcept { return static_cast<T*>(memory_.data()); }
  const T* data() const noexcept { return static_cast<const T*>(memory_.data()); }
  std::size_t size() const noexcept { return memory_.count(); }
  const Device& device() const noexcept { return memory_.device(); }
  View<T> view() noexcept { return {data(), size()}; }
  View<const T> view() const noexcept { return {data(), size()}; }

  /// These copy from and to the host, from element `first` on, after the stream's earlier work.
  /// They return when the copy is done.
  void upload(View<const T> host, std::size_t first = 0, StreamHandle stream = nullptr) {
    memory_.write(host.data(), host.size(), first, stream);
  }
  void download(View<T> host, std::size_t first = 0, StreamHandle stream = nullptr) const {
    memory_.read(host.data(), host.size(), first, stream);
  }
  std::vector<T> download(StreamHandle stream = nullptr) const {
    std::vector<T> host(size());
    download(host, 0, stream);
    return host;
  }

 private:
  detail::Allocation memory_;
};

}  // namespace fdtdk
