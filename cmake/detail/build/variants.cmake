# The variants of fdtdk_add_kernels. A variant record has name, rank, sources, definitions,
# options, the features or architectures that it asks for, and the sass and ptx targets to build.

# The least SASS and PTX that serve those GPUs of the fleet that have the features.
function(_fdtdk_images_with_features features selection out_sass out_ptx)
  set(${out_sass} "" PARENT_SCOPE)
  set(${out_ptx} "" PARENT_SCOPE)
  _fdtdk_load(${selection} selection)
  _fdtdk_load("${selection_toolkit}" toolkit)
  _fdtdk_features_floor("${features}" floor)
  foreach(feature IN LISTS features)
    _fdtdk_lookup(features ${feature} first_toolkit first)
    if(toolkit_release VERSION_LESS first)
      return()
    endif()
  endforeach()
  _fdtdk_fleet_values("${selection_fleet}" sm gpus)
  set(targets "")
  foreach(sm IN LISTS gpus)
    _fdtdk_newest_target_for(${sm} ${floor} "${toolkit_targets}" target)
    list(APPEND targets ${target})
  endforeach()
  if(NOT targets STREQUAL "")
    _fdtdk_plan_images("${targets}" "${toolkit_targets}" sass ptx)
    set(${out_sass} "${sass}" PARENT_SCOPE)
    set(${out_ptx} "${ptx}" PARENT_SCOPE)
  endif()
endfunction()

