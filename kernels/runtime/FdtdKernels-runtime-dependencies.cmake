# What the static FdtdKernels::runtime links to.
include(CMakeFindDependencyMacro)

list(PREPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}/find")
find_dependency(Lz4)
find_dependency(Zstd)
list(POP_FRONT CMAKE_MODULE_PATH)
find_dependency(fmt)
find_dependency(Threads)
