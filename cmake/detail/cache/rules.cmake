# The PTX_CACHE of fdtdk_add_kernels: embeds the valid entries, and adds the target that refreshes
# them. A stale or damaged cache that the fleet needs stops the build, not the configuring,
# or that target could never be reached.

# auto, source or cache. `off` concerns only our own kernels.
function(_fdtdk_kernels_mode out)
  string(TOLOWER "${FDTDK_KERNELS}" mode)
  if(mode MATCHES "^(off)?$")
    set(mode auto)
  elseif(NOT mode MATCHES "^(auto|source|cache)$")
    _fdtdk_fail(invalid-argument "FDTDK_KERNELS is '${FDTDK_KERNELS}'. Use auto, source, cache or off.")
  endif()
  set(${out} ${mode} PARENT_SCOPE)
endfunction()

# Returns compiled, the members that the toolkit compiles for, and cached, those that are left to
# the <cache>, which is "" where there is none.
function(_fdtdk_split_fleet target cache selection out)
  _fdtdk_load(${selection} selection)
  _fdtdk_kernels_mode(mode)
  set(compiled "${selection_fleet}")
  set(cached "${selection_unserved}")
  if(cache STREQUAL "" AND NOT cached STREQUAL "")
    _fdtdk_fail(
      toolkit-not-found
      "fdtdk_add_kernels(${target}) has no PTX_CACHE, and ${selection_shortfall}"
    )
  elseif(NOT cache STREQUAL "" AND mode STREQUAL "cache")
    list(APPEND cached ${compiled})
    set(compiled "")
  endif()
  _fdtdk_return(${out} compiled cached)
endfunction()

# Stops if the portable PTX cannot run on one of the <members>.
function(_fdtdk_check_cache_serves target members selection)
  _fdtdk_load(${selection} selection)
  _fdtdk_portable_cache_target(${selection_request} oldest release)
  foreach(member IN LISTS members)
    _fdtdk_load(${member} gpu)
    if(gpu_sm LESS oldest)
      _fdtdk_capability(${oldest} needed)
      _fdtdk_fail(
        no-kernel-image
        "the cached PTX of ${target} needs ${needed} or later, and the fleet has ${gpu_label}.\n"
        "${selection_shortfall}"
      )
    elseif(NOT gpu_cuda STREQUAL "" AND gpu_cuda VERSION_LESS release)
      _fdtdk_own_driver(${release} ${gpu_os} needed)
      _fdtdk_fail(
        ptx-too-new
        "the cached PTX of ${target} needs driver ${needed} (CUDA ${release}) or later, and "
        "${gpu_label} has ${gpu_driver}.\n${selection_shortfall}"
      )
    endif()
  endforeach()
endfunction()

# An entry, as scripts/refresh_ptx_cache.py reads it.
function(_fdtdk_entry_json entry out)
  _fdtdk_load(${entry} entry)
  _fdtdk_load("${entry_stage}" stage)
  set(json "")
  foreach(
    field
    IN
    ITEMS entry_file entry_target entry_release entry_header entry_source_hash stage_copies
  )
    _fdtdk_json_string("${${field}}" value)
    string(APPEND json ", \"${field}\": ${value}")
  endforeach()
  foreach(field IN ITEMS entry_options stage_names stage_hashes stage_include_folders)
    _fdtdk_json_strings("${${field}}" value)
    string(APPEND json ", \"${field}\": ${value}")
  endforeach()
  string(REGEX REPLACE "^, " "" json "${json}")
  set(${out} "{${json}}" PARENT_SCOPE)
endfunction()