# The newest plain target from <floor> on whose SASS runs on a GPU, or "".
function(_fdtdk_newest_target_for sm floor available out)
  set(${out} "" PARENT_SCOPE)
  list(FILTER available EXCLUDE REGEX "[af]$")
  foreach(target IN LISTS available)
    _fdtdk_sass_runs_on(${target} ${sm} runs)
    if(runs AND target GREATER_EQUAL floor)
      set(${out} ${target} PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

function(_fdtdk_parse_variant_architectures texts out)
  set(targets "")
  foreach(text IN LISTS texts)
    _fdtdk_parse_capability("${text}" target)
    if(target STREQUAL "")
      _fdtdk_fail(
        invalid-argument
        "fdtdk_add_kernels: ARCHITECTURES has '${text}', not one such as 80 or 90a."
      )
    endif()
    _fdtdk_check_target_exists(${target} fdtdk_add_kernels)
    list(APPEND targets ${target})
  endforeach()
  list(REMOVE_DUPLICATES targets)
  set(${out} "${targets}" PARENT_SCOPE)
endfunction()

# Those of <targets> that the toolkit knows and some GPU of the fleet runs.
function(_fdtdk_images_among targets selection out)
  set(sass "")
  _fdtdk_load(${selection} selection)
  _fdtdk_load("${selection_toolkit}" toolkit)
  _fdtdk_fleet_values("${selection_fleet}" sm gpus)
  foreach(target IN LISTS targets)
    foreach(sm IN LISTS gpus)
      _fdtdk_sass_runs_on(${target} ${sm} runs)
      if(runs AND target IN_LIST toolkit_targets AND NOT target IN_LIST sass)
        list(APPEND sass ${target})
      endif()
    endforeach()
  endforeach()
  set(${out} "${sass}" PARENT_SCOPE)
endfunction()

# <words> are the arguments after one VARIANT. The rest comes from the <portable> variant.
function(
  _fdtdk_new_variant
  words
  rank
  portable
  selection
  out
)
  _fdtdk_load(${portable} portable)
  list(POP_FRONT words name)
  if(NOT "${name}" MATCHES "^[A-Za-z][A-Za-z0-9_-]*$" OR name MATCHES "^(FEATURES|ARCHITECTURES)$")
    _fdtdk_fail(
      invalid-argument
      "fdtdk_add_kernels: VARIANT needs a name of letters, digits, _ and -, not '${name}'."
    )
  endif()
  cmake_parse_arguments(variant "" "" "FEATURES;ARCHITECTURES;SOURCES;DEFINITIONS;OPTIONS" ${words})
  _fdtdk_check_arguments(
    "fdtdk_add_kernels, VARIANT ${name}"
    variant
    FEATURES
    ARCHITECTURES
    SOURCES
    OPTIONS
  )

  set(sass "")
  set(ptx "")
  _fdtdk_parse_features("${variant_FEATURES}" features)
  _fdtdk_parse_variant_architectures("${variant_ARCHITECTURES}" architectures)
  if(DEFINED variant_FEATURES AND NOT DEFINED variant_ARCHITECTURES)
    _fdtdk_images_with_features("${features}" ${selection} sass ptx)
  elseif(DEFINED variant_ARCHITECTURES AND NOT DEFINED variant_FEATURES)
    _fdtdk_images_among("${architectures}" ${selection} sass)
  else()
    _fdtdk_fail(
      invalid-argument
      "fdtdk_add_kernels: VARIANT ${name} needs either FEATURES or ARCHITECTURES."
    )
  endif()
  if(sass STREQUAL "")
    message(
      VERBOSE
      "FdtdKernels: the variant ${name} is not built, since no GPU of the fleet would run it"
    )
  endif()

  set(sources "${portable_sources}")
  if(DEFINED variant_SOURCES)
    _fdtdk_absolute_paths("${variant_SOURCES}" sources)
  endif()
  foreach(source IN LISTS sources)
    if(NOT source IN_LIST portable_sources)
      _fdtdk_fail(
        invalid-argument
        "fdtdk_add_kernels: VARIANT ${name} has ${source}, which the target's SOURCES lack."
      )
    endif()
  endforeach()
  set(definitions "${portable_definitions};${variant_DEFINITIONS}")
  set(options "${portable_options};${variant_OPTIONS}")
  _fdtdk_new_record(variant variant)
  _fdtdk_store(
    ${variant}
    name
    rank
    sources
    definitions
    options
    sass
    ptx
  )
  _fdtdk_store(${variant} features architectures)
  set(${out} ${variant} PARENT_SCOPE)
endfunction()

# Splits arguments at the first VARIANT. An escaped semicolon would not survive the lists that
# follow, so a control character stands in for it.
function(_fdtdk_split_variants words out_common out_variants)
  string(ASCII 31 stand_in)
  string(REPLACE "\\;" "${stand_in}" words "${words}")
  list(FIND words VARIANT first)
  set(variants "")
  if(NOT first EQUAL -1)
    list(SUBLIST words ${first} -1 variants)
    list(SUBLIST words 0 ${first} words)
  endif()
  set(${out_common} "${words}" PARENT_SCOPE)
  set(${out_variants} "${variants}" PARENT_SCOPE)
endfunction()

function(
  _fdtdk_portable_variant
  sources
  definitions
  options
  selection
  out
)
  _fdtdk_load(${selection} selection)
  set(name portable)
  set(rank 0)
  _fdtdk_absolute_paths("${sources}" sources)
  list(REMOVE_DUPLICATES sources)
  set(features "")
  set(architectures "")
  set(sass "${selection_sass}")
  set(ptx "${selection_ptx}")
  _fdtdk_new_record(variant variant)
  _fdtdk_store(
    ${variant}
    name
    rank
    sources
    definitions
    options
    sass
    ptx
  )
  _fdtdk_store(${variant} features architectures)
  set(${out} ${variant} PARENT_SCOPE)
endfunction()

# <words> is empty, or starts with VARIANT.
function(_fdtdk_more_variants words portable selection out)
  set(variants "")
  set(names portable)
  while(NOT words STREQUAL "")
    list(POP_FRONT words)
    _fdtdk_split_variants("${words}" own words)
    list(LENGTH names rank)
    _fdtdk_new_variant("${own}" ${rank} ${portable} ${selection} variant)
    _fdtdk_load(${variant} variant)
    if(variant_name IN_LIST names)
      _fdtdk_fail(
        invalid-argument
        "fdtdk_add_kernels: there is already a variant named ${variant_name}."
      )
    endif()
    list(APPEND names ${variant_name})
    list(APPEND variants ${variant})
  endwhile()
  set(${out} "${variants}" PARENT_SCOPE)
endfunction()
