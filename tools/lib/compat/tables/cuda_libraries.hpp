#pragma once

// NVIDIA's shared libraries, from cmake/data/libraries.json.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/version.hpp"

namespace fdtdk::compat {

struct CudaLibrary {
  /// `driver_extra` is for the parts of the driver that CUDA does not load, such as video codecs.
  enum class Origin { toolkit, separate, driver, driver_extra };

  std::string stem;  ///< "cublas", for libcublas.so.12, libcublasLt.so.12 and cublas64_12.dll
  Origin origin = Origin::toolkit;
  std::string package;  ///< On PyPI, without its -cu12. Empty if there is none.
  /// Its own major version is the toolkit's plus this. Absent where it has not kept step.
  std::optional<int> major_offset;
  std::string reported_as;  ///< What frameworks call it when they cannot open it. May be empty.

  bool comes_with_driver() const {
    return origin == Origin::driver || origin == Origin::driver_extra;
  }
};

struct LibraryFile {
  const CudaLibrary* library;
  std::optional<int> major;  ///< The library's own.
  std::optional<int> minor;
};

const std::vector<CudaLibrary>& cuda_libraries();

/// Takes a file's name on Linux or Windows, with no folder. Absent if it is none of NVIDIA's.
std::optional<LibraryFile> parse_library_name(std::string_view name);

/// Whether a file of this name comes with the driver, and so with no toolkit or package.
bool belongs_to_driver(std::string_view name);
/// Whether it is a library of the toolkit, or one that NVIDIA releases apart, such as cuDNN.
bool is_cuda_library(std::string_view name);

/// The CUDA release that a file's name gives away: 12.0 for libcufft.so.11, and 10.1 for
/// libcudart.so.10.1.
std::optional<Version> toolkit_of(const LibraryFile& file);

/// The library that exports a symbol, or null. A stem stands for its own library.
const CudaLibrary* library_of_symbol(std::string_view symbol);

}  // namespace fdtdk::compat
