#pragma once

// Where copies of cuFFT are. Nothing here opens one or runs a program.

#include <string>
#include <vector>

namespace fdtdk::cufft {

/// Names one copy, or a folder that holds some. Nowhere else is then searched.
inline constexpr const char* path_variable = "FDTDK_CUFFT";

struct Copy {
  std::string path;
  std::string origin;  ///< "LD_LIBRARY_PATH", "CUDA_HOME", "the usual prefixes"
};

/// Best first: the one that this process has loaded, those that the dynamic loader would find, and
/// those of toolkits, conda environments and pip's wheels.
std::vector<Copy> find_copies();

}  // namespace fdtdk::cufft
