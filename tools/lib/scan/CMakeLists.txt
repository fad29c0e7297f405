_fdtdk_add_internal_library(
  scan
  ar.cpp image_manifest.cpp layer_stack.cpp limits.cpp listing.cpp packaging.cpp spool.cpp walk.cpp
  zip_file.cpp
)
target_link_libraries(fdtdk_scan PUBLIC fdtdk_binary PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
if(LibArchive_FOUND AND ZLIB_FOUND)
  target_sources(fdtdk_scan PRIVATE deflate_zlib.cpp gzip_stream.cpp unpacker_libarchive.cpp)
  target_link_libraries(fdtdk_scan PRIVATE LibArchive::LibArchive ZLIB::ZLIB)
else()
  target_sources(fdtdk_scan PRIVATE unpacker_absent.cpp)
endif()
