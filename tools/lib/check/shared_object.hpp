#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/version.hpp"
#include "binary/elf.hpp"
#include "compat/job/runtime_compilers.hpp"

namespace fdtdk::check {

/// What a program or a library asks of the dynamic loader, and offers to it.
struct SharedObject {
  binary::ElfLinkage linkage;
  std::pair<int, bool> platform;  ///< The loader passes over files of another machine or class.
  bool is_program = false;
  bool opens_driver = false;  ///< As the CUDA runtime does, with dlopen.
  bool is_stub_driver = false;
  std::optional<Version> jit_link_needed;
  std::optional<Version> jit_link_provided;
  /// Of the driver's functions that it imports, the one that came last.
  std::optional<std::pair<Version, std::string>> newest_driver_import;
  /// What it asks of the compilers that it imports.
  std::map<CompilerKind, compat::Output> compiles;
  std::vector<std::size_t> exports;  ///< Hashes of the names, sorted. Only where it has kernels.
};

/// Absent unless the file is a program or a shared library in ELF. Throws if it is damaged.
std::optional<SharedObject> read_shared_object(const binary::Region& file, bool with_exports);

}  // namespace fdtdk::check
