fdtdk_add_python_tests(gpu)
set_property(
  TEST gpu.ImagingWarpOnGpuTest
  APPEND
  PROPERTY ENVIRONMENT "IMAGING=$<TARGET_FILE:imaging>"
)
