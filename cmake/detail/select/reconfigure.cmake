# The command that configures this build folder afresh and loses none of its settings.

# Whether a cache entry is a setting, and not something found in or for the old toolkit.
function(_fdtdk_carries_over variable old_root out)
  set(${out} FALSE PARENT_SCOPE)
  get_property(type CACHE ${variable} PROPERTY TYPE)
  get_property(help CACHE ${variable} PROPERTY HELPSTRING)
  set(value "$CACHE{${variable}}")
  string(FIND "${value}" "${old_root}/" position)
  if(type MATCHES "INTERNAL|STATIC" OR value MATCHES "NOTFOUND$")
    return()
  elseif("${help}" MATCHES "command line" OR variable MATCHES "^FDTDK_")
    set(${out} TRUE PARENT_SCOPE)
  elseif(
    DEFINED CACHE{_FDTDK_WROTE_${variable}}
    AND value STREQUAL "$CACHE{_FDTDK_WROTE_${variable}}"
  )
    return()
  elseif(
    NOT (type MATCHES "PATH" AND variable MATCHES "^(CMAKE_)?CUDA")
    AND NOT (position EQUAL 0 AND type STREQUAL "FILEPATH")
  )
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

# The fleet and the toolkit go on the command line, where they can be read and edited. The rest of
# the cache goes into <script>.
function(_fdtdk_carry_settings old_root script out)
  set(options "")
  set(
    lines
    "# The settings of this build folder, for configuring it afresh with another toolkit.\n"
  )
  set(
    shown
    "^(FDTDK_.*|CMAKE_(BUILD_TYPE|PREFIX_PATH|CUDA_COMPILER|CUDA_ARCHITECTURES)|CUDAToolkit_ROOT)$"
  )
  get_property(variables DIRECTORY PROPERTY CACHE_VARIABLES)
  list(SORT variables)
  foreach(variable IN LISTS variables)
    _fdtdk_carries_over(${variable} "${old_root}" carried)
    get_property(type CACHE ${variable} PROPERTY TYPE)
    get_property(help CACHE ${variable} PROPERTY HELPSTRING)
    set(value "$CACHE{${variable}}")
    if(NOT carried OR variable STREQUAL "FDTDK_KEEP_TOOLKIT")
      continue()
    elseif(NOT variable MATCHES "${shown}" AND NOT type STREQUAL "UNINITIALIZED")
      _fdtdk_cmake_string("${value}" value)
      _fdtdk_cmake_string("${help}" help)
      string(APPEND lines "set(\"${variable}\" ${value} CACHE ${type} ${help})\n")
    elseif(NOT value STREQUAL "")
      _fdtdk_shell_word("-D${variable}=${value}" option)
      string(APPEND options " ${option}")
    endif()
  endforeach()
  file(WRITE "${script}" "${lines}")
  set(${out} "${options}" PARENT_SCOPE)
endfunction()

function(_fdtdk_reconfigure_command request toolkit old_bin out)
  _fdtdk_load(${request} request)
  _fdtdk_load("${toolkit}" toolkit)
  set(build "${CMAKE_BINARY_DIR}")
  set(script "${build}/fdtdk-settings.cmake")
  get_filename_component(old_root "${old_bin}" DIRECTORY)
  _fdtdk_carry_settings("${old_root}" "${script}" options)

  _fdtdk_shell_word("${CMAKE_COMMAND}" cmake)
  set(command "${cmake}")
  if(CMAKE_VERSION VERSION_LESS 3.24)
    _fdtdk_append_words(
      command
      -E
      rm
      -rf
      "${build}/CMakeCache.txt"
      "${build}/CMakeFiles"
    )
    string(APPEND command " && ${cmake}")
  else()
    string(APPEND command " --fresh")
  endif()
  _fdtdk_append_words(
    command
    -S
    "${CMAKE_SOURCE_DIR}"
    -B
    "${build}"
    -G
    "${CMAKE_GENERATOR}"
    -C
    "${script}"
  )
  string(APPEND command "${options}")

  if(NOT request_fleet_file STREQUAL "" AND request_fleet_file STREQUAL "$CACHE{_FDTDK_LAST_FLEET}")
    _fdtdk_append_words(command "-DFDTDK_FLEET=${request_fleet_file}")
  endif()
  # A project that enables CUDA first gets no say in the compiler.
  _fdtdk_cuda_is_enabled(enabled)
  if(enabled AND NOT options MATCHES "-DCMAKE_CUDA_COMPILER=")
    _fdtdk_append_words(command "-DCMAKE_CUDA_COMPILER=${toolkit_nvcc}")
  endif()
  set(${out} "${command}" PARENT_SCOPE)
endfunction()
