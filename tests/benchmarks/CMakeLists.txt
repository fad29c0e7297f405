add_executable(fdtd_benchmark fdtd_benchmark.cpp)
target_link_libraries(fdtd_benchmark PRIVATE FdtdKernels::fdtd benchmark::benchmark)
target_include_directories(fdtd_benchmark PRIVATE ..)
fdtdk_add_python_tests(cpu)
