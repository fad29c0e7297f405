#pragma once

#include <fdtdk/error.hpp>
#include <optional>
#include <vector>

#include "compat/tables/tables.hpp"

namespace fdtdk::libdevice {

struct Llvm {
  Version version;
  bool is_clang = false;  ///< Otherwise it is the back end, within some other program.
};

/// The first LLVM, or clang, that knows a GPU and its PTX ISA.
std::optional<Version> first_for(const compat::Tables& tables, bool is_clang, Arch gpu);

/// Absent if it knows the GPU.
std::optional<Finding> judge_gpu(const compat::Tables& tables, Llvm llvm, Arch gpu);

/// Absent if this clang knows the toolkit. Never an error: libdevice serves without the headers.
std::optional<Finding> judge_toolkit(const compat::Tables& tables, Version clang, Version toolkit,
                                     std::optional<Arch> gpu);

/// The toolkit to install: one that compiles for the GPU, and that this clang knows if it can.
Version toolkit_for(const compat::Tables& tables, std::optional<Version> clang,
                    std::optional<Arch> gpu);

}  // namespace fdtdk::libdevice
