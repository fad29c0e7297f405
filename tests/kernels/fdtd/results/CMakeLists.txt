target_sources(
  fdtdk_device_tests
  PRIVATE boxes_test.cpp device_memory_test.cpp labels_test.cpp long_sums_test.cpp
)

target_sources(fdtdk_cpu_tests PRIVATE surveys_test.cpp)
target_include_directories(fdtdk_cpu_tests PRIVATE "${PROJECT_SOURCE_DIR}/kernels")
target_link_libraries(fdtdk_cpu_tests PRIVATE ZLIB::ZLIB)
