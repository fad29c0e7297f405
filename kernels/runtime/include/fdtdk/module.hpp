#pragma once

#include <cstddef>
#include <cstdint>
#include <fdtdk/device.hpp>
#include <fdtdk/stream.hpp>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

namespace fdtdk {

namespace detail {
struct ModuleState;
}

struct Dimensions {
  unsigned x = 1, y = 1, z = 1;
};

struct Launch {
  Dimensions grid;
  Dimensions block;
  unsigned shared_bytes = 0;  ///< Dynamic shared memory.
  StreamHandle stream = nullptr;
  /// All blocks run at once, so they may wait for each other. See Kernel::resident_blocks.
  bool cooperative = false;
};

/// A kernel of a module, which it keeps loaded.
class FDTDK_API Kernel {
 public:
  /// Queues the kernel. The arguments must have exactly the types of its parameters.
  template <class... Arguments>
  void launch(const Launch& shape, Arguments... arguments) const {
    static_assert((std::is_trivially_copyable_v<Arguments> && ...));
    void* addresses[] = {static_cast<void*>(&arguments)..., nullptr};
    enqueue(shape, addresses);
  }

  /// How many such blocks the GPU holds at once. It is 0 if one does not fit, or if the launch is
  /// cooperative and the GPU or the driver cannot do that.
  int resident_blocks(const Launch& shape) const;

 private:
  friend class Module;
  Kernel(std::shared_ptr<const detail::ModuleState> module, void* function, std::string name);
  void enqueue(const Launch& shape, void** arguments) const;
  int allow_shared_memory(unsigned bytes) const;

  std::shared_ptr<const detail::ModuleState> module_;
  void* function_;
  std::string name_;
  std::uint64_t static_shared_bytes_ = 0;
};

/// Device code, loaded on a GPU.
class FDTDK_API Module {
 public:
  /// `code` is what fdtdk_add_kernels embedded, or any fatbin, cubin or PTX. Among alternatives it
  /// takes the one that ptxcheck would. If none loads, it throws the finding that ptxcheck prints.
  Module(const Device& gpu, std::string_view code);
  /// Loads it only once for a device and its copies, which keep it. The code must stay where it is
  /// for as long, as embedded code does.
  static Module shared(const Device& gpu, std::string_view code);

  /// By its symbol, so declare kernels `extern "C"`.
  Kernel kernel(const std::string& name) const;
  /// For kernels that only some variants have.
  bool has_kernel(const std::string& name) const;

  /// What was loaded, for people: "sm_90 SASS".
  const std::string& description() const noexcept;

 private:
  Module(const Device& gpu, const std::shared_ptr<const detail::ModuleState>& state);

  std::shared_ptr<const detail::ModuleState> state_;
};

}  // namespace fdtdk
