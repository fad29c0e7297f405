#include "image/fluid/cufft_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <map>
#include <mutex>

#include "base/causes.hpp"
#include "machine/cufft/choice.hpp"
#include "runtime/device_state.hpp"
#include "system/files.hpp"

namespace fdtdk::image::detail {
namespace {

using fdtdk::detail::DeviceState;

constexpr int cufft_alloc_failed = 2;

std::string name_of_result(int result) {
  constexpr const char* names[] = {"SUCCESS",      "INVALID_PLAN",  "ALLOC_FAILED",
                                   "INVALID_TYPE", "INVALID_VALUE", "INTERNAL_ERROR",
                                   "EXEC_FAILED",  "SETUP_FAILED",  "INVALID_SIZE"};
  const bool is_known = result >= 0 && result < static_cast<int>(std::size(names));
  return is_known ? fmt::format("CUFFT_{} ({})", names[result], result)
                  : fmt::format("cuFFT's error {}", result);
}

/// Returns what went wrong, or "". No copy is closed again, since a CUDA library may have threads.
std::string load(const std::string& path, CufftLibrary& into) {
  void* handle = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) return fmt::format("does not load: {}", ::dlerror());
  std::string problem;
  const auto find = [&](auto& function, const char* name) {
    function = reinterpret_cast<std::decay_t<decltype(function)>>(::dlsym(handle, name));
    if (function == nullptr) problem = fmt::format("has no {}", name);
  };
  into.path = path;
  find(into.create, "cufftCreate");
  find(into.destroy, "cufftDestroy");
  find(into.set_auto_allocation, "cufftSetAutoAllocation");
  find(into.make_plan, "cufftMakePlanMany64");
  find(into.set_stream, "cufftSetStream");
  find(into.set_work_area, "cufftSetWorkArea");
  find(into.forward, "cufftExecR2C");
  find(into.backward, "cufftExecC2R");
  return problem;
}

// Making a plan is the final test of a copy.
std::string try_a_plan(const DeviceState& gpu, const CufftLibrary& library) {
  int result = 0;
  gpu.checked("use the GPU for cuFFT", [&] {
    int plan = 0;
    long long size = 16;
    std::size_t work = 0;
    result = library.create(&plan);
    if (result != 0) return 0;
    result = library.make_plan(plan, 1, &size, nullptr, 1, 0, nullptr, 1, 0,
                               CufftLibrary::real_to_complex, 1, &work);
    library.destroy(plan);
    return 0;
  });
  if (result == cufft_alloc_failed)
    library.check(result, "start cuFFT");  // no copy would do better
  return result == 0 ? "" : "cannot make a plan: " + name_of_result(result);
}

CufftLibrary open_best(const DeviceState& gpu) {
  const compat::Tables& tables = compat::Tables::builtin();
  const compat::JitSettings jit = compat::read_jit_settings(compat::process_environment);
  const compat::Target target{gpu.gpu.name, gpu.gpu.sm, gpu.driver, compat::Os::linux_os, jit, {}};
  CufftLibrary library{};
  const cufft::Choice choice =
      cufft::choose(tables, cufft::find_copies(), target, [&](const cufft::Copy& copy) {
        const std::string problem = load(copy.path, library);
        return problem.empty() ? try_a_plan(gpu, library) : problem;
      });
  if (!choice.taken) throw Error(cufft::explain_absence(tables, choice, target));
  return library;
}

}  // namespace

const CufftLibrary& CufftLibrary::open_for(const Device& gpu) {
  using Opened = std::map<std::pair<int, std::string>, CufftLibrary>;
  static std::mutex mutex;
  static Opened& opened = *new Opened;  // a static Context's plans must not outlive it
  const std::scoped_lock lock(mutex);
  const std::pair key(gpu.sm(), system::variable(cufft::path_variable));
  if (const auto known = opened.find(key); known != opened.end()) return known->second;
  return opened.emplace(key, open_best(DeviceState::of(gpu))).first->second;
}

void CufftLibrary::check(int result, const char* action) const {
  if (result == 0) return;
  fail(result == cufft_alloc_failed ? cause::out_of_memory : cause::cuda_failure,
       fmt::format("cannot {}: {}, from {}", action, name_of_result(result), path));
}

}  // namespace fdtdk::image::detail
