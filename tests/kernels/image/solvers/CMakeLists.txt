add_library(fdtdk_solver_data OBJECT data.cpp)
target_link_libraries(fdtdk_solver_data PUBLIC FdtdKernels::image PNG::PNG ZLIB::ZLIB)
target_compile_definitions(
  fdtdk_solver_data
  PRIVATE FDTDK_TEST_DATA_DIR="${PROJECT_SOURCE_DIR}/tests/data"
)
target_include_directories(fdtdk_solver_data PUBLIC "${PROJECT_SOURCE_DIR}/tests")

add_library(fdtdk_solver_tests OBJECT fluid_test.cpp least_squares_test.cpp registration_test.cpp)
target_link_libraries(fdtdk_solver_tests PRIVATE FdtdKernels::image fdtdk_test_support)
target_include_directories(fdtdk_solver_tests PRIVATE "${PROJECT_SOURCE_DIR}/kernels")
foreach(program IN ITEMS fdtdk_image_cpu_tests fdtdk_image_gpu_tests)
  target_link_libraries(${program} PRIVATE fdtdk_solver_tests fdtdk_solver_data)
endforeach()

target_sources(fdtdk_image_cpu_tests PRIVATE cpu_only_test.cpp)
