# cmake -Dstate=<file> [-Dstrict=ON] -P check_cache.cmake
#
# Fails if the build needs cached PTX that is stale or damaged, and with `strict` if any is.
cmake_minimum_required(VERSION 3.20...4.1)
include("${CMAKE_CURRENT_LIST_DIR}/../detail/core/messages.cmake")
include("${state}")

# A file that was restored with its old date does not make CMake configure again.
foreach(file expected IN ZIP_LISTS pinned checksums)
  file(SHA256 "${file}" actual)
  if(NOT actual STREQUAL expected)
    _fdtdk_shell_word("${CMAKE_BINARY_DIR}" build)
    _fdtdk_fail(
      ptx-cache-stale
      "${file} has changed since the PTX cache was checked.\nfix: cmake ${build}"
    )
  endif()
endforeach()
if(fatal OR (strict AND NOT report STREQUAL ""))
  _fdtdk_fail(${cause} "${report}")
endif()
