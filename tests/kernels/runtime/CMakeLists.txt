target_sources(fdtdk_device_tests PRIVATE buffer_test.cpp)
target_sources(fdtdk_gpu_tests PRIVATE module_test.cpp)
target_compile_definitions(fdtdk_gpu_tests PRIVATE FDTDK_TEST_PTXCHECK="$<TARGET_FILE:ptxcheck>")
target_link_libraries(fdtdk_gpu_tests PRIVATE nlohmann_json::nlohmann_json)

# The example, in this build, so that our warnings and clang-tidy cover it.
set(example "${PROJECT_SOURCE_DIR}/examples/own-kernels")
fdtdk_add_kernels(blur SOURCES "${example}/blur.cu" PTX_CACHE "${example}/ptx-cache")
add_executable(blur_embedded "${example}/main_embedded.cpp")
target_link_libraries(blur_embedded PRIVATE blur FdtdKernels::runtime)
