# These run on the CPU, and again on a GPU.
add_library(
  fdtdk_image_tests
  OBJECT
  arithmetic_test.cpp
  contract_test.cpp
  operations_test.cpp
  total_variation_test.cpp
)
target_link_libraries(fdtdk_image_tests PUBLIC FdtdKernels::image fdtdk_test_support)

add_executable(fdtdk_image_cpu_tests on_cpu.cpp)
target_link_libraries(fdtdk_image_cpu_tests PRIVATE fdtdk_image_tests OpenMP::OpenMP_CXX)
add_executable(fdtdk_image_gpu_tests ../on_gpu.cpp)
target_link_libraries(fdtdk_image_gpu_tests PRIVATE fdtdk_image_tests)
fdtdk_add_gtests(fdtdk_image_cpu_tests cpu ${passive_threads})
fdtdk_add_gtests(fdtdk_image_gpu_tests gpu ${passive_threads})

add_executable(image_server image_server.cpp)
target_link_libraries(image_server PRIVATE FdtdKernels::image)
foreach(device IN ITEMS cpu gpu)
  add_test(
    NAME ${device}.ImageAgainstScipy
    COMMAND
      Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/run_with_scipy.py"
      $<TARGET_FILE:image_server> ${device}
  )
  set_tests_properties(
    ${device}.ImageAgainstScipy
    PROPERTIES
      LABELS ${device}
      COST
        1 # so that it does not start last
      SKIP_RETURN_CODE 77
      ENVIRONMENT "OMP_WAIT_POLICY=passive;PYTHONDONTWRITEBYTECODE=1"
  )
endforeach()

add_subdirectory(solvers)

# In this build, so that our warnings and clang-tidy cover it.
add_subdirectory("${PROJECT_SOURCE_DIR}/examples/imaging" imaging)
fdtdk_add_python_tests(cpu)
set_property(
  TEST cpu.ImagingFilesTest cpu.ImagingWarpTest
  APPEND
  PROPERTY ENVIRONMENT "IMAGING=$<TARGET_FILE:imaging>"
)
add_subdirectory(gpu)
