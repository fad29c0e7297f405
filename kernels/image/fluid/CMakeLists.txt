fdtdk_add_kernels(
  fdtdk_fluid_device
  SOURCES fluid.cu
  INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/kernels"
  PTX_CACHE "${PROJECT_SOURCE_DIR}/ptx-cache"
)

target_sources(
  fdtdk_image
  PRIVATE cpu_transform.cpp cufft_library.cpp gpu_transform.cpp operator.cpp
)
target_link_libraries(
  fdtdk_image
  PRIVATE $<BUILD_INTERFACE:fdtdk_fluid_device> fdtdk_cufft fdtdk_machine ${CMAKE_DL_LIBS}
)

if(NOT BUILD_SHARED_LIBS)
  install(
    TARGETS fdtdk_advice fdtdk_cufft fdtdk_hostlist fdtdk_job_rules fdtdk_machine fdtdk_plan
    EXPORT fdtdk-image
  )
endif()
