#[=======================================================================[.rst:
fdtdk_add_kernels
-----------------

Compiles CUDA sources for the fleet, and embeds the images for ``fdtdk::Module``::

  fdtdk_add_kernels(<name> SOURCES <file>...
                    [INCLUDE_DIRECTORIES <folder>...] [DEFINITIONS <name>[=<value>]...]
                    [OPTIONS <nvcc option>...] [INSTALL_DESTINATION <folder>]
                    [PTX_CACHE <folder>]
                    [VARIANT <variant> {FEATURES <feature>... | ARCHITECTURES <target>...}
                       [SOURCES <file>...] [DEFINITIONS ...] [OPTIONS ...]]...)

``<name>`` is an object library. What links it can include ``<name>_kernels.hpp``, which declares
``std::string_view <name>_kernels() noexcept``. It needs the CXX language and an earlier
``fdtdk_select_toolkit``, but not the CUDA language.

A variant compiles the sources again, with more definitions and options, for those GPUs of the
fleet that have the ``FEATURES`` or run the ``ARCHITECTURES``. The loader prefers later variants.

``INSTALL_DESTINATION`` installs a fatbin for each architecture, and the PTX.

``PTX_CACHE`` also embeds the PTX in that folder, which serves GPUs and drivers that the toolkit
cannot, and builds with no toolkit. The target ``<name>_ptx_cache`` refreshes the folder, and the
test ``<name>.ptx_cache`` fails while it is stale. With a cache, ``fdtdk_select_toolkit(OPTIONAL)``
is implied where no call came before.
#]=======================================================================]
function(fdtdk_add_kernels target)
  _fdtdk_split_variants("${ARGN}" words variant_words)
  set(lists SOURCES INCLUDE_DIRECTORIES DEFINITIONS OPTIONS)
  cmake_parse_arguments(arg "" "INSTALL_DESTINATION;PTX_CACHE" "${lists}" ${words})
  _fdtdk_check_arguments(fdtdk_add_kernels arg SOURCES INCLUDE_DIRECTORIES OPTIONS)
  _fdtdk_current_selection(selection)
  if(selection STREQUAL "" AND DEFINED arg_PTX_CACHE)
    fdtdk_select_toolkit(OPTIONAL)
  endif()
  _fdtdk_require_selection(fdtdk_add_kernels selection)
  if(NOT DEFINED arg_SOURCES)
    _fdtdk_fail(invalid-argument "fdtdk_add_kernels(${target}) needs SOURCES.")
  elseif("INSTALL_DESTINATION" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    _fdtdk_fail(invalid-argument "fdtdk_add_kernels: no value after INSTALL_DESTINATION")
  elseif("PTX_CACHE" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    _fdtdk_fail(invalid-argument "fdtdk_add_kernels: no value after PTX_CACHE")
  elseif(NOT CMAKE_CXX_COMPILER_LOADED)
    _fdtdk_fail(
      invalid-argument
      "fdtdk_add_kernels needs the CXX language: call enable_language(CXX) first."
    )
  endif()

  _fdtdk_split_fleet(${target} "${arg_PTX_CACHE}" ${selection} fleet)
  _fdtdk_portable_variant("${arg_SOURCES}" "${arg_DEFINITIONS}" "${arg_OPTIONS}" ${selection} portable)
  _fdtdk_more_variants("${variant_words}" ${portable} ${selection} variants)
  list(PREPEND variants ${portable})
  _fdtdk_load(${portable} portable)
  _fdtdk_new_kernels(${target} "${portable_sources}" "${arg_INCLUDE_DIRECTORIES}" ${selection} kernels)

  set(containers "")
  set(deliverables "")
  if(NOT fleet_compiled STREQUAL "")
    _fdtdk_add_variant_rules(${kernels} "${variants}" built)
    list(APPEND containers ${built_containers})
    list(APPEND deliverables ${built_deliverables})
  endif()
  set(cached_check "")
  set(cached_check_inputs "")
  if(DEFINED arg_PTX_CACHE)
    get_filename_component(cache "${arg_PTX_CACHE}" ABSOLUTE)
    _fdtdk_add_cache_rules(${kernels} "${cache}" "${variants}" "${fleet_cached}" cached)
    list(APPEND containers ${cached_containers})
    list(APPEND deliverables ${cached_deliverables})
  endif()
  _fdtdk_add_embedding(${kernels} "${containers}" "${cached_check}" "${cached_check_inputs}")

  if(DEFINED arg_INSTALL_DESTINATION)
    install(FILES ${deliverables} DESTINATION "${arg_INSTALL_DESTINATION}")
  endif()
endfunction()
