_fdtdk_add_internal_library(
  fix
  apply/apply_recipe.cpp apply/driver_functions.cpp apply/ptxas.cpp findings.cpp input_fix.cpp
  output/deflate.cpp output/library_paths.cpp output/relocation.cpp output_names.cpp
  output/destination.cpp output/folder_copy.cpp output/output_file.cpp output/record.cpp
  output/zip_file.cpp plan/assembler.cpp plan/file_fix.cpp plan/module_fixer.cpp plan/planner.cpp
  plan/recipe.cpp plan/refusals.cpp reach.cpp suggestion.cpp transaction.cpp
)
target_link_libraries(
  fdtdk_fix
  PUBLIC fdtdk_binary_write fdtdk_check
  PRIVATE fdtdk_advice fdtdk_machine fmt::fmt OpenSSL::Crypto ZLIB::ZLIB
)
