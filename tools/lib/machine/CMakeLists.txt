_fdtdk_add_internal_library(
  machine
  cuda_driver.cpp files.cpp gpus.cpp library_search.cpp process.cpp process_groups.cpp
  toolkit_places.cpp toolkits.cpp
)
target_link_libraries(fdtdk_machine PUBLIC fdtdk_base PRIVATE fmt::fmt ${CMAKE_DL_LIBS})
