# cmake -Dpackage=<folder> {-DFDTDK_GPUS=<gpus> | -DFDTDK_FLEET=<file>} -P plan.cmake
#
# Prints what fdtdk_select_toolkit plans before it looks at any toolkit, for test_planners.py.
cmake_minimum_required(VERSION 3.20)
include("${package}/toolchain.cmake")

_fdtdk_read_tables()
_fdtdk_new_record(arguments none)
_fdtdk_new_request(${none} "" request)
_fdtdk_derive_range(${request} range)
_fdtdk_check_range(${range})
_fdtdk_load(${request} request)
_fdtdk_load(${range} range)

_fdtdk_fleet_values("${request_fleet}" target targets)
_fdtdk_table_keys(architectures known)
_fdtdk_plan_images("${targets}" "${known}" sass ptx)
_fdtdk_format_architectures("${sass}" "${ptx}" cmake_cuda_architectures)
_fdtdk_plan_compression("${request_fleet}" compression)
_fdtdk_recommended_toolkit(${range} "${request_fleet}" range_recommended)

foreach(
  name
  IN
  ITEMS min min_reason max max_reason recommended
)
  message("${name}=${range_${name}}")
endforeach()
message("cmake_cuda_architectures=${cmake_cuda_architectures}")
message("compression=${compression}")
