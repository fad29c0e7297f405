#pragma once

// What only an image's own bytes can tell.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/device_code.hpp"
#include "binary/region.hpp"

namespace fdtdk::binary {

/// The mangled names of a module's kernels, from its smallest image. Absent if none can be read.
std::optional<std::vector<std::string>> kernel_names(const Region& file, const CodeModule& module);
/// Those of one image.
std::optional<std::vector<std::string>> kernel_names(const Region& file, const Image& image);

/// Decompresses one image, which exposes damage, and records what only its bytes show.
void examine_image(const Region& file, Image& image);

/// Fills in has_kernels and the toolkit of a file's fatbin modules. While `budget` bytes last, it
/// decompresses and parses every image, which exposes damage. After that it reads only what costs
/// little.
class PayloadExaminer {
 public:
  PayloadExaminer(const Region& file, std::uint64_t budget) : file_(file), budget_(budget) {}

  void examine(CodeModule& module);

 private:
  /// Returns whether the image has kernels.
  bool parse(Image& image);

  const Region& file_;
  std::uint64_t budget_;
  /// The toolkits of small images without kernels, by their bytes. A library repeats them often.
  std::map<std::string, std::optional<Version>> stubs_;
};

}  // namespace fdtdk::binary
