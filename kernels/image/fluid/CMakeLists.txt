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

if(Eigen3_FOUND)
  target_sources(fdtdk_image PRIVATE cpu_transform.cpp)
  set_source_files_properties(
    cpu_transform.cpp
    TARGET_DIRECTORY fdtdk_image
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS EIGEN_MPL2_ONLY
  )
  target_link_libraries(fdtdk_image PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)
else()
  target_sources(fdtdk_image PRIVATE cpu_transform_absent.cpp)
endif()

if(NOT BUILD_SHARED_LIBS)
  install(TARGETS fdtdk_cufft EXPORT fdtdk-image)
endif()
