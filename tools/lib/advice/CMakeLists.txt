_fdtdk_add_internal_library(
  advice
  environment.cpp forward_compatibility.cpp installers.cpp known_packages.cpp packages.cpp 
  python_packages.cpp pytorch.cpp
)
target_link_libraries(
  fdtdk_advice
  PUBLIC fdtdk_job_rules
  PRIVATE fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
)
