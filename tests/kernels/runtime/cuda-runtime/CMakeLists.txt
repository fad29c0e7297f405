cmake_minimum_required(VERSION 3.20...4.1)
project(shared_stream LANGUAGES CXX)

find_package(FdtdKernels REQUIRED COMPONENTS toolchain fdtd)
fdtdk_select_toolkit(CXX_STANDARD 17)
enable_language(CUDA)

add_executable(shared_stream shared_stream.cu)
target_compile_features(shared_stream PRIVATE cuda_std_17)
target_link_libraries(shared_stream PRIVATE FdtdKernels::fdtd)
