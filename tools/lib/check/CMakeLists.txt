_fdtdk_add_internal_library(
  check
  alternatives.cpp compilers.cpp dependencies.cpp drivers.cpp facts.cpp file_facts.cpp judge.cpp loaded_images.cpp node_lists.cpp packages.cpp parts.cpp policy.cpp report.cpp scanner.cpp shared_object.cpp summary.cpp survey.cpp waivers.cpp
)
target_link_libraries(
  fdtdk_check
  PUBLIC fdtdk_advice fdtdk_hostlist fdtdk_scan fdtdk_system
  PRIVATE fdtdk_machine fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
)
