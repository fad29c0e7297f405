#include "compat/job/runtime_compilers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/causes.hpp"
#include "base/cuda_error.hpp"
#include "compat/load.hpp"

namespace fdtdk::compat {
namespace {

Assessment compiler_fails(const char* cause, std::optional<int> code, std::string message) {
  return {Verdict::fails, code, false, {{cause, Severity::error, std::move(message), {}}}, {}, {}};
}

Assessment compiler_in_doubt(const char* cause, std::string message) {
  return {
      Verdict::unknown, {}, false, {{cause, Severity::warning, std::move(message), {}}}, {}, {}};
}

Assessment judge_output(const Tables& tables, RuntimeCompiler compiler, bool is_cubin,
                        const Target& target, const Driver& driver) {
  const Version isa = tables.isa_of(compiler.release);
  const Release* release = tables.release(compiler.release);
  Answer loads = is_cubin ? accepts_toolkit(tables, driver, compiler.release)
                          : accepts_isa(tables, driver, isa);
  if (!is_cubin && (release == nullptr || !release->ptx_isa) && loads == Answer::yes &&
      driver.cuda < compiler.release) {
    loads = Answer::unknown;  // its ISA is at least the newest in the tables
  }
  if (!is_cubin && target.jit.disable) {
    return compiler_fails(
        cause::jit_disabled, cuda_error::jit_compilation_disabled,
        compiler.str() + " emits PTX, and CUDA_DISABLE_PTX_JIT turns the driver's compiler off");
  }
  if (loads == Answer::yes)
    return {Verdict::jit, cuda_error::success, false, {}, {}, {}, {1, is_cubin ? 0U : 1U, 0}};
  if (loads == Answer::unknown) {
    return compiler_in_doubt(
        cause::beyond_tables,
        "the tables do not say which driver the output of " + compiler.str() + " needs");
  }
  if (is_cubin) {
    return compiler_fails(cause::driver_too_old, cuda_error::invalid_image,
                          fmt::format("{} emits cubins, which a driver for CUDA {} does not load",
                                      compiler.str(), driver.cuda.str()));
  }
  return compiler_fails(
      cause::ptx_too_new, cuda_error::unsupported_ptx_version,
      fmt::format("{} emits PTX of ISA {}, and this driver stops at {} (CUDA {})", compiler.str(),
                  isa.str(), tables.isa_of(driver.cuda).str(), driver.cuda.str()));
}

}  // namespace

Assessment judge_compiler(const Tables& tables, RuntimeCompiler compiler, Output output,
                          const Target& target) {
  const Architecture* gpu = tables.architecture(target.sm);
  if (gpu == nullptr) {
    return compiler_in_doubt(cause::beyond_tables,
                             "the tables do not say whether " + compiler.str() + " knows this GPU");
  }
  const std::string capability = "compute capability " + compute_capability(target.sm);
  if (gpu->last_toolkit && *gpu->last_toolkit < compiler.release) {
    return compiler_fails(cause::arch_dropped_by_toolkit, {},
                          compiler.str() + " has dropped " + capability);
  }
  const auto serves = [&](const Architecture& row) {
    return row.first_toolkit <= compiler.release &&
           (row.sm == target.sm ||
            (output == Output::nearest_cubin && sass_runs_on(tables, {row.sm}, target.sm)));
  };
  const bool knows_gpu =
      std::any_of(tables.architectures.begin(), tables.architectures.end(), serves);
  if (!knows_gpu && (output == Output::cubin || output == Output::nearest_cubin)) {
    return compiler_fails(cause::arch_unknown_to_toolkit, {},
                          fmt::format("{} does not know {}, which needs {}", compiler.str(),
                                      capability, gpu->first_toolkit.str()));
  }
  const bool is_cubin = output != Output::ptx && knows_gpu;
  Assessment result = target.driver
                          ? judge_output(tables, compiler, is_cubin, target, *target.driver)
                          : compiler_in_doubt(cause::driver_not_given,
                                              "no driver was given, to hold the output of " +
                                                  compiler.str() + " against");
  if (result.runs() && (predates_gpu(tables, *target.driver, target.sm) ||
                        has_dropped_gpu(tables, *target.driver, target.sm))) {
    const bool is_too_old = predates_gpu(tables, *target.driver, target.sm);
    result = compiler_fails(
        is_too_old ? cause::driver_too_old : cause::driver_too_new, cuda_error::no_device,
        fmt::format("driver {} does not drive a GPU of {}", target.driver->name, capability));
  }
  for (const Driver& driver : drivers_for_gpu(tables, target.sm, target.os)) {
    if (result.runs() || result.oldest_driver) break;
    if (judge_output(tables, compiler, is_cubin, target, driver).runs())
      result.oldest_driver = driver.version;
  }
  return result;
}

std::optional<Version> working_release(const Tables& tables, RuntimeCompiler compiler,
                                       Output output, const Target& target) {
  const int own_major = compiler.release.major;
  std::optional<Version> best;
  for (const Release& release : tables.releases) {
    if (release.driver_only ||
        (best && best->major == own_major && release.cuda.major != own_major))
      continue;
    if (judge_compiler(tables, {compiler.kind, release.cuda}, output, target).runs())
      best = release.cuda;
  }
  return best;
}

}  // namespace fdtdk::compat
