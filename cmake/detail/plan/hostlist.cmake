# Slurm's host lists, such as gpu[01-04,07]. A build needs no host names, so they are only checked:
# a fleet file that ptxcheck refuses must not configure.

function(_fdtdk_refuse_hostlist hostlist problem where)
  _fdtdk_fail(
    invalid-argument
    "${where}: '${hostlist}' ${problem}.\n"
    "fix: write hosts as Slurm does: gpu[01-04,07],big1"
  )
endfunction()

function(_fdtdk_check_hostlist hostlist where)
  set(group "\\[[^]]*\\]")
  string(REGEX REPLACE "${group}" "" outside "${hostlist}")
  if(outside MATCHES "[][]")
    _fdtdk_refuse_hostlist("${hostlist}" "has a bracket too many" "${where}")
  endif()
  string(REGEX MATCHALL "${group}" groups "${hostlist}")
  # Each well-formed range becomes a 0.
  string(REGEX REPLACE "[ \t\r\n]*[0-9]+(-[0-9]+)?[ \t\r\n]*" "0" shape "${groups}")
  if(NOT shape MATCHES "^(\\[0(,0)*\\];?)*$")
    _fdtdk_refuse_hostlist("${hostlist}" "has a bad range" "${where}")
  endif()
  string(REGEX MATCHALL "[0-9]+-[0-9]+" ranges "${groups}")
  foreach(range IN LISTS ranges)
    string(REGEX MATCH "^(.+)-(.+)$" range "${range}")
    if(CMAKE_MATCH_1 GREATER CMAKE_MATCH_2)
      _fdtdk_refuse_hostlist("${hostlist}" "has a bad range" "${where}")
    endif()
  endforeach()
endfunction()

# <hosts> is the JSON array of a fleet file's entry, or "".
function(_fdtdk_check_hosts hosts where)
  # Plain names, which are the most by far, need no look of their own.
  string(REGEX REPLACE "\"[^][\"\\]*\"" "" rest "${hosts}")
  if(rest MATCHES "^(\\[[, \t\r\n]*\\])?$")
    return()
  endif()
  _fdtdk_json_items("${hosts}" "\"" item)
  if(NOT item)
    _fdtdk_fail(invalid-argument "${where}: \"hosts\" must hold names, in quotes.")
  endif()
  foreach(number RANGE 1 ${item})
    string(JSON hostlist GET "[${item_${number}}]" 0)
    _fdtdk_check_hostlist("${hostlist}" "${where}")
  endforeach()
endfunction()
