# What a PTX cache should hold. An entry is a record for one source, variant and target:
#
#   file, ident         its path within the cache, and the marker of its container
#   variant, target     portable and 35
#   release             the oldest NVRTC that can compile it
#   stage               a record of _fdtdk_stage_source
#   options             for NVRTC, without the target
#   definitions, header the definitions, and a header that has them
#   source_hash         of all that decides what the code does
#
# Stored manifests hold source hashes, so what goes into one must never change.

# Sets <out_target> and <out_release> to the oldest of each that have the <features>, from <target>
# on. CUDA 11.0 is the first with C++17, and its PTX loads on every driver from 450 on.
function(
  _fdtdk_oldest_cache_target
  request
  features
  target
  out_target
  out_release
)
  _fdtdk_load(${request} request)
  list(APPEND features ${request_features})
  _fdtdk_lookup(cxx_standards "${request_cxx_standard}" first_toolkit standard_release)
  string(REGEX MATCH "^[0-9]+(\\.[0-9]+)?" releases "${request_min_version}")
  string(REGEX REPLACE "^([0-9]+)$" "\\1.0" releases "${releases}")
  list(APPEND releases 11.0 ${standard_release})
  foreach(feature IN LISTS features)
    _fdtdk_lookup(features ${feature} first_toolkit first)
    list(APPEND releases ${first})
  endforeach()
  _fdtdk_features_floor("${features}" floor)
  _fdtdk_table_keys(architectures known)
  foreach(sm IN LISTS known)
    _fdtdk_lookup(architectures ${sm} tegra tegra) # NVRTC 11.0 has no Jetson targets.
    if(target MATCHES "^[0-9]+$" AND target LESS floor AND sm GREATER_EQUAL floor AND NOT tegra)
      set(target ${sm})
    endif()
  endforeach()
  _fdtdk_lookup(suffixed ${target} first_toolkit suffixed_release)
  _fdtdk_lookup(architectures ${target} first_toolkit plain_release)
  list(APPEND releases ${suffixed_release} ${plain_release})
  list(SORT releases COMPARE NATURAL)
  list(GET releases -1 release)

  foreach(sm IN LISTS known)
    _fdtdk_lookup(architectures ${target} last_toolkit last)
    _fdtdk_exceeds(${release} "${last}" dropped)
    if(dropped AND sm GREATER target)
      set(target ${sm})
    endif()
  endforeach()
  set(${out_target} ${target} PARENT_SCOPE)
  set(${out_release} ${release} PARENT_SCOPE)
endfunction()

function(_fdtdk_portable_cache_target request out_target out_release)
  _fdtdk_oldest_cache_target(${request} "" 35 target release)
  set(${out_target} ${target} PARENT_SCOPE)
  set(${out_release} ${release} PARENT_SCOPE)
endfunction()

# nvcc's options, without those for the host, the assembler, the debugger and diagnostics. NVRTC
# needs no option for what nvcc calls relaxed constexpr and extended lambdas.
function(_fdtdk_nvrtc_options options standard out)
  set(passed_on "^(-X(compiler|ptxas|cudafe|fatbin)|--(compiler|ptxas|fatbin)-options")
  string(APPEND passed_on "|--?(Werror|diag-(suppress|warn|error))|--threads|-t)")
  set(idle "^(-[gGvw]|-O[0-3]|-W.*|--?lineinfo|--generate-line-info|--(device-)?debug")
  string(
    APPEND idle
    "|--?(expt-relaxed-constexpr|(expt-)?extended-lambda|res-usage|resource-usage))$"
  )
  set(valued "^--?(std|ftz|fmad|prec-div|prec-sqrt|maxrregcount)$|^-[DU]$")
  set(kept "")
  while(NOT options STREQUAL "")
    list(POP_FRONT options option)
    if(option MATCHES "${passed_on}$")
      list(POP_FRONT options)
    elseif(option MATCHES "${valued}")
      list(POP_FRONT options value)
      list(APPEND kept "${option}=${value}")
    elseif(NOT option MATCHES "${passed_on}=|${idle}|^$")
      list(APPEND kept "${option}")
    endif()
  endwhile()
  list(TRANSFORM kept REPLACE "^(-[DU])=" "\\1")
  if(NOT kept MATCHES "(^|;)--?std=")
    list(PREPEND kept -std=c++${standard})
  endif()
  set(${out} "${kept}" PARENT_SCOPE)
