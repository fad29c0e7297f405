# Wraps PTX in a fatbin container, without a toolkit. The layout is that of fatbinary 12.0, with no
# compression. CMake cannot write a NUL, so the result is hexadecimal text.

# Appends each value:bytes pair, little-endian, to the hexadecimal text in the variable <inout>.
function(_fdtdk_append_fields inout)
  set(hex "${${inout}}")
  foreach(field IN LISTS ARGN)
    string(REGEX MATCH "^(.+):(.+)$" field "${field}")
    set(value ${CMAKE_MATCH_1})
    foreach(byte RANGE 1 ${CMAKE_MATCH_2})
      math(EXPR digits "256 + ${value} % 256" OUTPUT_FORMAT HEXADECIMAL)
      string(SUBSTRING ${digits} 3 2 digits)
      string(APPEND hex ${digits})
      math(EXPR value "${value} / 256")
    endforeach()
  endforeach()
  set(${inout} "${hex}" PARENT_SCOPE)
endfunction()

# Text with at least one NUL after it, filled to whole 64-bit words.
function(_fdtdk_terminated_hex text out out_bytes)
  string(HEX "${text}" hex)
  string(LENGTH "${text}" length)
  math(EXPR zeros "8 - ${length} % 8")
  string(REPEAT 00 ${zeros} padding)
  math(EXPR bytes "${length} + ${zeros}")
  set(${out} "${hex}${padding}" PARENT_SCOPE)
  set(${out_bytes} ${bytes} PARENT_SCOPE)
endfunction()

function(
  _fdtdk_ptx_container
  ptx
  isa
  target
  ident
  out
)
  _fdtdk_terminated_hex("${ptx}" payload payload_size)
  _fdtdk_terminated_hex("${ident}" name name_size)
  string(LENGTH "${ident}" name_length)
  string(REGEX MATCH "^([0-9]+)\\.([0-9]+)$" isa "${isa}")
  set(version ${CMAKE_MATCH_2}:2 ${CMAKE_MATCH_1}:2)
  string(REGEX MATCH "^[0-9]+" sm ${target})
  set(flags 0x11) # 64 bits, made on Linux
  if(target MATCHES "a$")
    set(flags 0x100011)
  elseif(target MATCHES "f$")
    set(flags 0x200011)
  endif()
  math(EXPR header_size "72 + ${name_size}")
  math(EXPR content_size "${header_size} + ${payload_size}")

  set(hex "")
  # The container: its signature, version, header size and content size.
  _fdtdk_append_fields(hex 0xBA55ED50:4 1:2 16:2 ${content_size}:8)
  # The entry: PTX, its format's version, and sizes.
  _fdtdk_append_fields(hex 1:2 0x101:2 ${header_size}:4 ${payload_size}:8)
  # No compressed size, and where the options are.
  _fdtdk_append_fields(hex 0:4 64:4 ${version} ${sm}:4)
  # Where the name is. Then three empty fields, the last of which is the options.
  _fdtdk_append_fields(hex 72:4 ${name_length}:4 ${flags}:8 0:24)
  set(${out} "${hex}${name}${payload}" PARENT_SCOPE)
endfunction()
