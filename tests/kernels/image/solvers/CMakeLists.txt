set(has_cpu_fft "$<OR:$<BOOL:${KissFft_FOUND}>,$<BOOL:${Eigen3_FOUND}>>")

add_library(fdtdk_solver_data OBJECT data.cpp)
target_link_libraries(fdtdk_solver_data PUBLIC FdtdKernels::image PNG::PNG ZLIB::ZLIB)
target_compile_definitions(
  fdtdk_solver_data
  PRIVATE FDTDK_TEST_DATA_DIR="${PROJECT_SOURCE_DIR}/tests/data"
)
target_include_directories(fdtdk_solver_data PUBLIC "${PROJECT_SOURCE_DIR}/tests")

add_library(fdtdk_solver_tests OBJECT fluid_test.cpp least_squares_test.cpp)
target_link_libraries(fdtdk_solver_tests PRIVATE FdtdKernels::image fdtdk_test_support)
target_include_directories(fdtdk_solver_tests PRIVATE "${PROJECT_SOURCE_DIR}/kernels")
target_compile_definitions(fdtdk_solver_tests PRIVATE FDTDK_TEST_HAS_CPU_FFT=${has_cpu_fft})
foreach(program IN ITEMS fdtdk_image_cpu_tests fdtdk_image_gpu_tests)
  target_link_libraries(${program} PRIVATE fdtdk_solver_tests fdtdk_solver_data)
endforeach()

target_sources(fdtdk_image_cpu_tests PRIVATE cpu_only_test.cpp fft_libraries_test.cpp)
target_include_directories(fdtdk_image_cpu_tests PRIVATE "${PROJECT_SOURCE_DIR}/kernels")
target_compile_definitions(fdtdk_image_cpu_tests PRIVATE FDTDK_TEST_HAS_CPU_FFT=${has_cpu_fft})
if(KissFft_FOUND)
  target_compile_definitions(fdtdk_image_cpu_tests PRIVATE FDTDK_TEST_KISS_FFT)
  target_link_libraries(fdtdk_image_cpu_tests PRIVATE KissFft::KissFft)
endif()
if(Eigen3_FOUND)
  target_compile_definitions(fdtdk_image_cpu_tests PRIVATE FDTDK_TEST_EIGEN_FFT)
  target_link_libraries(fdtdk_image_cpu_tests PRIVATE Eigen3::Eigen)
endif()
