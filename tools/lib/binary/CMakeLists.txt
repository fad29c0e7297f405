_fdtdk_add_internal_library(
  binary
  bare_module.cpp cubin.cpp decompress.cpp elf.cpp embedded.cpp fatbin.cpp host_file.cpp nvidia_files.cpp payload.cpp
  pe.cpp ptx.cpp read.cpp region.cpp signature_search.cpp source.cpp
)
target_link_libraries(fdtdk_binary PUBLIC fdtdk_base PRIVATE fmt::fmt Lz4::Lz4 Zstd::Zstd)

# Apart from the readers, which the runtime library links.
_fdtdk_add_internal_library(
  binary_write
  write/compress.cpp write/elf_growth.cpp write/elf_rewrite.cpp write/elf_wrappers.cpp
  write/fatbin_writer.cpp write/ptx_edit.cpp write/rewrite.cpp
)
target_link_libraries(fdtdk_binary_write PUBLIC fdtdk_binary PRIVATE fmt::fmt Lz4::Lz4 Zstd::Zstd)
