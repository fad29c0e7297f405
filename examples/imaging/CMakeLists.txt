cmake_minimum_required(VERSION 3.20...4.1)
project(imaging LANGUAGES CXX)

if(NOT TARGET FdtdKernels::image)
  find_package(FdtdKernels REQUIRED COMPONENTS image)
endif()
find_package(PNG 1.6 REQUIRED)

add_executable(
  imaging
  imaging.cpp
  demo.cpp
  files.cpp
  jobs.cpp
  nifti_file.cpp
  picture.cpp
  png_file.cpp
  sheet.cpp
  voxels.cpp
  warping.cpp
)
target_link_libraries(imaging PRIVATE FdtdKernels::image PNG::PNG)

# nifti_clib is optional. Its own package file is broken on Debian.
find_path(NIFTI_INCLUDE_DIR nifti2_io.h PATH_SUFFIXES nifti)
find_library(NIFTI_LIBRARY nifti2)
find_library(NIFTI_ZNZ_LIBRARY znz)
if(NIFTI_INCLUDE_DIR AND NIFTI_LIBRARY AND NIFTI_ZNZ_LIBRARY)
  target_compile_definitions(imaging PRIVATE IMAGING_HAS_NIFTI)
  target_include_directories(imaging SYSTEM PRIVATE "${NIFTI_INCLUDE_DIR}")
  target_link_libraries(imaging PRIVATE "${NIFTI_LIBRARY}" "${NIFTI_ZNZ_LIBRARY}" ZLIB::ZLIB)
else()
  message(STATUS "imaging: without nifti_clib (libnifti2-dev), it reads PNG files only")
endif()

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  enable_testing()
  add_test(NAME imaging COMMAND imaging)
endif()
