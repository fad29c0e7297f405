# Installs the CMake package. It goes below share/, where a project with no language finds it.
include(CMakePackageConfigHelpers)

function(_fdtdk_install_package)
  set(destination "${CMAKE_INSTALL_DATADIR}/cmake/FdtdKernels")
  set(source "${PROJECT_SOURCE_DIR}/cmake")
  set(generated "${PROJECT_BINARY_DIR}/CMakeFiles/package")

  # A library is a component as soon as its target exists.
  set(libraries runtime fdtd fdtd_mpi image)
  set(built_libraries "")
  foreach(library IN LISTS libraries)
    if(TARGET fdtdk_${library})
      list(APPEND built_libraries ${library})
    endif()
  endforeach()
  foreach(export IN LISTS built_libraries ITEMS ptxcheck)
    install(
      EXPORT fdtdk-${export}
      NAMESPACE FdtdKernels::
      FILE FdtdKernels-${export}-targets.cmake
      DESTINATION "${destination}"
    )
  endforeach()

  configure_file(
    "${source}/FdtdKernelsConfig.cmake.in"
    "${generated}/FdtdKernelsConfig.cmake"
    @ONLY
  )
  # Independent of the architecture, since a cross build uses the host's toolchain component.
  write_basic_package_version_file(
    "${generated}/FdtdKernelsConfigVersion.cmake"
    COMPATIBILITY SameMajorVersion
    ARCH_INDEPENDENT
  )
  install(
    FILES "${generated}/FdtdKernelsConfig.cmake" "${generated}/FdtdKernelsConfigVersion.cmake"
    DESTINATION "${destination}"
  )
  install(
    DIRECTORY "${source}/"
    DESTINATION "${destination}"
    REGEX "/cmake/(project|FdtdKernelsConfig\\.cmake\\.in)$" EXCLUDE
    PATTERN __pycache__ EXCLUDE
  )

  file(
    RELATIVE_PATH
    package_from_bin
    "${CMAKE_INSTALL_FULL_BINDIR}"
    "${CMAKE_INSTALL_FULL_DATADIR}/cmake/FdtdKernels"
  )
  set(matrix "${PROJECT_SOURCE_DIR}/tools/matrix")
  install(
    DIRECTORY "${matrix}"
    DESTINATION "${destination}"
    FILES_MATCHING
    PATTERN "*.py"
    PATTERN __pycache__ EXCLUDE
  )
  configure_file("${matrix}/fdtdk-matrix.in" "${generated}/fdtdk-matrix" @ONLY)
  install(PROGRAMS "${generated}/fdtdk-matrix" TYPE BIN)
  install(
    FILES "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/CHANGELOG.md" ${FDTDK_NOTICES}
    TYPE DOC
  )
  install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" TYPE DOC)
endfunction()

_fdtdk_install_package()
