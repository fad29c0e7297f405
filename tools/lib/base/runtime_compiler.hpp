#pragma once

#include <string>

#include "base/version.hpp"

namespace fdtdk {

enum class CompilerKind { nvrtc, nvjitlink, nvvm, ptxas };

inline const char* to_string(CompilerKind kind) {
  constexpr const char* names[] = {"NVRTC", "nvJitLink", "NVVM", "ptxas"};
  return names[static_cast<int>(kind)];
}

/// A compiler that a program calls while it runs.
struct RuntimeCompiler {
  CompilerKind kind;
  Version release;

  /// "NVRTC 12.6"
  std::string str() const { return to_string(kind) + (" " + release.str()); }
};

}  // namespace fdtdk
