# `cpack` makes a tarball and a .deb of the install.

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME fdtdkernels)
set(CPACK_PACKAGE_VENDOR FdtdKernels)
set(CPACK_PACKAGE_CONTACT "FdtdKernels developers" CACHE STRING "The maintainer of the .deb")
set(CPACK_PACKAGE_FILE_NAME fdtdkernels-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
string(
  CONCAT CPACK_PACKAGE_DESCRIPTION
  "ptxcheck says whether a CUDA binary will run on a GPU, driver or cluster,\n"
  "and fixes it. The CMake package picks the toolkit and flags for a fleet,\n"
  "and the libraries run on any NVIDIA GPU or on the CPU."
)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "/build(-[^/]*)?/")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake (>= 3.20), python3 (>= 3.8)")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ${BUILD_SHARED_LIBS})
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
if(NOT CPACK_DEBIAN_PACKAGE_DEPENDS)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()
include(CPack)
