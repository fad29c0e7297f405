#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/version.hpp"
#include "binary/elf.hpp"

namespace fdtdk::check {

/// What following a program's or a library's dependencies needs to know of it.
struct SharedObject {
  binary::ElfLinkage linkage;
  std::pair<int, bool> platform;  ///< The loader passes over files of another machine or class.
  bool is_program = false;
  bool opens_driver = false;  ///< As the CUDA runtime does, with dlopen.
  bool is_stub_driver = false;
  std::optional<Version> jit_link_needed;
  std::optional<Version> jit_link_provided;
};

/// Absent unless the file is a readable, dynamically linked ELF file.
std::optional<SharedObject> read_shared_object(const std::string& path);

bool is_cuda_library(std::string_view name);
bool belongs_to_driver(std::string_view name);

}  // namespace fdtdk::check
