# Finds KISS FFT's C++ header, which needs no library. Defines KissFft::KissFft.
include(FindPackageHandleStandardArgs)
find_path(KissFft_INCLUDE_DIR kissfft.hh PATH_SUFFIXES kissfft)
mark_as_advanced(KissFft_INCLUDE_DIR)
find_package_handle_standard_args(KissFft REQUIRED_VARS KissFft_INCLUDE_DIR)
if(KissFft_FOUND AND NOT TARGET KissFft::KissFft)
  add_library(KissFft::KissFft INTERFACE IMPORTED)
  target_include_directories(KissFft::KissFft INTERFACE "${KissFft_INCLUDE_DIR}")
endif()
