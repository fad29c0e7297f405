#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace fdtdk {

/// Turns a text file's bytes into UTF-8, chunk by chunk, in constant memory. Its byte order mark
/// tells UTF-16, and is dropped. Without one, the bytes pass as they are, valid or not. Broken
/// UTF-16 becomes U+FFFD.
class TextDecoder {
 public:
  /// Chunks may be cut anywhere. The result lives until the next call, and as long as `bytes`.
  std::string_view feed(std::string_view bytes);
  /// What was held back, once the input has ended.
  std::string_view finish();

 private:
  void read_mark();
  std::string_view decode_held();

  bool awaits_mark_ = true;
  std::shared_ptr<void> converter_;  ///< An iconv_t, for UTF-16.
  std::string held_;
  std::string text_;
};

/// The same for a whole file.
std::string decode_text(std::string_view bytes);

}  // namespace fdtdk
