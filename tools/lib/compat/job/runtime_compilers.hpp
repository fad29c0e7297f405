#pragma once

// Whether a target takes what a compiler emits at run time.

#include <optional>

#include "base/runtime_compiler.hpp"
#include "compat/target.hpp"
#include "compat/verdict.hpp"

namespace fdtdk::compat {

/// What a program asks its compiler for. `either` is a cubin if the compiler knows the GPU, and
/// else PTX. `nearest_cubin` is then one for the newest GPU that it does know.
enum class Output { ptx, cubin, nearest_cubin, either };

/// `jit` where it works. Findings have no fixes, which depend on where the compiler came from.
Assessment judge_compiler(const Tables& tables, RuntimeCompiler compiler, Output output,
                          const Target& target);

/// The newest release of this compiler that works there, of its own major version if one does.
std::optional<Version> working_release(const Tables& tables, RuntimeCompiler compiler,
                                       Output output, const Target& target);

}  // namespace fdtdk::compat
