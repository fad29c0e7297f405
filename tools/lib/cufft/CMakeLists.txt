_fdtdk_add_internal_library(cufft choice.cpp copies.cpp)
target_link_libraries(fdtdk_cufft PUBLIC fdtdk_compat PRIVATE fdtdk_binary fdtdk_machine fmt::fmt)
