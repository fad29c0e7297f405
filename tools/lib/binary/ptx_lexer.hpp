#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/text.hpp"
#include "binary/region.hpp"

namespace fdtdk::binary {

/// Splits PTX into words and single characters, and drops comments and strings.
class PtxLexer {
 public:
  explicit PtxLexer(const Region& text)
      : text_(text), read_(text.peek(0, 3) == byte_order_mark ? 3 : 0) {}

  /// Empty at the end. Valid until the next call.
  std::string_view next() {
    token_.clear();
    while (token_.empty() && peek() != '\0') {
      token_offset_ = offset();
      read_token(take());
    }
    return token_;
  }

  std::uint64_t offset() const { return text_.offset() + read_ - (filled_ - used_); }
  std::uint64_t token_offset() const { return token_offset_; }
  bool met_non_ascii() const { return bits_seen_ >= 0x80; }

 private:
  static constexpr std::size_t longest_token = 1 << 16;

  static bool is_word_character(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' ||
           c == '.' || c == '$' || c == '%';
  }

  void read_token(char first) {
    if (first == '/' && peek() == '/') {
      skip_line_until('\n');
    } else if (first == '/' && peek() == '*') {
      skip_block_comment();
    } else if (first == '"') {
      skip_line_until('"');
    } else if (is_word_character(first)) {
      token_ = first;
      while (is_word_character(peek()) && token_.size() < longest_token) token_ += take();
    } else if (first != ' ' && (first < '\t' || first > '\r')) {
      token_ = first;
    }
  }

  void skip_line_until(char last) {
    while (peek() != '\0') {
      const char c = take();
      if (c == last || c == '\n' || c == '\r') return;
    }
  }

  void skip_block_comment() {
    take();
    while (peek() != '\0') {
      if (take() == '*' && peek() == '/') {
        take();
        return;
      }
    }
  }

  char peek() {
    if (used_ == filled_) {
      filled_ = text_.read(read_, buffer_.size(), buffer_.data());
      read_ += filled_;
      used_ = 0;
    }
    return used_ < filled_ ? buffer_[used_] : '\0';
  }

  /// Only after a peek() that was not NUL.
  char take() {
    bits_seen_ |= static_cast<unsigned char>(buffer_[used_]);
    return buffer_[used_++];
  }

  const Region& text_;
  std::array<char, 8192> buffer_{};
  std::uint64_t read_;
  std::size_t filled_ = 0;
  std::size_t used_ = 0;
  unsigned bits_seen_ = 0;
  std::string token_;
  std::uint64_t token_offset_ = 0;
};

}  // namespace fdtdk::binary
