// The driver is opened in a child, which reports each step before it takes it. So the parent can
// tell where a broken driver hung or crashed.

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>
#include <set>

#include "base/causes.hpp"
#include "base/cuda_error.hpp"
#include "base/text.hpp"
#include "doctor/gather.hpp"
#include "machine/cuda_driver.hpp"
#include "machine/gpus.hpp"
#include "system/process.hpp"

namespace fdtdk::doctor {
namespace {

using machine::CudaDriver;

// A driver may print too.
constexpr std::string_view record_mark = "fdtdk-probe";
constexpr unsigned expected_answer = 42;

void tell(std::string_view key, std::string text, int number = 0) {
  std::replace_if(text.begin(), text.end(), [](char c) { return c == '\n' || c == '\t'; }, ' ');
  const std::string line = fmt::format("\n{}\t{}\t{}\t{}\n", record_mark, key, number, text);
  [[maybe_unused]] const ssize_t written = ::write(STDOUT_FILENO, line.data(), line.size());
}

// It has the newest ISA that the driver should take, so that an older JIT compiler shows.
std::string test_kernel(const compat::Tables& tables, Version cuda, int sm) {
  const Version isa = tables.isa_of(cuda);
  int target = 0;
  for (const compat::Architecture& row : tables.architectures) {
    if (row.sm <= sm && row.min_isa <= isa && !row.tegra) target = row.compute;
  }
  return fmt::format(R"(.version {}
.target sm_{}
.address_size 64
.visible .entry answer(.param .u64 out) {{
  .reg .u64 %address;
  ld.param.u64 %address, [out];
  cvta.to.global.u64 %address, %address;
  st.global.u32 [%address], {};
  ret;
}}
)",
                     isa.str(), target, expected_answer);
}

// The child ends right after, which frees everything.
unsigned run_kernel(const CudaDriver& cuda, int device, const std::string& ptx) {
  const auto step = [&](const char* action, auto function, auto... arguments) {
    tell("step", action);
    cuda.check(function(arguments...), action);
  };
  CudaDriver::Handle context = nullptr;
  CudaDriver::Handle module = nullptr;
  CudaDriver::Handle kernel = nullptr;
  CudaDriver::Address memory = 0;
  std::array<void*, 1> parameters = {&memory};
  unsigned answer = 0;
  step("create a context", cuda.primary_context_retain, &context, device);
  step("create a context", cuda.context_push, context);
  step("compile PTX", cuda.module_load_data, &module, ptx.c_str(), 0U, nullptr, nullptr);
  step("compile PTX", cuda.module_get_function, &kernel, module, "answer");
  step("allocate memory", cuda.memory_allocate, &memory, sizeof answer);
  step("run a kernel", cuda.launch_kernel, kernel, 1U, 1U, 1U, 1U, 1U, 1U, 0U, nullptr,
       parameters.data(), nullptr);
  step("run a kernel", cuda.copy_async, reinterpret_cast<CudaDriver::Address>(&answer), memory,
       sizeof answer, nullptr);
  step("run a kernel", cuda.context_synchronize);
  return answer;
}

// A context takes memory from whoever uses the GPU, so only one of each kind gets one.
void run_kernels(const compat::Tables& tables, Version cuda,
                 const std::vector<machine::Gpu>& gpus) {
  std::set<int> tried;
  for (std::size_t i = 0; i < gpus.size(); ++i) {
    if (!tried.insert(gpus[i].sm).second) continue;
    tell("on", "", static_cast<int>(i));
    try {
      const unsigned answer =
          run_kernel(CudaDriver::get(), gpus[i].handle, test_kernel(tables, cuda, gpus[i].sm));
      tell("kernel", answer == expected_answer ? "" : "it gave a wrong answer");
    } catch (const Error& error) {
      tell("kernel", error.finding().message, error.cuda_error());
    }
  }
}

bool start_driver(const std::string& name) {
  tell("step", "load " + name);
  void* library = ::dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* init = library != nullptr ? ::dlsym(library, "cuInit") : nullptr;
  if (init == nullptr) {
    const char* reason = ::dlerror();
    tell("failure", reason != nullptr ? reason : name + " has no cuInit");
    return false;
  }
  if (Dl_info info = {}; ::dladdr(init, &info) != 0) tell("library", info.dli_fname);
  const auto get_version = reinterpret_cast<int (*)(int*)>(::dlsym(library, "cuDriverGetVersion"));
  if (int version = 0; get_version != nullptr && get_version(&version) == 0 && version > 0) {
    tell("cuda", "", version);
  }
  tell("step", "start the driver");
  const int result = reinterpret_cast<int (*)(unsigned)>(init)(0);
  tell("init", "", result);
  return result == cuda_error::success;
}

void examine_driver(const compat::Tables& tables, const std::string& library, bool with_kernel) {
  // A cached result would hide a missing JIT compiler. The rules report the other two.
  ::setenv("CUDA_CACHE_DISABLE", "1", 1);
  ::unsetenv("CUDA_DISABLE_PTX_JIT");
  ::unsetenv("CUDA_DISABLE_JIT");
  if (!start_driver(library)) return;
  try {
    tell("step", "list the GPUs");
    const machine::LocalGpus local = machine::find_local_gpus();
    for (const machine::Gpu& gpu : local.gpus) tell("gpu", gpu.name, gpu.sm);
    if (with_kernel) run_kernels(tables, local.cuda, local.gpus);
  } catch (const Error& error) {
    const bool has_none = error.finding().cause == cause::no_gpu;
    has_none ? tell("init", "", cuda_error::no_device) : tell("failure", error.finding().message);
  }
}

struct Listener {
  DriverProbe probe;
  std::string step = "start";
  std::size_t gpu = std::numeric_limits<std::size_t>::max();  ///< The one that runs the kernel.

  void hear(std::string_view key, int number, const std::string& text) {
    if (key == "step") step = text;
    if (key == "library") probe.library = text;
    if (key == "cuda") probe.cuda = Version{number / 1000, number % 1000 / 10};
    if (key == "init") probe.init_result = number;
    if (key == "failure") probe.failure = text;
    if (key == "gpu") probe.gpus.push_back({text, number, std::nullopt, ""});
    if (key == "on") gpu = number;
    if (key == "kernel" && gpu < probe.gpus.size()) {
      probe.gpus[gpu].kernel_result = number;
      probe.gpus[gpu].kernel_problem = text;
    }
  }
};

}  // namespace

DriverProbe probe_driver(const compat::Tables& tables, const std::string& library, bool with_kernel,
                         std::chrono::seconds time_limit) {
  const system::ProcessResult child =
      system::run_in_child([&] { examine_driver(tables, library, with_kernel); }, time_limit);
  Listener listener;
  for (const std::string_view line : split(child.out, '\n')) {
    const auto fields = split(line, '\t');
    if (fields.size() != 4 || fields[0] != record_mark) continue;
    listener.hear(fields[1], parse_count(fields[2]).value_or(-1), std::string(fields[3]));
  }
  if (child.succeeded()) return std::move(listener.probe);
  const bool hung = child.end == system::ProcessResult::End::timed_out;
  const std::string failure =
      fmt::format("a process that tried to {} {}", listener.step,
                  hung ? fmt::format("hung for {} s", time_limit.count()) : child.describe_end());
  // A libcuda that meets the JIT compiler of another version crashes in it.
  const bool kernel_crashed = !hung && listener.gpu < listener.probe.gpus.size();
  listener.hear(kernel_crashed ? "kernel" : "failure", -1, failure);
  listener.probe.timed_out = hung;
  return std::move(listener.probe);
}

}  // namespace fdtdk::doctor
