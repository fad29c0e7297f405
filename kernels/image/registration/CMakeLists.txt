fdtdk_add_kernels(
  fdtdk_registration_device
  SOURCES registration.cu
  INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/kernels"
  PTX_CACHE "${PROJECT_SOURCE_DIR}/ptx-cache"
)

target_sources(
  fdtdk_image
  PRIVATE intensity_fit.cpp metric.cpp normalise.cpp overlap.cpp pose_search.cpp registration.cpp
)
target_link_libraries(fdtdk_image PRIVATE $<BUILD_INTERFACE:fdtdk_registration_device>)
