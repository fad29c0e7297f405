#pragma once

#include <cstddef>
#include <fdtdk/device.hpp>
#include <fdtdk/stream.hpp>
#include <memory>

namespace fdtdk::image {

namespace detail {
class Engine;
}

/// Where operations run: a device, a stream, the loaded kernels and the scratch memory.
///
/// On a GPU an operation is queued on the stream, and only one that returns a value waits for it.
/// A context serves one thread at a time.
class FDTDK_API Context {
 public:
  /// The stream must outlive the context.
  explicit Context(const Device& device, StreamHandle stream = nullptr);
  /// Keeps the stream alive.
  Context(const Device& device, const Stream& stream);
  Context(Context&& other) noexcept;
  Context& operator=(Context&& other) noexcept;
  ~Context();

  const Device& device() const;
  StreamHandle stream() const;
  /// Waits for the stream's work, and throws if any of it failed.
  void synchronize() const;

  /// Scratch memory grows to what the operations have needed, and is kept until it is released.
  std::size_t scratch_bytes() const;
  void release_scratch();

 private:
  friend class detail::Engine;
  std::unique_ptr<detail::Engine> engine_;
};

}  // namespace fdtdk::image
