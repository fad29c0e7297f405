#include "binary/host/signature_search.hpp"

#include <algorithm>
#include <cstring>

namespace fdtdk::binary {
namespace {

using namespace std::string_view_literals;

// In the order of enum Signature. The last is the name of a file that only the CUDA runtime makes.
constexpr std::string_view signatures[] = {"\x50\xED\x55\xBA\x01\0\x10\0"sv, ".version"sv,
                                           "\177ELF"sv, "/cudart.shm."sv};

constexpr std::size_t window_size = 128 << 10;  // stays in the L2 cache
constexpr std::size_t block_size = 256;
constexpr std::size_t overlap = block_size + 16;

using Lanes16 = signed char __attribute__((vector_size(16)));

/// How many bytes, in whole blocks, hold no signature's first and fourth byte.
template <class Lanes>
[[gnu::always_inline]] inline std::size_t skip_with(const char* bytes, std::size_t size) {
  std::size_t at = 0;
  for (; at < size; at += block_size) {
    Lanes any = {};
    for (std::size_t i = at; i < at + block_size; i += sizeof(Lanes)) {
      Lanes first;
      Lanes fourth;
      std::memcpy(&first, bytes + i, sizeof first);
      std::memcpy(&fourth, bytes + i + 3, sizeof fourth);
#ifndef __clang__  // which unrolls it unasked
#pragma GCC unroll 4
#endif
      for (const std::string_view signature : signatures) {
        any |= (first == static_cast<signed char>(signature[0])) &
               (fourth == static_cast<signed char>(signature[3]));
      }
    }
    std::uint64_t words[4] = {};
    std::memcpy(words, &any, sizeof any);
    if ((words[0] | words[1] | words[2] | words[3]) != 0) break;
  }
  return at;
}

#if defined(__x86_64__)
[[gnu::target("avx2")]] std::size_t skip_with_avx2(const char* bytes, std::size_t size) {
  using Lanes32 = signed char __attribute__((vector_size(32)));
  return skip_with<Lanes32>(bytes, size);
}
#endif

std::size_t skip_plain_blocks(const char* bytes, std::size_t size) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2")) return skip_with_avx2(bytes, size);
#endif
  return skip_with<Lanes16>(bytes, size);
}

std::optional<SignatureHit> search_block(const char* block) {
  const std::string_view text(block, overlap);
  std::optional<SignatureHit> first;
  for (std::size_t i = 0; i < std::size(signatures); ++i) {
    const std::size_t at = text.find(signatures[i]);
    if (at < (first ? first->at : block_size)) first = {static_cast<Signature>(i), at};
  }
  return first;
}

}  // namespace

void SignatureSearch::load_window(std::uint64_t from) {
  const std::size_t size = std::min<std::uint64_t>(window_size, bytes_.size() - from);
  window_.resize(size + overlap);
  const std::size_t filled = bytes_.read(from, window_.size(), window_.data());
  std::fill(window_.data() + filled, window_.data() + window_.size(), '\xFF');
  window_start_ = from;
  window_end_ = from + size;
}

std::optional<SignatureHit> SignatureSearch::next(std::uint64_t from) {
  while (from < bytes_.size()) {
    if (from >= window_end_) load_window(from);
    from += skip_plain_blocks(window_.data() + (from - window_start_), window_end_ - from);
    if (from >= window_end_) continue;
    if (const auto hit = search_block(window_.data() + (from - window_start_))) {
      return SignatureHit{hit->signature, from + hit->at};
    }
    from += block_size;
  }
  return std::nullopt;
}

}  // namespace fdtdk::binary
