#define ZLIB_CONST
#include <zlib.h>

#include <memory>
#include <new>

#include "fix/output/deflate.hpp"
#include "scan/spool.hpp"

namespace fdtdk::fix {
namespace {

using StreamGuard = std::unique_ptr<z_stream, int (*)(z_streamp)>;

/// Feeds all of `input` through `step`, and returns the last result.
int pump(z_stream& stream, std::string_view input, int (*step)(z_streamp, int), int flush,
         const Sink& sink) {
  std::string output(1 << 18, '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = static_cast<uInt>(input.size());
  int result = Z_OK;
  do {
    stream.next_out = reinterpret_cast<Bytef*>(output.data());
    stream.avail_out = static_cast<uInt>(output.size());
    result = step(&stream, flush);
    sink({output.data(), output.size() - stream.avail_out});
  } while (result == Z_OK && stream.avail_out == 0);
  return result;
}

}  // namespace

void inflate_raw(const binary::Region& stored, const Sink& sink) {
  z_stream stream = {};
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  const StreamGuard guard(&stream, inflateEnd);
  int result = Z_OK;
  stored.for_each_chunk([&](std::string_view chunk) {
    if (result == Z_OK || result == Z_BUF_ERROR)
      result = pump(stream, chunk, inflate, Z_NO_FLUSH, sink);
  });
  if (result != Z_STREAM_END) binary::damaged("zip member", stored.offset(), "it does not inflate");
}

Deflated deflate_raw(const binary::Region& bytes) {
  constexpr int memory_level = 8;
  z_stream stream = {};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, memory_level,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const StreamGuard guard(&stream, deflateEnd);
  scan::Spool spool;
  const Sink keep = [&](std::string_view chunk) { spool.append(chunk); };
  uLong crc = 0;
  bytes.for_each_chunk([&](std::string_view chunk) {
    crc = crc32(crc, reinterpret_cast<const Bytef*>(chunk.data()), static_cast<uInt>(chunk.size()));
    pump(stream, chunk, deflate, Z_NO_FLUSH, keep);
  });
  pump(stream, {}, deflate, Z_FINISH, keep);
  return {std::move(spool).finish(), static_cast<std::uint32_t>(crc)};
}

}  // namespace fdtdk::fix
