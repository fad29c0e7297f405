#include "binary/write/compress.hpp"

#include <lz4hc.h>
#include <zstd.h>

#include <new>

#include "base/causes.hpp"
#include "base/text.hpp"
#include "binary/limits.hpp"

namespace fdtdk::binary {
namespace {

std::string compress_lz4(std::string_view bytes, bool tightest) {
  std::string block(LZ4_compressBound(static_cast<int>(bytes.size())), '\0');
  const int size = LZ4_compress_HC(bytes.data(), block.data(), static_cast<int>(bytes.size()),
                                   static_cast<int>(block.size()),
                                   tightest ? LZ4HC_CLEVEL_MAX : LZ4HC_CLEVEL_MIN);
  if (size <= 0) throw std::bad_alloc();  // the buffer is large enough
  block.resize(size);
  return block;
}

std::string compress_zstd(std::string_view bytes, bool tightest) {
  constexpr int usual_level = 6;
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size = ZSTD_compress(frame.data(), frame.size(), bytes.data(), bytes.size(),
                                         tightest ? ZSTD_maxCLevel() : usual_level);
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  frame.resize(size);
  return frame;
}

}  // namespace

std::string compress(std::string_view bytes, Packing packing) {
  if (bytes.size() > limits::structure_size) {
    fail(cause::limit_exceeded,
         "an image exceeds the limit of " + format_size(limits::structure_size));
  }
  if (packing.codec == Compression::lz4) return compress_lz4(bytes, packing.tightest);
  if (packing.codec == Compression::zstd) return compress_zstd(bytes, packing.tightest);
  return std::string(bytes);
}

}  // namespace fdtdk::binary