function(_fdtdk_add_refresh_target kernels entries cache)
  _fdtdk_load(${kernels} kernels)
  set(target ${kernels_target})
  _fdtdk_load(${kernels_selection} selection)
  _fdtdk_load(${selection_request} request)
  _fdtdk_load("${selection_toolkit}" toolkit)
  set(rows "")
  foreach(entry IN LISTS entries)
    _fdtdk_entry_json(${entry} row)
    string(APPEND rows ",\n${row}")
  endforeach()
  string(REGEX REPLACE "^," "" rows "${rows}")
  _fdtdk_json_string("${cache}" cache)
  set(hints ${request_hints} ${toolkit_root} ${CMAKE_PREFIX_PATH})
  _fdtdk_json_strings("${hints}" hints)
  set(plan "${CMAKE_CURRENT_BINARY_DIR}/${kernels_folder}/cache-plan.json")
  _fdtdk_write_if_changed(
    "${plan}"
    "{\"cache\": ${cache}, \"folder\": \"${kernels_identifier}\", \"hints\": ${hints}, \"entries\": [${rows}]}\n"
  )
  add_custom_target(
    ${target}_ptx_cache
    COMMAND
      python3 -B "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../scripts/refresh_ptx_cache.py" "${plan}"
    COMMENT "Refreshing the PTX cache of ${target}"
    VERBATIM
  )
  if(NOT TARGET fdtdk_ptx_cache)
    add_custom_target(fdtdk_ptx_cache)
  endif()
  add_dependencies(fdtdk_ptx_cache ${target}_ptx_cache)
endfunction()

# Writes a valid entry into <folder>, as <stem>.ptx and as the container <stem>.hex. Sets <out> to
# that stem.
function(
  _fdtdk_write_entry
  entry
  ptx
  isa
  folder
  out
)
  _fdtdk_load(${entry} entry)
  string(REGEX REPLACE "^.*/(.+)\\.(compute_[^.]+)\\.ptx$" "\\1.cached.\\2" name ${entry_file})
  set(stem "${CMAKE_CURRENT_BINARY_DIR}/${folder}/${name}")
  _fdtdk_ptx_container("${ptx}" ${isa} ${entry_target} ${entry_ident} hex)
  _fdtdk_write_if_changed("${stem}.hex" "${hex}")
  _fdtdk_write_if_changed("${stem}.ptx" "${ptx}")
  set(${out} "${stem}" PARENT_SCOPE)
endfunction()

# Writes the valid entries into <folder>. Returns their stems, their images in words, and the pinned
# files that they come from. Of the others it returns faults, a line each, the cause of the first,
# and incomplete, which is true if a portable one is among them.
function(_fdtdk_use_entries entries cache folder out)
  _fdtdk_read_manifest("${cache}" manifest)
  set(stems "")
  set(images "")
  set(pinned "")
  set(faults "")
  set(cause ${manifest_cause})
  set(incomplete FALSE)
  if(NOT manifest_problem STREQUAL "")
    set(faults "\n  ${manifest_problem}")
    set(incomplete TRUE)
    set(entries "")
  endif()
  foreach(entry IN LISTS entries)
    _fdtdk_judge_entry(${entry} "${cache}" "${manifest_rows}" found)
    _fdtdk_load(${entry} entry)
    if(found_problem STREQUAL "")
      _fdtdk_write_entry(${entry} "${found_ptx}" ${found_isa} ${folder} stem)
      _fdtdk_load("${entry_stage}" stage)
      list(APPEND stems "${stem}")
      list(APPEND images "compute_${entry_target} (ISA ${found_isa})")
      list(APPEND pinned ${stage_paths} "${cache}/${entry_file}")
      continue()
    elseif(faults STREQUAL "")
      set(cause ${found_cause})
    endif()
    string(APPEND faults "\n  ${found_problem}")
    if(entry_variant STREQUAL "portable")
      set(incomplete TRUE)
    endif()
  endforeach()
  _fdtdk_return(${out} stems images pinned)
  _fdtdk_return(${out} faults cause incomplete)
endfunction()

# The report on a cache's <faults>. The members in <stranded> are left with no code at all.
function(
  _fdtdk_describe_cache_faults
  target
  cache
  faults
  stranded
  out
)
  set(refresh cmake)
  _fdtdk_append_words(refresh --build "${CMAKE_BINARY_DIR}" --target ${target}_ptx_cache)
  set(consequence "Stale and damaged entries are left out, so fewer machines will run the result.")
  if(NOT stranded STREQUAL "")
    _fdtdk_describe_fleet("${stranded}" stranded)
    set(consequence "It cannot be built like this, since nothing else serves ${stranded}.")
  endif()
  set(report "the PTX cache of ${target}, in ${cache}, needs refreshing:${faults}\n")
  set(${out} "${report}${consequence}\nfix: ${refresh}" PARENT_SCOPE)
