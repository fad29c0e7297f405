#include "explain/match/pattern_variables.hpp"

#include <algorithm>
#include <utility>

#include "base/causes.hpp"
#include "base/cuda_error.hpp"
#include "compat/tables/cuda_libraries.hpp"
#include "compat/tables/tables.hpp"
#include "explain/match/named.hpp"

namespace fdtdk::explain {
namespace {

std::vector<Bindings> each_cuda_error() {
  std::vector<Bindings> all;
  for (const CudaError& error : cuda_errors()) {
    for (std::string words : {error.driver_name, error.runtime_name, error.text}) {
      // Error 300 has the text of 200, and so tells nothing by it.
      const bool is_shared = error.code == cuda_error::invalid_source && words == error.text;
      if (words.empty() || is_shared) continue;
      std::replace_if(words.begin(), words.end(), [](char c) { return c == '(' || c == ')'; }, ' ');
      all.push_back({{"<words>", words}, {"<code>", std::to_string(error.code)}});
    }
  }
  return all;
}

std::vector<Bindings> each_compatibility_cause() {
  std::vector<Bindings> all;
  for (const char* id :
       {cause::ptx_too_new, cause::ptx_invalid, cause::no_kernel_image, cause::jit_disabled,
        cause::compression_too_new, cause::driver_too_old, cause::driver_too_new,
        cause::driver_mismatch, cause::arch_unknown_to_toolkit, cause::arch_dropped_by_toolkit,
        cause::feature_needs_arch, cause::host_compiler_unsupported, cause::host_libc_too_new,
        cause::wrong_toolkit, cause::toolkit_not_found, cause::libdevice_missing,
        cause::llvm_too_old, cause::jit_library_mismatch, cause::runtime_library_missing}) {
    all.emplace_back()["<cause>"] = id;
  }
  return all;
}

std::vector<Bindings> each_cxx_standard() {
  std::vector<Bindings> all;
  for (const auto& [standard, toolkit] : compat::Tables::builtin().cxx_standards) {
    all.push_back({{"<standard>", std::to_string(standard)}, {"<toolkit>", toolkit.str()}});
  }
  return all;
}

std::vector<Bindings> each_reported_library() {
  std::vector<Bindings> all;
  for (const compat::CudaLibrary& library : compat::cuda_libraries()) {
    if (!library.reported_as.empty()) all.emplace_back()["<library>"] = library.reported_as;
  }
  return all;
}

}  // namespace

std::vector<Bindings> bindings_named(std::string_view list) {
  constexpr std::pair<std::string_view, std::vector<Bindings> (*)()> lists[] = {
      {"cuda-error", each_cuda_error},
      {"compatibility-cause", each_compatibility_cause},
      {"c++-standard", each_cxx_standard},
      {"library", each_reported_library}};
  return value_named(lists, list, "list")();
}

}  // namespace fdtdk::explain
