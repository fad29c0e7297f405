fdtdk_add_kernels(
  fdtdk_fdtd_device
  SOURCES gpu/blocked/sweep.cu gpu/operations.cu gpu/plain/yee.cu
  INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/kernels"
  PTX_CACHE "${PROJECT_SOURCE_DIR}/ptx-cache"
  VARIANT blocked
  FEATURES async-copy
  SOURCES gpu/blocked/sweep.cu
  DEFINITIONS FDTDK_BLOCKED
)

_fdtdk_add_component_library(
  fdtd
  cpu/cpu_engine.cpp cpu/cpu_patches.cpp cpu/cpu_step.cpp cpu/cpu_sweep.cpp drawing/canvas.cpp drawing/drawing.cpp drawing/geometry.cpp drawing/metal_faces.cpp drawing/outline.cpp drawing/placement.cpp drawing/sampled_curves.cpp drawing/slants.cpp drawing/solid.cpp drawing/stencils.cpp drawing/subpixel.cpp energy_watch.cpp gpu/blocked/launcher.cpp gpu/blocked/partition.cpp gpu/blocked/plan.cpp gpu/estimate.cpp gpu/gpu_engine.cpp gpu/plain/launcher.cpp grid/axis_tables.cpp grid/ghost_images.cpp grid/ghosts.cpp grid/grid.cpp grid/lattice.cpp grid/mask.cpp grid/transfer.cpp io/caller_arrays.cpp io/checkpoint.cpp io/checkpoint_file.cpp io/files.cpp io/fingerprint.cpp io/touchstone.cpp method.cpp monitors/decimation.cpp monitors/flux_surface.cpp monitors/monitors.cpp monitors/results.cpp monitors/sample_buffer.cpp monitors/transforms.cpp scene/effective_index.cpp scene/excitation.cpp scene/media.cpp scene/optics.cpp scene/plane_sources.cpp scene/poles.cpp scene/spectrum.cpp scene/validate.cpp scene/validate_materials.cpp scene/validate_scene.cpp scene/validate_sources.cpp scene/waveforms.cpp simulation.cpp solver.cpp state.cpp
)
target_sources(
  fdtdk_fdtd
  PRIVATE
    ports/adjoint.cpp
    ports/confinement.cpp
    ports/cut_cells.cpp
    ports/dense_algebra.cpp
    ports/forward_runs.cpp
    ports/launch.cpp
    ports/mode_band.cpp
    ports/mode_solver.cpp
    ports/ports.cpp
    ports/s_parameters.cpp
    ports/shaped_pulses.cpp
    ports/shift_invert.cpp
    ports/spectral_bounds.cpp
    ports/stepped_permittivity.cpp
    ports/validate_ports.cpp
    ports/window.cpp
)
target_sources(
  fdtdk_fdtd
  PRIVATE fdtdz/arguments.cpp fdtdz/fdtdz.cpp fdtdz/permittivity.cpp fdtdz/sources.cpp
)
target_link_libraries(
  fdtdk_fdtd
  PUBLIC fdtdk_runtime
  PRIVATE
    $<BUILD_INTERFACE:fdtdk_fdtd_device>
    $<BUILD_INTERFACE:Eigen3::Eigen>
    fdtdk_system
    fmt::fmt
    OpenMP::OpenMP_CXX
    PNG::PNG
    ZLIB::ZLIB
)
target_compile_definitions(fdtdk_fdtd PRIVATE EIGEN_MPL2_ONLY)
# Eigen is slow to compile, and only these files need it.
set_property(
  SOURCE ports/dense_algebra.cpp ports/shift_invert.cpp scene/spectrum.cpp
  PROPERTY SKIP_UNITY_BUILD_INCLUSION ON
)
# With threads, the rounding of a mode would depend on their number.
set_property(
  SOURCE ports/dense_algebra.cpp ports/shift_invert.cpp
  PROPERTY COMPILE_DEFINITIONS EIGEN_DONT_PARALLELIZE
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
