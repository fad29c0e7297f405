cmake_minimum_required(VERSION 3.20...4.1)
project(cluster LANGUAGES CXX)

find_package(FdtdKernels REQUIRED COMPONENTS fdtd_mpi)

add_executable(cluster cluster.cpp)
target_link_libraries(cluster PRIVATE FdtdKernels::fdtd_mpi)
