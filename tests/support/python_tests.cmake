# fdtdk_add_python_tests(<label>)
#
# Adds a CTest test, <label>.<class>, for each test class in the current folder's test_*.py.
function(fdtdk_add_python_tests label)
  set(runner "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/run_case.py")
  file(GLOB files CONFIGURE_DEPENDS test_*.py)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  execute_process(
    COMMAND "${Python3_EXECUTABLE}" -B "${runner}" list ${files}
    OUTPUT_VARIABLE cases
    OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND_ERROR_IS_FATAL ANY
  )
  set(
    environment
    "FDTDK_TEST_BUILD=${PROJECT_BINARY_DIR}"
    "FDTDK_TEST_PTXCHECK=$<TARGET_FILE:ptxcheck>"
    "FDTDK_TEST_CMAKE=${CMAKE_COMMAND}"
    PYTHONDONTWRITEBYTECODE=1
  )
  string(REPLACE "\n" ";" cases "${cases}")
  foreach(case IN LISTS cases)
    string(REGEX MATCH "^([^ ]+) ([^ ]+)$" case "${case}")
    set(name ${label}.${CMAKE_MATCH_2})
    add_test(
      NAME ${name}
      COMMAND
        Python3::Interpreter "${runner}" run "${CMAKE_CURRENT_SOURCE_DIR}/${CMAKE_MATCH_1}"
        ${CMAKE_MATCH_2} "${PROJECT_BINARY_DIR}/skipped/${name}"
    )
    set_tests_properties(
      ${name}
      PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}"
    )
  endforeach()
endfunction()

# CTest knows no partly skipped test, so a summary at its end tells how much of each class ran.
file(
  CONFIGURE
  OUTPUT "${PROJECT_BINARY_DIR}/CTestCustom.cmake"
  CONTENT
    [[
set(CTEST_CUSTOM_POST_TEST [=["@Python3_EXECUTABLE@" -B "@CMAKE_CURRENT_LIST_DIR@/run_case.py" report "@PROJECT_BINARY_DIR@/skipped"]=])
]]
  @ONLY
)
