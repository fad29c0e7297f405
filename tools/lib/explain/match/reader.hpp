#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/text_decoder.hpp"
#include "explain/match/anchor_search.hpp"
#include "explain/match/facts.hpp"
#include "explain/match/message.hpp"
#include "explain/match/window.hpp"

namespace fdtdk::explain {

/// Messages, ready for matching.
struct Vocabulary {
  static const Vocabulary& builtin();
  explicit Vocabulary(std::vector<Message> all);

  struct Entry {
    std::size_t message;
    Pattern pattern;
  };

  std::vector<Message> messages;
  std::vector<Entry> entries;
  AnchorSearch search;  ///< Finds indices of `entries`.
};

/// Reads a log in one pass, in constant memory.
class Reader {
 public:
  explicit Reader(const Vocabulary& vocabulary = Vocabulary::builtin());

  /// Chunks may be cut anywhere.
  void feed(std::string_view bytes);
  Facts finish();

  std::uint64_t line_count() const { return window_.line_count(); }

 private:
  void scan_until(std::size_t end);
  void try_entry(std::size_t index, std::size_t anchor_end);

  const Vocabulary& vocabulary_;
  TextDecoder decoder_;
  Window window_;
  std::size_t scanned_ = 0;
  AnchorSearch::State state_ = 0;
  std::vector<bool> exhausted_;  ///< For each entry: another match would tell nothing new.
  Facts facts_;
};

}  // namespace fdtdk::explain
