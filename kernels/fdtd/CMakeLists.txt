fdtdk_add_kernels(
  fdtdk_fdtd_device
  SOURCES blocked/march.cu device/operations.cu device/yee.cu
  INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/kernels"
  PTX_CACHE "${PROJECT_SOURCE_DIR}/ptx-cache"
  VARIANT blocked
  FEATURES async-copy
  SOURCES blocked/march.cu
  DEFINITIONS FDTDK_BLOCKED
)

_fdtdk_add_component_library(
  fdtd
  axis_tables.cpp blocked/cutting.cpp blocked/launcher.cpp blocked/plan.cpp checkpoint.cpp
  checkpoint_file.cpp cpu_engine.cpp cpu_step.cpp cpu_sweep.cpp drawing.cpp drive.cpp files.cpp
  fingerprint.cpp ghosts.cpp gpu_engine.cpp grid.cpp images.cpp lattice.cpp media.cpp method.cpp
  monitors.cpp plane_sources.cpp results.cpp simulation.cpp solver.cpp state.cpp subpixel.cpp
  tap.cpp transfer.cpp transforms.cpp validate.cpp validate_materials.cpp validate_sources.cpp
  waveforms.cpp
)
target_link_libraries(
  fdtdk_fdtd
  PUBLIC fdtdk_runtime
  PRIVATE
    $<BUILD_INTERFACE:fdtdk_fdtd_device>
    fdtdk_base
    fmt::fmt
    OpenMP::OpenMP_CXX
    PNG::PNG
    ZLIB::ZLIB
)
# It must see infinities and NaNs, and rounds to fp16 by adding and subtracting.
target_compile_options(fdtdk_fdtd PRIVATE -fno-fast-math)
fdtdk_check_target(fdtdk_fdtd)

if(NOT BUILD_SHARED_LIBS)
  install(
    FILES FdtdKernels-fdtd-dependencies.cmake
    DESTINATION "${CMAKE_INSTALL_DATADIR}/cmake/FdtdKernels"
  )
endif()
