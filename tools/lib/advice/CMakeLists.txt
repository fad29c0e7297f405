_fdtdk_add_internal_library(
  advice
  forward_compatibility.cpp installers.cpp pytorch.cpp
)
target_link_libraries(
  fdtdk_advice
  PUBLIC fdtdk_compat
  PRIVATE fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
)
