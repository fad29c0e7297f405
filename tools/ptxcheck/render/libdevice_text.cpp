#include <fmt/format.h>

#include "compat/llvm.hpp"
#include "render/diagnosis.hpp"
#include "render/terminal.hpp"
#include "system/files.hpp"

namespace fdtdk::cli {
namespace {

std::string describe_file(const libdevice::Request& request, const libdevice::Report& report) {
  const std::string of = report.release ? " of CUDA " + report.release->str() : "";
  if (system::name_of(report.path) == libdevice::single_name) {
    return "LLVM bitcode" + of + ", for every GPU: libdevice.compute_NN.10.bc ended with CUDA 8";
  }
  return "LLVM bitcode" + of +
         (request.gpu ? ", for sm_" + request.gpu->str()
                      : "; --gpu picks among per-architecture files");
}

void print_llvm(Terminal& out, const compat::Tables& tables, const libdevice::Request& request,
                const libdevice::Report& report) {
  const std::string family = request.consumer == "clang" ? "clang " : "LLVM ";
  if (request.gpu && report.llvm_needed) {
    out.put(fmt::format("sm_{} (PTX ISA {}) needs {}{} or later", request.gpu->str(),
                        tables.min_isa(*request.gpu).value_or(Version{}).str(), family,
                        compat::llvm_name(*report.llvm_needed)));
    const bool knows = report.llvm && report.llvm->version >= report.llvm_needed;
    out.line(knows ? ", so " + family + compat::llvm_name(report.llvm->version) + " knows it" : "");
  } else if (request.gpu && !report.llvm) {
    out.line(fmt::format("No {}in the tables knows sm_{}", family, request.gpu->str()));
  } else if (request.llvm && !request.gpu) {
    const compat::LlvmRelease* release = compat::llvm_release(tables, *request.llvm);
    if (release == nullptr) return;
    out.line(fmt::format("LLVM {} emits PTX ISA up to {}{}; --gpu says whether it knows a GPU",
                         compat::llvm_name(*request.llvm), release->ptx_isa.str(),
                         release == &tables.llvm_releases.back() ? " at least" : ""));
  }
}

}  // namespace

void print_libdevice_text(const compat::Tables& tables, const libdevice::Request& request,
                          const libdevice::Report& report) {
  Terminal out(stdout);
  if (!report.consumer.empty()) {
    out.line(report.consumer + " tries:");
    for (const libdevice::Attempt& attempt : report.tried) {
      out.put("  " + attempt.place + " (" + attempt.origin + ") ");
      attempt.succeeded() ? out.put("is taken", Colour::green).line() : out.line(attempt.problem);
    }
  }
  if (!report.path.empty()) {
    const std::string origin =
        report.consumer.empty() ? " (" + report.tried.back().origin + ")" : "";
    out.put("libdevice: ").put(report.path, Colour::bold).line(origin);
    out.line("  " + describe_file(request, report));
    if (!report.setting.empty()) out.line("  setting: " + report.setting);
  }
  print_llvm(out, tables, request, report);
  for (const Finding& finding : report.findings) out.finding(finding, "");
}

void print_libdevice_path(const libdevice::Report& report) {
  if (is_terminal(stdout) && !report.path.empty()) {
    Terminal(stdout).line(report.path);
  } else if (!report.path.empty()) {
    std::puts(report.path.c_str());  // a script needs the very bytes
  }
  for (const Finding& finding : report.findings) Terminal(stderr).finding(finding, "ptxcheck: ");
}

}  // namespace fdtdk::cli
