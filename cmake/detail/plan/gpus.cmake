# From what people call a GPU to its architecture: "H100", "9.0", "90" and "sm_90" all give 90.

# 90 -> "9.0", and 90a -> "9.0a".
function(_fdtdk_capability sm out)
  string(REGEX REPLACE "^([0-9]+)([0-9][af]?)$" "\\1.\\2" capability "${sm}")
  set(${out} "${capability}" PARENT_SCOPE)
endfunction()

# Gives 90, or 90a where the text has a suffix, or "" if the text is no compute capability.
function(_fdtdk_parse_capability text out)
  string(TOLOWER "${text}" text)
  set(${out} "" PARENT_SCOPE)
  # A larger bare number is a model or a driver, given by mistake.
  if(text MATCHES "^[0-9]+$" AND text GREATER 199)
    return()
  elseif(text MATCHES "^(sm_?|compute_)?0*([1-9][0-9]?)(\\.0*)?([0-9][af]?)$")
    set(${out} "${CMAKE_MATCH_2}${CMAKE_MATCH_4}" PARENT_SCOPE)
  endif()
endfunction()

function(_fdtdk_name_words name out)
  string(TOUPPER "${name}" name)
  string(REGEX MATCHALL "[A-Z0-9]+" words "${name}")
  list(TRANSFORM words REPLACE "^(RTX|GTX)(.+)$" "\\1;\\2")
  list(TRANSFORM words REPLACE "([0-9])(TI|SUPER|ADA)$" "\\1;\\2")
  set(${out} "${words}" PARENT_SCOPE)
endfunction()

# The number of words in <name> if all are among <words>, else 0.
function(_fdtdk_match_words name words out)
  string(REPLACE " " ";" wanted "${name}")
  list(LENGTH wanted count)
  list(REMOVE_ITEM wanted ${words} "")
  if(NOT wanted STREQUAL "")
    set(count 0)
  endif()
  set(${out} ${count} PARENT_SCOPE)
endfunction()

# The architectures of the products that match with the most words.
function(_fdtdk_match_products words out)
  set(best 1)
  set(matches "")
  _fdtdk_table_keys(products all)
  foreach(sm IN LISTS all)
    _fdtdk_lookup(products ${sm} names names)
    foreach(name IN LISTS names)
      _fdtdk_match_words("${name}" "${words}" count)
      if(count GREATER best)
        set(best ${count})
        set(matches ${sm})
      elseif(count EQUAL best)
        list(APPEND matches ${sm})
      endif()
    endforeach()
  endforeach()
  list(REMOVE_DUPLICATES matches)
  set(${out} "${matches}" PARENT_SCOPE)
endfunction()

function(_fdtdk_refuse_product name words matches origin)
  set(problem "is not a GPU that the tables know")
  _fdtdk_table_keys(ambiguous families)
  foreach(family IN LISTS families)
    _fdtdk_match_words("${family}" "${words}" count)
    if(count GREATER 0)
      _fdtdk_lookup(ambiguous "${family}" could_be candidates)
      list(JOIN candidates ", " candidates)
      set(problem "could be any of: ${candidates}")
    endif()
  endforeach()
  if(NOT matches STREQUAL "" OR name MATCHES "[,;]")
    _fdtdk_fail(
      invalid-argument
      "${origin}: '${name}' names more than one GPU.\n"
      "fix: give each GPU as an item of its own"
    )
  endif()
  _fdtdk_fail(
    invalid-argument
    "${origin}: '${name}' ${problem}.\n"
    "fix: give its compute capability, such as 8.6. On the node, this prints it:\n"
    "     nvidia-smi --query-gpu=name,compute_cap --format=csv"
  )
endfunction()

# The target that a compute capability or a product's name stands for. Stops rather than guess.
function(_fdtdk_parse_gpu name origin out)
  _fdtdk_parse_capability("${name}" target)
  if(target STREQUAL "")
    _fdtdk_name_words("${name}" words)
    _fdtdk_match_products("${words}" target)
    if(NOT target MATCHES "^[0-9]+$" OR name MATCHES "[,;]")
      _fdtdk_refuse_product("${name}" "${words}" "${target}" "${origin}")
    endif()
  endif()
  set(${out} ${target} PARENT_SCOPE)
endfunction()

# Whether SASS for <target> (80, 90a, 100f) runs on a GPU.
function(_fdtdk_sass_runs_on target sm out)
  set(${out} FALSE PARENT_SCOPE)
  if(target MATCHES "^([0-9]+)[af]$")
    set(own ${CMAKE_MATCH_1})
    _fdtdk_lookup(suffixed ${target} runs_on served)
    if(sm EQUAL own OR sm IN_LIST served)
      set(${out} TRUE PARENT_SCOPE)
    endif()
    return()
  endif()
  _fdtdk_lookup(architectures ${target} tegra target_is_tegra)
  _fdtdk_lookup(architectures ${sm} tegra gpu_is_tegra)
  math(EXPR majors_apart "${sm} / 10 - ${target} / 10")
  if(sm EQUAL target)
    set(${out} TRUE PARENT_SCOPE)
  elseif(majors_apart EQUAL 0 AND sm GREATER target AND NOT target_is_tegra AND NOT gpu_is_tegra)
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

# Whether any SASS in <targets> runs on a GPU.
function(_fdtdk_any_sass_runs_on targets sm out)
  set(runs FALSE)
  foreach(target IN LISTS targets)
    if(NOT runs)
      _fdtdk_sass_runs_on(${target} ${sm} runs)
    endif()
  endforeach()
  set(${out} ${runs} PARENT_SCOPE)
endfunction()

# Whether a driver can compile any PTX in <targets> for a GPU, leaving the ISA aside.
function(_fdtdk_any_ptx_runs_on targets sm out)
  set(runs FALSE)
  foreach(target IN LISTS targets)
    if(NOT runs AND target MATCHES "[af]$")
      _fdtdk_sass_runs_on(${target} ${sm} runs)
    elseif(NOT runs AND target LESS_EQUAL sm)
      set(runs TRUE)
    endif()
  endforeach()
  set(${out} ${runs} PARENT_SCOPE)
endfunction()
