# What the static FdtdKernels::image links to.
include(CMakeFindDependencyMacro)
find_dependency(OpenMP COMPONENTS CXX)
