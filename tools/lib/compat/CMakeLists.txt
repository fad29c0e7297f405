foreach(
  table
  releases
  architectures
  products
  features
  toolkits
  compilers
)
  set(file "${PROJECT_SOURCE_DIR}/cmake/data/${table}.json")
  file(READ "${file}" ${table})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
endforeach()
configure_file(table_texts.cpp.in table_texts.cpp @ONLY)

_fdtdk_add_internal_library(
  compat
  check.cpp csv.cpp diagnosis.cpp driver.cpp fleet.cpp fleet_columns.cpp fleet_csv.cpp
  fleet_json.cpp fleet_values.cpp gaps.cpp gpu_name.cpp host_compilers.cpp hostlist.cpp
  installers.cpp llvm.cpp load.cpp plan.cpp plan_flags.cpp plan_images.cpp requirements.cpp
  tables.cpp tables_json.cpp target.cpp units.cpp "${CMAKE_CURRENT_BINARY_DIR}/table_texts.cpp"
)
target_link_libraries(
  fdtdk_compat
  PUBLIC fdtdk_base
  PRIVATE fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
)
