add_library(fdtdk_scenes STATIC random_scene.cpp scattered_scene.cpp)
target_link_libraries(fdtdk_scenes PUBLIC FdtdKernels::fdtd fdtdk_test_support)
# From the build's settings, so that a kernel lost from the sources fails its tests and skips none.
get_directory_property(
  toolkit
  DIRECTORY "${PROJECT_SOURCE_DIR}/kernels"
  DEFINITION FDTDK_TOOLKIT_VERSION
)
set(only_cached_ptx false)
if(FDTDK_KERNELS STREQUAL "cache" OR NOT toolkit)
  set(only_cached_ptx true)
endif()
target_compile_definitions(fdtdk_scenes PUBLIC FDTDK_TEST_ONLY_CACHED_PTX=${only_cached_ptx})

target_sources(
  fdtdk_device_tests
  PRIVATE
    blocking_test.cpp
    cavity_test.cpp
    checkpoint_test.cpp
    coupler/coupler_test.cpp
    decimation_test.cpp
    dispersion_test.cpp
    drawing/curves_test.cpp
    drawing/drawing_test.cpp
    drawing/prism_test.cpp
    fdtdz/features_test.cpp
    fdtdz/fdtdz_test.cpp
    layers_test.cpp
    metals_test.cpp
    monitors_test.cpp
    photonics_test.cpp
    pml_test.cpp
    ports/gradients_test.cpp
    ports/modes_test.cpp
    ports/port_refusal_test.cpp
    ports/ports_test.cpp
    refusal_test.cpp
    runs_test.cpp
    shortcuts_test.cpp
    sources_test.cpp
    stopping_test.cpp
)
target_link_libraries(fdtdk_device_tests PUBLIC fdtdk_scenes)

target_sources(fdtdk_cpu_tests PRIVATE coupler/touchstone_test.cpp files_test.cpp on_cpu.cpp)
target_link_libraries(fdtdk_cpu_tests PRIVATE OpenMP::OpenMP_CXX PNG::PNG)
target_sources(fdtdk_gpu_tests PRIVATE agreement_test.cpp)

add_subdirectory(results)

# The examples, in this build, so that our warnings and clang-tidy cover them.
foreach(example IN ITEMS coupler ring-resonator waveguide)
  string(REPLACE - _ name ${example})
  add_executable(${name} "${PROJECT_SOURCE_DIR}/examples/${example}/${name}.cpp")
  target_link_libraries(${name} PRIVATE FdtdKernels::fdtd)
endforeach()
target_sources(coupler PRIVATE "${PROJECT_SOURCE_DIR}/examples/coupler/plot.cpp")
