add_library(fdtdk_scenes STATIC random_scene.cpp scattered_scene.cpp)
target_link_libraries(fdtdk_scenes PUBLIC FdtdKernels::fdtd fdtdk_test_support)

# These run on the CPU here, and again on a GPU in ../gpu.
add_library(
  fdtdk_device_tests
  OBJECT
  blocking_test.cpp
  buffer_test.cpp
  cavity_test.cpp
  drawing_test.cpp
  layers_test.cpp
  monitors_test.cpp
  photonics_test.cpp
  pml_test.cpp
  refusal_test.cpp
  runs_test.cpp
  sources_test.cpp
)
target_link_libraries(fdtdk_device_tests PUBLIC fdtdk_scenes)

add_executable(fdtdk_cpu_tests files_test.cpp on_cpu.cpp)
target_link_libraries(fdtdk_cpu_tests PRIVATE fdtdk_device_tests OpenMP::OpenMP_CXX PNG::PNG)
# Threads that spin at a barrier starve the tests that run beside them.
fdtdk_add_gtests(fdtdk_cpu_tests cpu ENVIRONMENT OMP_WAIT_POLICY=passive)
