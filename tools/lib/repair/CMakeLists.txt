set(file "${PROJECT_SOURCE_DIR}/cmake/data/repairs.json")
file(READ "${file}" repairs)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
configure_file(facts_text.cpp.in facts_text.cpp @ONLY)

_fdtdk_add_internal_library(
  repair
  assembler.cpp destination.cpp facts.cpp file_repair.cpp folder_copy.cpp forward_compatibility.cpp
  mender.cpp output_file.cpp planner.cpp ptxas.cpp reach.cpp recipe.cpp record.cpp refusals.cpp
  repair.cpp scratch.cpp sha256.cpp workshop.cpp "${CMAKE_CURRENT_BINARY_DIR}/facts_text.cpp"
)
target_link_libraries(
  fdtdk_repair
  PUBLIC fdtdk_compat fdtdk_scan
  PRIVATE fdtdk_machine fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
)
