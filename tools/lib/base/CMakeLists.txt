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
# A conda environment's iconv.h hides the C library's, and renames its functions to those of GNU
# libiconv. This renames them back, so that nothing has to link that library.
target_compile_definitions(
  fdtdk_base
  PRIVATE libiconv=iconv libiconv_close=iconv_close libiconv_open=iconv_open
)
