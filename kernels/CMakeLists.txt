fdtdk_select_toolkit(CXX_STANDARD 17 OPTIONAL)
set(FDTDK_COMPUTE_SANITIZER "${FDTDK_COMPUTE_SANITIZER}" PARENT_SCOPE) # for ci/gpu

add_subdirectory(runtime)
add_subdirectory(fdtd)
if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/image/CMakeLists.txt")
  add_subdirectory(image)
endif()
