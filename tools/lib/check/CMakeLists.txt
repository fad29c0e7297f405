_fdtdk_add_internal_library(
  check
  dependencies.cpp node_lists.cpp package_gaps.cpp report.cpp scanner.cpp shared_object.cpp
  survey.cpp
)
target_link_libraries(
  fdtdk_check
  PUBLIC fdtdk_compat fdtdk_hostlist fdtdk_scan fdtdk_system
  PRIVATE fdtdk_advice fdtdk_machine fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
)
