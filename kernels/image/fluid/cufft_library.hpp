#pragma once

#include <cstddef>
#include <fdtdk/device.hpp>
#include <string>

namespace fdtdk::image::detail {

/// The part of cuFFT that we use. Each function returns a cufftResult.
struct CufftLibrary {
  static constexpr int real_to_complex = 0x2a;
  static constexpr int complex_to_real = 0x2c;

  /// Opens the best copy for the GPU, once in a process. Throws an Error that says why there is
  /// none.
  static const CufftLibrary& open_for(const Device& gpu);

  /// Throws unless `result` is 0. `action` completes "cannot ...".
  void check(int result, const char* action) const;

  std::string path;
  int (*create)(int*);
  int (*destroy)(int);
  int (*set_auto_allocation)(int, int);
  int (*make_plan)(int, int, long long*, long long*, long long, long long, long long*, long long,
                   long long, int, long long, std::size_t*);
  int (*set_stream)(int, void*);
  int (*set_work_area)(int, void*);
  int (*forward)(int, const void*, void*);
  int (*backward)(int, const void*, void*);
};

}  // namespace fdtdk::image::detail
