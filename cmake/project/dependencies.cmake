# The libraries that our own build needs. Nothing is downloaded.

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}/find")
set(missing "")

# Collects what is missing, so that one message names all of it.
macro(_fdtdk_require debian_package package)
  find_package(${package} ${ARGN} QUIET)
  if(NOT ${package}_FOUND)
    list(APPEND missing "${package} (${debian_package})")
  endif()
endmacro()

_fdtdk_require(libcli11-dev CLI11 2.1)
_fdtdk_require(nlohmann-json3-dev nlohmann_json 3.9)
find_package(Threads REQUIRED)
if(FDTDK_STATIC_DEPENDENCIES)
  include("${CMAKE_CURRENT_LIST_DIR}/static_dependencies.cmake")
else()
  _fdtdk_require(libfmt-dev fmt)
  _fdtdk_require(liblz4-dev Lz4)
  _fdtdk_require(libzstd-dev Zstd)
  find_package(LibArchive 3.3.3 QUIET)
  find_package(ZLIB QUIET)
endif()
if(NOT FDTDK_KERNELS STREQUAL "off")
  _fdtdk_require("libomp-dev, for Clang" OpenMP COMPONENTS CXX)
  if(NOT FDTDK_STATIC_DEPENDENCIES)
    _fdtdk_require(libpng-dev PNG 1.6)
  endif()
  find_package(KissFft QUIET)
  find_package(Eigen3 QUIET NO_MODULE)
endif()
if(FDTDK_BUILD_TESTS)
  _fdtdk_require("libgtest-dev, for the tests" GTest)
  _fdtdk_require("libbenchmark-dev, for the tests" benchmark)
  _fdtdk_require("python3, for the tests" Python3 3.8 COMPONENTS Interpreter)
endif()

if(missing)
  list(JOIN missing "\n  " missing)
  message(
    FATAL_ERROR
    "FdtdKernels needs these, with their Debian and Ubuntu packages:\n  ${missing}\n"
    "ci/quickstart installs them, also without root. -DBUILD_TESTING=OFF leaves the tests out."
  )
endif()

if(NOT LibArchive_FOUND OR NOT ZLIB_FOUND)
  message(
    WARNING
    "Without libarchive (libarchive-dev) and zlib (zlib1g-dev), ptxcheck will refuse archives."
  )
endif()

if(NOT FDTDK_KERNELS STREQUAL "off" AND NOT KissFft_FOUND AND NOT Eigen3_FOUND)
  message(
    WARNING
    "Without KISS FFT (libkissfft-dev) or Eigen (libeigen3-dev), the fluid operator and "
    "registration will refuse the CPU."
  )
endif()

# CMake leaves a compiler's own folders out of the RPATH, even where the loader does not know them.
if(NOT FDTDK_STATIC_DEPENDENCIES)
  foreach(library IN LISTS Zstd_LIBRARY OpenMP_CXX_LIBRARIES)
    get_filename_component(folder "${library}" DIRECTORY)
    if(
      folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES
      AND NOT folder MATCHES "^/(usr/)?lib|/sysroot/"
    )
      list(APPEND CMAKE_BUILD_RPATH "${folder}")
      list(APPEND CMAKE_INSTALL_RPATH "${folder}")
    endif()
  endforeach()
endif()
