fdtdk_add_kernels(
  fdtdk_fluid_device
  SOURCES fluid.cu
  INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/kernels"
  PTX_CACHE "${PROJECT_SOURCE_DIR}/ptx-cache"
)

target_sources(
  fdtdk_image
  PRIVATE cufft_library.cpp gpu_transform.cpp operator.cpp registration.cpp
)
target_link_libraries(
  fdtdk_image
  PRIVATE $<BUILD_INTERFACE:fdtdk_fluid_device> fdtdk_cufft fdtdk_machine ${CMAKE_DL_LIBS}
)

if(KissFft_FOUND)
  message(STATUS "FdtdKernels: the CPU's FFT is KISS FFT (BSD licence)")
  target_sources(fdtdk_image PRIVATE cpu_transform.cpp)
  target_compile_definitions(fdtdk_image PRIVATE FDTDK_KISS_FFT)
  target_link_libraries(fdtdk_image PRIVATE $<BUILD_INTERFACE:KissFft::KissFft>)
elseif(Eigen3_FOUND)
  message(STATUS "FdtdKernels: the CPU's FFT is Eigen's (MPL 2.0), as KISS FFT was not found")
  target_sources(fdtdk_image PRIVATE cpu_transform.cpp)
  target_link_libraries(fdtdk_image PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)
else()
  target_sources(fdtdk_image PRIVATE cpu_transform_absent.cpp)
endif()

if(NOT BUILD_SHARED_LIBS)
  install(
    TARGETS fdtdk_advice fdtdk_cufft fdtdk_hostlist fdtdk_machine fdtdk_plan
    EXPORT fdtdk-image
  )
endif()
