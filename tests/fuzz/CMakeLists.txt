set(FDTDK_FUZZ_SECONDS 10 CACHE STRING "How long CTest runs each fuzz target")

add_custom_target(fuzzers)
foreach(
  parser
  IN
  ITEMS archive bitcode elf embedded fatbin fix fleet log pe ptx targets
)
  add_executable(fuzz_${parser} fuzz_${parser}.cpp)
  target_link_libraries(fuzz_${parser} PRIVATE fdtdk_tools)
  target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${parser})
  add_test(
    NAME fuzz.${parser}
    COMMAND
      fuzz_${parser} -max_total_time=${FDTDK_FUZZ_SECONDS} -timeout=20 -max_len=20000
      corpus/${parser}
  )
  set_tests_properties(fuzz.${parser} PROPERTIES LABELS fuzz FIXTURES_REQUIRED fuzz_seeds)
endforeach()

add_test(
  NAME fuzz.seeds
  COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/write_seeds.py" corpus
)
set_tests_properties(
  fuzz.seeds
  PROPERTIES
    LABELS fuzz
    FIXTURES_SETUP fuzz_seeds
    ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests"
)
