_fdtdk_add_internal_library(
  binary
  bare_module.cpp compress.cpp cubin.cpp decompress.cpp elf.cpp elf_growth.cpp elf_rewrite.cpp
  elf_wrappers.cpp embedded.cpp fatbin.cpp fatbin_writer.cpp host_file.cpp payload.cpp pe.cpp
  ptx.cpp ptx_edit.cpp read.cpp region.cpp rewrite.cpp signature_search.cpp source.cpp
)
target_link_libraries(fdtdk_binary PUBLIC fdtdk_base PRIVATE fmt::fmt Lz4::Lz4 Zstd::Zstd)
