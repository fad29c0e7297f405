_fdtdk_add_internal_library(
  libdevice
  bitcode.cpp clang.cpp files.cpp installed.cpp llvm_rules.cpp nvcc_and_terra.cpp python.cpp
  python_consumers.cpp report.cpp
)
target_link_libraries(
  fdtdk_libdevice
  PUBLIC fdtdk_compat fdtdk_machine
  PRIVATE fdtdk_advice fmt::fmt
)
