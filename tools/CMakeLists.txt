# All of the libraries, for ptxcheck and the tests.
add_library(fdtdk_tools INTERFACE)
foreach(
  library
  IN
  ITEMS base binary cluster compat cufft doctor explain libdevice machine repair scan
)
  add_subdirectory(lib/${library})
  target_link_libraries(fdtdk_tools INTERFACE fdtdk_${library})
endforeach()
add_subdirectory(ptxcheck)

foreach(
  target
  IN
  ITEMS fdtdk_cluster fdtdk_doctor fdtdk_libdevice fdtdk_repair ptxcheck
)
  _fdtdk_optimize_for_size(${target} PRIVATE)
endforeach()
