fdtdk_add_kernels(
  fdtdk_least_squares_device
  SOURCES least_squares.cu
  INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/kernels"
  PTX_CACHE "${PROJECT_SOURCE_DIR}/ptx-cache"
)

target_sources(fdtdk_image PRIVATE rigid.cpp shading.cpp solver.cpp)
target_link_libraries(fdtdk_image PRIVATE $<BUILD_INTERFACE:fdtdk_least_squares_device>)
