# These run on the CPU, and again on a GPU.
add_library(fdtdk_image_tests OBJECT arithmetic_test.cpp contract_test.cpp operations_test.cpp)
target_link_libraries(fdtdk_image_tests PUBLIC FdtdKernels::image fdtdk_test_support)

add_executable(fdtdk_image_cpu_tests on_cpu.cpp)
target_link_libraries(fdtdk_image_cpu_tests PRIVATE fdtdk_image_tests OpenMP::OpenMP_CXX)
add_executable(fdtdk_image_gpu_tests ../gpu/on_gpu.cpp)
target_link_libraries(fdtdk_image_gpu_tests PRIVATE fdtdk_image_tests)
# Threads that spin at a barrier starve the tests that run beside them.
fdtdk_add_gtests(fdtdk_image_cpu_tests cpu ENVIRONMENT OMP_WAIT_POLICY=passive)
fdtdk_add_gtests(fdtdk_image_gpu_tests gpu ENVIRONMENT OMP_WAIT_POLICY=passive)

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

add_executable(image_benchmark image_benchmark.cpp)
target_link_libraries(image_benchmark PRIVATE FdtdKernels::image benchmark::benchmark)
target_include_directories(image_benchmark PRIVATE ..)

add_subdirectory(solvers)

# In this build, so that our warnings and clang-tidy cover it.
add_subdirectory("${PROJECT_SOURCE_DIR}/examples/imaging" imaging)
fdtdk_add_python_tests(cpu)
set_property(TEST cpu.ImagingFilesTest APPEND PROPERTY ENVIRONMENT "IMAGING=$<TARGET_FILE:imaging>")
