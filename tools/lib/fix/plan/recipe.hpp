#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "base/device_code.hpp"
#include "fix/plan/assembler.hpp"

namespace fdtdk::fix {

/// One way to change a module, so that the driver takes the image `source` or SASS made of it.
struct Recipe {
  std::size_t source = 0;
  std::optional<Version> isa;  ///< The PTX is lowered to this.
  /// Assembles the PTX for `arch`, either for its SASS or as proof that the lowered PTX is valid.
  std::optional<Assembler> ptxas;
  Arch arch;
  bool adds_sass = false;
  /// Whether the lowered PTX takes the place of the source, which otherwise stays for other GPUs.
  bool stores_lowered = false;
  Compression codec = Compression::none;  ///< Of the new SASS, or else of the source.
  std::vector<std::size_t> dropped;       ///< Images that would hide it, in descending order.
  /// Takes the place of a .target that contradicts the header: in the copy that is assembled if
  /// SASS is added, and else in the stored PTX.
  std::optional<Arch> text_target = {};
  /// The CUDA of the oldest driver among the targets that the change is to serve.
  Version oldest_cuda = {};

  bool is_unverified() const { return isa && !ptxas; }
};

/// What the readers will find once the recipe is applied, apart from offsets and sizes.
CodeModule after(const CodeModule& module, const Recipe& recipe);

/// Whether the module is likely to need more room afterwards.
bool grows(const CodeModule& module, const Recipe& recipe);

struct Step {
  std::string action;  ///< An id for scripts, such as "assemble".
  std::string message;
};

std::vector<Step> steps_of(const CodeModule& module, const Recipe& recipe);

}  // namespace fdtdk::fix
