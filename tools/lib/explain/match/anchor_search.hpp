#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace fdtdk::explain {

/// Finds any number of anchors in one pass (Aho and Corasick), blind to case and filler.
class AnchorSearch {
 public:
  using State = std::uint32_t;

  explicit AnchorSearch(const std::vector<std::string>& anchors);

  /// Moves `state` over `text` from `at`. Returns the end of the next anchor, or npos.
  std::size_t advance(State& state, std::string_view text, std::size_t at) const;

  /// The indices of the anchors that end at this state.
  const std::vector<std::size_t>& found(State state) const { return found_[state / width]; }

 private:
  /// A state is the offset of its row in `next_`. Column 0 is for filler, and leads nowhere new.
  static constexpr State width = 48;
  static constexpr State anchor_ends = 1U << 31;

  void add(const std::string& anchor, std::size_t index);
  void link();

  std::array<std::uint8_t, 256> column_{};
  std::vector<State> next_;
  std::vector<std::vector<std::size_t>> found_;
};

}  // namespace fdtdk::explain