endfunction()

function(_fdtdk_source_hash stage options definitions out)
  _fdtdk_load(${stage} stage)
  list(JOIN options "\noption " options)
  list(JOIN definitions "\ndefinition " definitions)
  set(text "option ${options}\ndefinition ${definitions}\n")
  foreach(name hash IN ZIP_LISTS stage_names stage_hashes)
    string(APPEND text "source ${hash} ${name}\n")
  endforeach()
  string(SHA256 hash "${text}")
  set(${out} ${hash} PARENT_SCOPE)
endfunction()

# Returns what all entries of a variant share: options, definitions and header.
function(_fdtdk_variant_cache_settings kernels variant out)
  _fdtdk_load(${kernels} kernels)
  _fdtdk_load(${variant} variant)
  _fdtdk_load(${kernels_selection} selection)
  _fdtdk_load(${selection_request} request)
  if("${variant_definitions};${variant_options};${kernels_include_directories}" MATCHES "\\$<")
    _fdtdk_fail(
      invalid-argument
      "fdtdk_add_kernels(${kernels_target}): PTX_CACHE takes no generator expressions, because one "
      "cache serves every configuration."
    )
  endif()
  if(request_cxx_standard STREQUAL "")
    set(request_cxx_standard 17)
  endif()
  _fdtdk_nvrtc_options("${variant_options}" ${request_cxx_standard} options)
  set(definitions ${variant_definitions} "")
  list(REMOVE_ITEM definitions "")
  set(header "${CMAKE_CURRENT_BINARY_DIR}/${kernels_folder}/${variant_name}.definitions.h")
  _fdtdk_write_definitions("${definitions}" "${header}")
  _fdtdk_return(${out} options definitions header)
endfunction()

# The entries of one variant.
function(_fdtdk_plan_variant_entries kernels variant out)
  _fdtdk_variant_cache_settings(${kernels} ${variant} shared)
  _fdtdk_load(${kernels} kernels)
  _fdtdk_load(${kernels_selection} selection)
  _fdtdk_load(${variant} variant)
  set(variant ${variant_name})
  if(variant_architectures STREQUAL "")
    set(variant_architectures 35)
  endif()
  set(entries "")
  foreach(source IN LISTS variant_sources)
    _fdtdk_source_name("${source}" "${kernels_sources}" source_name)
    set(copies "${CMAKE_CURRENT_BINARY_DIR}/${kernels_folder}/cache/${source_name}")
    _fdtdk_stage_source("${source}" "${kernels_include_directories}" "${copies}" stage)
    _fdtdk_source_hash("${stage}" "${shared_options}" "${shared_definitions}" source_hash)
    set(ident fdtdk:1:${variant_rank}:${variant_name}:${kernels_target}/${source_name})
    foreach(oldest IN LISTS variant_architectures)
      _fdtdk_oldest_cache_target(${selection_request} "${variant_features}" ${oldest} target release)
      set(file ${kernels_identifier}/${source_name}.${variant_name}.compute_${target}.ptx)
      _fdtdk_new_record(entry entry)
      _fdtdk_store(${entry} file ident variant target)
      _fdtdk_store(${entry} release stage source_hash)
      _fdtdk_store_from(${entry} shared options definitions header)
      list(APPEND entries ${entry})
    endforeach()
  endforeach()
  set(${out} "${entries}" PARENT_SCOPE)
endfunction()
