#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <atomic>
#include <fdtdk/buffer.hpp>

#include "base/causes.hpp"
#include "runtime/device_state.hpp"

namespace fdtdk {
namespace {

// Unlike its singular, cuPointerGetAttributes takes a pointer that CUDA has never seen for no
// error.
using PointerQuery = int (*)(unsigned, int*, void**, const void*);

unsigned long long libraries_loaded_so_far() {
  unsigned long long count = 0;
  const auto read_count = [](dl_phdr_info* info, std::size_t /*size*/, void* out) {
    *static_cast<unsigned long long*>(out) = info->dlpi_adds;
    return 1;
  };
  ::dl_iterate_phdr(read_count, &count);
  return count;
}

/// It loads no driver: without one, there is no GPU memory. Asking for a library that is not loaded
/// searches the disk, so that is done again only after the process has loaded another.
PointerQuery find_pointer_query() {
  static std::atomic<PointerQuery> query = nullptr;
  static std::atomic<unsigned long long> missed_at = 0;
  if (query.load() != nullptr) return query;
  const unsigned long long loaded = libraries_loaded_so_far();
  if (loaded == missed_at) return nullptr;
  if (void* library = ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD))
    query = reinterpret_cast<PointerQuery>(::dlsym(library, "cuPointerGetAttributes"));
  if (query.load() == nullptr) missed_at = loaded;
  return query;
}

enum class Residence { host, anybody, gpu };

/// Throws if the memory is that of a GPU other than the device.
Residence residence_of(const Device& device, const void* pointer) {
  int attributes[] = {2, 8, 9};  // CU_POINTER_ATTRIBUTE_MEMORY_TYPE, _IS_MANAGED, _DEVICE_ORDINAL
  constexpr unsigned device_memory = 2;
  unsigned type = 0;
  unsigned managed = 0;
  int owner = 0;
  void* answers[] = {&type, &managed, &owner};
  const PointerQuery query = find_pointer_query();
  if (query == nullptr || query(3, attributes, answers, pointer) != 0 || type == 0)
    return Residence::host;
  if (type != device_memory || managed != 0) return Residence::anybody;
  if (!device.is_gpu() || detail::DeviceState::of(device).gpu.handle != owner) {
    fail(cause::invalid_argument,
         fmt::format("the array is in the memory of GPU {}, and the work is on the {}", owner,
                     device.description()));
  }
  return Residence::gpu;
}

}  // namespace

bool is_device_memory(const Device& device, const void* pointer) {
  return residence_of(device, pointer) == Residence::gpu;
}

bool detail::is_reachable(const Device& device, const void* pointer) {
  return residence_of(device, pointer) != Residence::host || !device.is_gpu();
}

}  // namespace fdtdk
