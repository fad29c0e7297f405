_fdtdk_add_internal_library(
  scan
  ar.cpp gzip_stream.cpp image_manifest.cpp layer_stack.cpp limits.cpp listing.cpp packaging.cpp
  spool.cpp unpacker.cpp walk.cpp
)
target_link_libraries(
  fdtdk_scan
  PUBLIC fdtdk_binary
  PRIVATE
    fdtdk_system
    fmt::fmt
    $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
    LibArchive::LibArchive
    ZLIB::ZLIB
)
