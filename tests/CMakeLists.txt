include(GoogleTest)
include(support/python_tests.cmake)

add_library(fdtdk_test_support INTERFACE)
target_include_directories(fdtdk_test_support INTERFACE .)
target_compile_definitions(
  fdtdk_test_support
  INTERFACE FDTDK_TEST_DATA_DIR="${CMAKE_CURRENT_SOURCE_DIR}/data"
)
target_link_libraries(fdtdk_test_support INTERFACE GTest::gtest GTest::gtest_main)
_fdtdk_optimize_for_size(fdtdk_test_support INTERFACE)

# Adds a CTest test, <label>.<suite>.<name>, for each test in a GoogleTest program.
function(fdtdk_add_gtests target label)
  gtest_discover_tests(
    ${target}
    TEST_PREFIX ${label}.
    DISCOVERY_MODE PRE_TEST
    DISCOVERY_TIMEOUT 60
    PROPERTIES LABELS ${label} ${ARGN}
  )
endfunction()

add_subdirectory(support)
add_subdirectory(unit)
add_subdirectory(cli)
add_subdirectory(scenarios)
add_subdirectory(cmake)
if(TARGET fdtdk_fdtd)
  add_subdirectory(kernels)
  add_subdirectory(benchmarks)
endif()
if(FDTDK_FUZZ)
  add_subdirectory(fuzz)
endif()
