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
  _fdtdk_require(libarchive-dev LibArchive 3.3.3)
  _fdtdk_require(zlib1g-dev ZLIB)
  _fdtdk_require(libssl-dev OpenSSL 1.1 COMPONENTS Crypto)
endif()
if(NOT FDTDK_KERNELS STREQUAL "off")
  _fdtdk_require("libomp-dev, for Clang" OpenMP COMPONENTS CXX)
  if(NOT FDTDK_STATIC_DEPENDENCIES)
    _fdtdk_require(libpng-dev PNG 1.6)
  endif()
  _fdtdk_require(libeigen3-dev Eigen3 NO_MODULE)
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
    "ci/quickstart installs them, and ci/test those of the tests, also without root. "
    "-DBUILD_TESTING=OFF leaves the tests out."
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
