#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compat/tables/tables.hpp"

namespace fdtdk::compat {

/// A compute capability as nvidia-smi, nvcc and PyTorch write it: "9.0", "90", "sm_90" or "9.0a".
std::optional<Arch> parse_capability(std::string_view text);

/// The `sm` of "9.0", "90", "sm_90", "H100" or "Tesla V100-SXM2-32GB". Throws rather than guess.
int parse_gpu(const Tables& tables, std::string_view text);

/// parse_gpu with a memory, since a big cluster repeats a few names many times.
class GpuNames {
 public:
  explicit GpuNames(const Tables& tables) : tables_(tables) {}

  /// 0 where parse_gpu would throw.
  int find(const std::string& text);
  int parse(const std::string& text);

 private:
  const Tables& tables_;
  std::vector<std::vector<std::string>> product_words_;
  std::map<std::string, int> found_;
};

}  // namespace fdtdk::compat
