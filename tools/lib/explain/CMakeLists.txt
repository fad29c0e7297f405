set(
  topics
  topics/architectures.cpp
  topics/cuda_errors.cpp
  topics/driver_age.cpp
  topics/driver_parts.cpp
  topics/features.cpp
  topics/host_compiler.cpp
  topics/host_libc.cpp
  topics/images.cpp
  topics/libraries.cpp
  topics/llvm.cpp
  topics/missing_toolkit.cpp
  topics/mixed_toolkits.cpp
  topics/other_failures.cpp
  topics/ptx.cpp
  topics/setting.cpp
)
_fdtdk_add_internal_library(
  explain
  advice.cpp anchor_search.cpp explain.cpp facts.cpp
  inquiry.cpp line_prefix.cpp pattern.cpp placeholders.cpp reader.cpp setting.cpp window.cpp
  ${topics}
)
# They use the same names on purpose.
set_property(SOURCE ${topics} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(fdtdk_explain PUBLIC fdtdk_compat PRIVATE fdtdk_advice fdtdk_plan fmt::fmt)
