// The compilers that programs of the active environment call while they run.

#include <set>

#include "advice/packages.hpp"
#include "base/text.hpp"
#include "binary/host/nvidia_files.hpp"
#include "doctor/examination.hpp"
#include "doctor/gather.hpp"
#include "machine/toolkit_places.hpp"
#include "system/files.hpp"

namespace fdtdk::doctor {
namespace {

std::vector<std::string> compiler_candidates(const std::string& prefix) {
  // conda's, NVIDIA's wheels, what PyTorch bundles, and what Triton does.
  constexpr const char* patterns[] = {"lib/libnv*.so*",
                                      "nvvm/lib64/libnvvm.so*",
                                      "bin/ptxas",
                                      "<site>/nvidia/*/lib/libnv*.so*",
                                      "<site>/nvidia/*/nvvm/lib64/libnvvm.so*",
                                      "<site>/nvidia/*/bin/ptxas",
                                      "<site>/torch/lib/libnvrtc*",
                                      "<site>/triton/*/*/bin/ptxas*"};
  std::vector<std::string> paths;
  for (std::string pattern : patterns) {
    if (starts_with(pattern, "<site>")) pattern.replace(0, 6, "lib/python3*/site-packages");
    for (std::string& path : system::glob_below(prefix, pattern)) paths.push_back(std::move(path));
  }
  return paths;
}

}  // namespace

std::vector<EnvironmentCompiler> find_runtime_compilers() {
  std::vector<std::string> prefixes = machine::python_prefixes();
  prefixes.insert(prefixes.begin(),
                  {system::variable("VIRTUAL_ENV"), system::variable("CONDA_PREFIX")});
  std::vector<EnvironmentCompiler> found;
  std::set<std::string> seen;
  for (const std::string& prefix : prefixes) {
    if (prefix.empty()) continue;
    for (const std::string& path : compiler_candidates(prefix)) {
      if (contains(path, ".alt.") || !seen.insert(system::real_path(path)).second) continue;
      try {
        const auto compiler = binary::read_runtime_compiler(
            system::name_of(path), binary::Region(binary::open_file(path)));
        if (compiler) found.push_back({path, *compiler});
      } catch (const Error&) {
        continue;  // no program can call it either
      }
    }
  }
  return found;
}

// Only `check` knows who calls them, and for what, so these are warnings.
void check_runtime_compilers(Examination& exam) {
  if (!exam.driver) return;
  for (const auto& [path, compiler] : exam.facts.runtime_compilers) {
    const bool emits_ptx =
        compiler.kind == CompilerKind::nvrtc || compiler.kind == CompilerKind::nvvm;
    const compat::Output output = emits_ptx ? compat::Output::ptx : compat::Output::cubin;
    for (const ProbedGpu& gpu : exam.gpus()) {
      const compat::Target target{gpu.name, gpu.sm, exam.driver, compat::Os::linux_os, {}, {}};
      const compat::Assessment result = judge_compiler(exam.tables, compiler, output, target);
      if (result.verdict != compat::Verdict::fails) continue;
      Fixes fixes = {"see which packages it stops: ptxcheck check ENVIRONMENT"};
      const auto release = working_release(exam.tables, compiler, output, target);
      if (release && release->major == compiler.release.major && !contains(path, "/triton/") &&
          !contains(path, "/torch/")) {
        fixes.push_back(
            advice::install_compiler({compiler.kind, *release}, !contains(path, "-packages/")));
      }
      exam.findings.push_back(
          {result.findings[0].cause, Severity::warning,
           "programs that compile with " + path + " may fail: " + result.findings[0].message,
           fixes});
      break;
    }
  }
}

}  // namespace fdtdk::doctor
