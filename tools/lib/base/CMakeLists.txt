_fdtdk_add_internal_library(
  base
  arch.cpp cuda_error.cpp demangle.cpp device_code.cpp text.cpp text_decoder.cpp
  version.cpp
)
target_include_directories(
  fdtdk_base
  PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
)
target_link_libraries(fdtdk_base PRIVATE fmt::fmt)
