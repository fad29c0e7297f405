// What keeps code from loading on a driver that starts.

#include <fmt/format.h>

#include "advice/environment.hpp"
#include "base/causes.hpp"
#include "base/cuda_error.hpp"
#include "base/text.hpp"
#include "compat/target.hpp"
#include "doctor/examination.hpp"
#include "system/files.hpp"

namespace fdtdk::doctor {
namespace {

using system::folder_of;
using Via = DriverLibrary::Via;

constexpr int device_unavailable = 46;

void report_jit_compiler(Examination& exam, Severity severity, const std::string& symptom) {
  const DriverFacts& facts = exam.facts.driver;
  const auto& jit = facts.jit_compiler;
  Fixes fixes;
  for (const ProbedGpu& gpu : exam.gpus()) {
    fixes.push_back(
        fmt::format("build with -arch=sm_{}, whose SASS needs no JIT compiler", gpu.sm));
  }
  if (jit && folder_of(jit->path) != folder_of(facts.libcuda->path)) {
    const bool jit_is_the_systems =
        jit->version && facts.kernel_module && jit->version->parts == facts.kernel_module->parts;
    const DriverLibrary& intruder = jit_is_the_systems ? *facts.libcuda : *jit;
    if (intruder.via == Via::library_path) {
      fixes.insert(fixes.begin(), exam.drop_from_library_path(folder_of(intruder.path)));
    }
  }
  fixes.push_back(
      fmt::format("put libnvidia-ptxjitcompiler.so.1 of driver{} beside {}; a container "
                  "gets it with NVIDIA_DRIVER_CAPABILITIES=compute,utility",
                  number_of(facts.libcuda->version), facts.libcuda->path));
  const std::string state =
      jit ? fmt::format("the JIT compiler{} ({}) does not serve libcuda{}", number_of(jit->version),
                        jit->path, number_of(facts.libcuda->version))
          : "the driver's JIT compiler, libnvidia-ptxjitcompiler.so.1, is missing";
  exam.report(cause::jit_library_mismatch, severity, state + ", so PTX cannot run" + symptom,
              fixes);
}

bool jit_compiler_looks_wrong(const DriverFacts& facts) {
  const auto& jit = facts.jit_compiler;
  return !jit || (jit->version && facts.libcuda->version &&
                  jit->version->parts != facts.libcuda->version->parts);
}

void report_failed_kernel(Examination& exam, const ProbedGpu& gpu) {
  const int code = *gpu.kernel_result;
  const bool is_busy = code == cuda_error::out_of_memory || code == device_unavailable;
  const bool is_jit =
      code == cuda_error::jit_compiler_not_found || code == cuda_error::unsupported_ptx_version ||
      (contains(gpu.kernel_problem, "compile PTX") && jit_compiler_looks_wrong(exam.facts.driver));
  if (is_jit && !is_busy) {
    return report_jit_compiler(exam, Severity::error,
                               ": " + (code > 0 ? describe_cuda_error(code) : gpu.kernel_problem));
  }
  exam.report(
      cause::cuda_failure, is_busy ? Severity::warning : Severity::error,
      fmt::format("the test kernel fails on {}: {}", describe(gpu), gpu.kernel_problem),
      {is_busy ? "see with nvidia-smi what uses it, and pick another with CUDA_VISIBLE_DEVICES"
               : "use another node, and give this report to the administrator"});
}

// A kernel that runs proves the JIT compiler, wherever the driver has found it.
void check_kernel(Examination& exam) {
  const DriverFacts& facts = exam.facts.driver;
  if (!facts.libcuda) return;
  bool was_tried = false;
  for (const ProbedGpu& gpu : facts.probe.gpus) {
    was_tried = was_tried || gpu.kernel_result;
    if (gpu.kernel_problem.empty()) continue;
    report_failed_kernel(exam, gpu);
    if (exam.findings.back().cause == cause::jit_library_mismatch) return;
  }
  const bool starts = facts.probe.init_result == cuda_error::success ||
                      facts.probe.init_result == cuda_error::no_device;
  if (starts && !was_tried && jit_compiler_looks_wrong(facts)) {
    report_jit_compiler(exam, Severity::warning, "");
  }
}

void check_variables(Examination& exam) {
  const compat::JitSettings jit = compat::read_jit_settings([&](const std::string& name) {
    const std::string value = exam.facts.variable(name);
    return value.empty() ? std::nullopt : std::optional(value);
  });
  if (jit.disable) {
    exam.report(cause::jit_disabled, Severity::warning,
                "the driver's JIT compiler is turned off, so code without SASS for this GPU fails "
                "with " +
                    describe_cuda_error(cuda_error::jit_compilation_disabled),
                {advice::enable_jit});
  }
  if (jit.force) {
    exam.report(cause::no_kernel_image, Severity::warning,
                "the driver is told to ignore SASS, so code without PTX fails with " +
                    describe_cuda_error(cuda_error::no_binary_for_gpu),
                {advice::stop_forcing_jit});
  }
  const DriverFacts& facts = exam.facts.driver;
  if (!facts.link_stub.empty() && !facts.probe.is_stub()) {
    exam.report(cause::driver_mismatch, Severity::warning,
                facts.link_stub +
                    " is a toolkit's stub, which a program gets if it opens "
                    "libcuda.so and not libcuda.so.1",
                {exam.drop_from_library_path(folder_of(facts.link_stub))});
  }
}

}  // namespace

void check_loading(Examination& exam) {
  check_kernel(exam);
  check_variables(exam);
}

}  // namespace fdtdk::doctor