endfunction()

# Writes what scripts/check_cache.cmake needs: the <report> on faults, whether they are <fatal>,
# and the checksums of the <pinned> files, which must not change between configuring and building.
function(
  _fdtdk_write_cache_state
  path
  cause
  report
  fatal
  pinned
)
  list(REMOVE_DUPLICATES pinned)
  set(checksums "")
  foreach(file IN LISTS pinned)
    file(SHA256 "${file}" checksum)
    list(APPEND checksums ${checksum})
  endforeach()
  set(lines "")
  foreach(
    variable
    IN
    ITEMS cause report fatal pinned checksums CMAKE_BINARY_DIR
  )
    _fdtdk_cmake_string("${${variable}}" value)
    string(APPEND lines "set(${variable} ${value})\n")
  endforeach()
  _fdtdk_write_if_changed("${path}" "${lines}")
endfunction()

# Returns containers, deliverables, check (the command that runs before they are embedded) and
# check_inputs (the files that it reads). The <members> have no other code.
function(
  _fdtdk_add_cache_rules
  kernels
  cache
  variants
  members
  out
)
  _fdtdk_load(${kernels} kernels)
  _fdtdk_load(${kernels_selection} selection)
  set(target ${kernels_target})
  _fdtdk_check_cache_serves(${target} "${members}" ${kernels_selection})
  set(entries "")
  foreach(variant IN LISTS variants)
    _fdtdk_plan_variant_entries(${kernels} ${variant} own)
    list(APPEND entries ${own})
  endforeach()
  foreach(entry IN LISTS entries)
    _fdtdk_load(${entry} entry)
    _fdtdk_load("${entry_stage}" stage)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${stage_paths})
  endforeach()
  _fdtdk_add_refresh_target(${kernels} "${entries}" "${cache}")
  _fdtdk_kernels_mode(mode)
  if(mode STREQUAL "source")
    foreach(name IN ITEMS containers deliverables check check_inputs)
      set(${out}_${name} "" PARENT_SCOPE)
    endforeach()
    return()
  endif()

  _fdtdk_use_entries("${entries}" "${cache}" ${kernels_folder} used)
  set(report "")
  set(stranded "")
  if(used_incomplete)
    set(stranded "${members}")
  endif()
  if(NOT used_faults STREQUAL "")
    _fdtdk_describe_cache_faults(${target} "${cache}" "${used_faults}" "${stranded}" report)
    _fdtdk_warn(${used_cause} "${report}")
  endif()
  if(NOT used_images STREQUAL "" AND NOT selection_quiet)
    _fdtdk_in_words("${used_images}" images)
    message(STATUS "FdtdKernels: ${target} has cached PTX for ${images}")
  endif()

  set(state "${CMAKE_CURRENT_BINARY_DIR}/${kernels_folder}/cache-state.cmake")
  string(COMPARE NOTEQUAL "${stranded}" "" fatal)
  _fdtdk_write_cache_state("${state}" ${used_cause} "${report}" ${fatal} "${used_pinned}")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../scripts/check_cache.cmake")
  add_test(
    NAME ${target}.ptx_cache
    COMMAND "${CMAKE_COMMAND}" "-Dstate=${state}" -Dstrict=ON -P "${script}"
  )
  list(TRANSFORM used_stems APPEND .hex OUTPUT_VARIABLE containers)
  list(TRANSFORM used_stems APPEND .ptx OUTPUT_VARIABLE deliverables)
  set(check "${CMAKE_COMMAND}" "-Dstate=${state}" -P "${script}")
  set(check_inputs "${state}" ${used_pinned})
  _fdtdk_return(${out} containers deliverables check check_inputs)
endfunction()
