_fdtdk_add_internal_library(
  compat
  check.cpp diagnosis.cpp driver.cpp gaps.cpp gpu_name.cpp host_compilers.cpp intrinsics.cpp
  llvm.cpp load.cpp requirements.cpp tables/cuda_libraries.cpp tables/driver_symbols.cpp
  tables/tables.cpp tables/tables_json.cpp target.cpp units.cpp
)
target_link_libraries(
  fdtdk_compat
  PUBLIC fdtdk_base
  PRIVATE fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
)

# The rules for a whole job, of which the runtime library needs none.
_fdtdk_add_internal_library(job_rules job/container_requirements.cpp job/forward_compatibility.cpp job/runtime_compilers.cpp)
target_link_libraries(
  fdtdk_job_rules
  PUBLIC fdtdk_compat
  PRIVATE fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
)

_fdtdk_embed_json(fdtdk_compat fdtdk::compat builtin_table_texts "${PROJECT_SOURCE_DIR}/cmake/data")
