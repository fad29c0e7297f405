#include "base/text_decoder.hpp"

#include <iconv.h>

#include <cerrno>
#include <cstdint>

#include "base/causes.hpp"
#include "base/text.hpp"

namespace fdtdk {
namespace {

constexpr std::string_view replacement_character = "\xEF\xBF\xBD";

}  // namespace

void TextDecoder::read_mark() {
  awaits_mark_ = false;
  if (starts_with(held_, byte_order_mark)) {
    held_.erase(0, byte_order_mark.size());
  } else if (starts_with(held_, "\xFF\xFE") || starts_with(held_, "\xFE\xFF")) {
    iconv_t converter = ::iconv_open("UTF-8", "UTF-16");
    if (reinterpret_cast<std::intptr_t>(converter) == -1) {
      fail(cause::unsupported_format, "the text is UTF-16, which this system's iconv cannot read");
    }
    converter_.reset(converter, ::iconv_close);
  }
}

// Leaves half a code unit, or half a surrogate pair, in held_.
std::string_view TextDecoder::decode_held() {
  if (!converter_) return text_ = std::exchange(held_, {});
  text_.resize(held_.size() / 2 * 3);
  char* in = held_.data();
  char* out = text_.data();
  std::size_t in_left = held_.size();
  std::size_t out_left = text_.size();
  while (::iconv(converter_.get(), &in, &in_left, &out, &out_left) == SIZE_MAX && errno == EILSEQ) {
    out += replacement_character.copy(out, out_left);
    out_left -= replacement_character.size();
    in += 2;
    in_left -= 2;
  }
  text_.resize(text_.size() - out_left);
  held_.erase(0, held_.size() - in_left);
  return text_;
}

std::string_view TextDecoder::feed(std::string_view bytes) {
  if (!awaits_mark_ && !converter_) return bytes;
  held_ += bytes;
  if (awaits_mark_ && held_.size() < byte_order_mark.size()) return {};
  if (awaits_mark_) read_mark();
  return decode_held();
}

std::string_view TextDecoder::finish() {
  if (awaits_mark_) read_mark();
  decode_held();
  if (!std::exchange(held_, {}).empty()) text_ += replacement_character;
  return text_;
}

std::string decode_text(std::string_view bytes) {
  TextDecoder decoder;
  std::string text(decoder.feed(bytes));
  text += decoder.finish();
  return text;
}

}  // namespace fdtdk
