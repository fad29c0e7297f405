#include "explain/match/pattern.hpp"

#include <algorithm>
#include <stdexcept>

#include "explain/match/characters.hpp"

namespace fdtdk::explain {
namespace {

constexpr std::size_t longest_anchor = 16;
constexpr std::size_t longest_filler = 160;
constexpr std::size_t longest_gap = 320;
constexpr std::size_t longest_leading_name = 160;
constexpr std::size_t longest_leading_number = 16;
constexpr int most_steps = 4000;

std::vector<std::string> choices(std::string_view source) {
  const std::size_t open = source.find('(');
  if (open == std::string_view::npos) return {std::string(source)};
  const std::size_t close = source.find(')', open);
  const std::vector<std::string> tails = choices(source.substr(close + 1));
  std::vector<std::string> all;
  for (const std::string_view choice : split(source.substr(open + 1, close - open - 1), '|')) {
    for (const std::string& tail : tails) {
      all.push_back(std::string(source.substr(0, open)).append(choice).append(tail));
    }
  }
  return all;
}

std::string normalised(std::string_view literal) {
  std::string text;
  text.reserve(literal.size());
  for (const char c : literal) {
    if (c == '<' || c == '>' || c == '=') {  // "cuda>=12" and "cuda >= 12" say the same
      if (!text.empty() && text.back() != ' ') text += ' ';
      text += {c, ' '};
    } else if (is_significant(c)) {
      text += lower(c);
    } else if (!text.empty() && text.back() != ' ') {
      text += ' ';
    }
  }
  return std::string(trim(text));
}

}  // namespace

/// A search, with backtracking, for a match whose anchor is at a known place.
class Pattern::Attempt {
 public:
  Attempt(const Pattern& pattern, std::string_view text, std::size_t anchor, const Filter& filter)
      : pattern_(pattern), text_(text), anchor_(anchor), filter_(filter) {}

  std::optional<Match> run() {
    if (!after_literal(pattern_.elements_[pattern_.anchor_element_].text, anchor_)) return {};
    for (std::size_t back = 0; back <= std::min(anchor_, pattern_.reach_back_); ++back) {
      found_.begin = anchor_ - back;
      if (may_begin(found_.begin) && from(0, found_.begin, {})) return std::move(found_);
    }
    return std::nullopt;
  }

 private:
  char at(std::size_t position) const { return position < text_.size() ? text_[position] : '\n'; }

  bool may_begin(std::size_t position) const {
    const Element& first = pattern_.elements_.front();
    if (first.kind == Kind::literal) return lower(at(position)) == first.text.front();
    if (first.kind != Kind::placeholder) return is_significant(at(position));
    const char before = at(position - 1);
    if (is_in_name(before) || before == '.' || before == '-') return false;
    if (first.placeholder != Placeholder::path) return is_significant(at(position));
    return at(position) != ' ' && before != '/' && before != '\\';
  }

  std::size_t after_filler(std::size_t position, char kept = '.') const {
    const std::size_t limit = std::min(text_.size(), position + longest_filler);
    while (position < limit && !is_significant(text_[position]) && text_[position] != kept) {
      ++position;
    }
    return position;
  }

  std::optional<std::size_t> after_literal(std::string_view literal, std::size_t position) const {
    for (const char wanted : literal) {
      if (wanted == ' ') {
        position = after_filler(position);
        continue;
      }
      if (!is_significant(at(position))) {
        const std::size_t next = after_filler(position);
        if (!contains(text_.substr(position, next - position), "\n")) return std::nullopt;
        position = next;
      }
      if (lower(at(position++)) != wanted) return std::nullopt;
    }
    return position;
  }

  bool from(std::size_t index, std::size_t position, const Values& values) {
    if (++steps_ > most_steps) return false;
    if (index == pattern_.elements_.size()) {
      found_.end = position;
      found_.values = values;
      return !filter_ || filter_(found_.values);
    }
    const Element& element = pattern_.elements_[index];
    switch (element.kind) {
      case Kind::literal:
        return literal(index, after_filler(position), values);
      case Kind::placeholder:
        return placeholder(index, position, values);
      case Kind::word_edge:
        return !(is_in_name(at(position - 1)) && is_in_name(at(position))) &&
               from(index + 1, position, values);
      case Kind::line_edge:
        return (at(position - 1) == '\n' || at(position) == '\n') &&
               from(index + 1, position, values);
      default:
        return gap(index, position, values);
    }
  }

  bool literal(std::size_t index, std::size_t position, const Values& values) {
    if (index == pattern_.anchor_element_ && position != anchor_) return false;
    const auto end = after_literal(pattern_.elements_[index].text, position);
    return end && from(index + 1, *end, values);
  }

  bool placeholder(std::size_t index, std::size_t position, const Values& values) {
    const Placeholder kind = pattern_.elements_[index].placeholder;
    position = after_filler(position, kind == Placeholder::path ? '/' : '.');
    for (const bool wrapped : {false, true}) {
      Values more = values;
      const auto end = read_placeholder(kind, text_, position, wrapped, more);
      if (end && from(index + 1, *end, more)) return true;
    }
    return false;
  }

  bool gap(std::size_t index, std::size_t position, const Values& values) {
    const bool one_line = pattern_.elements_[index].kind == Kind::line_gap;
    const std::size_t limit = std::min(text_.size(), position + longest_gap);
    for (; position < limit; ++position) {
      const bool inside_word = is_alphanumeric(at(position - 1)) && is_alphanumeric(at(position));
      if (!inside_word && from(index + 1, position, values)) return true;
      if (one_line && text_[position] == '\n') break;
    }
    return false;
  }

  const Pattern& pattern_;
  std::string_view text_;
  std::size_t anchor_;
  const Filter& filter_;
  Match found_;
  int steps_ = 0;
};

std::vector<Pattern> Pattern::expand(std::string_view source) {
  std::vector<Pattern> patterns;
  for (const std::string& choice : choices(source)) patterns.push_back(Pattern(choice));
  return patterns;
}

Pattern::Pattern(std::string_view source) {
  constexpr std::string_view marks = "{*~^$";
  constexpr Kind kinds[] = {Kind::placeholder, Kind::line_gap, Kind::long_gap, Kind::word_edge,
                            Kind::line_edge};
  while (!source.empty()) {
    std::size_t size = std::min(source.find_first_of(marks), source.size());
    if (size > 0) {
      std::string text = normalised(source.substr(0, size));
      if (!text.empty()) elements_.push_back({Kind::literal, std::move(text)});
    } else if (source[0] == '{') {
      size = source.find('}') + 1;
      elements_.push_back({Kind::placeholder, "", placeholder_named(source.substr(1, size - 2))});
    } else {
      elements_.push_back({kinds[marks.find(source[size++])], ""});
    }
    source.remove_prefix(size);
  }
  choose_anchor();
}

// The longest literal is likely the rarest.
void Pattern::choose_anchor() {
  const auto longest = std::max_element(
      elements_.begin(), elements_.end(),
      [](const Element& a, const Element& b) { return a.text.size() < b.text.size(); });
  if (longest == elements_.end() || longest->text.empty()) {
    throw std::logic_error("a pattern needs a literal");
  }
  anchor_element_ = longest - elements_.begin();
  for (const char c : longest->text) {
    if (c != ' ' && anchor_.size() < longest_anchor) anchor_ += c;
  }
  for (auto element = elements_.begin(); element != longest; ++element) {
    if (element->kind == Kind::literal) reach_back_ += element->text.size() + longest_filler / 4;
    if (element->kind == Kind::placeholder) {
      const bool is_name =
          element->placeholder == Placeholder::word || element->placeholder == Placeholder::path;
      reach_back_ += is_name ? longest_leading_name : longest_leading_number;
    }
    if (element->kind == Kind::line_gap || element->kind == Kind::long_gap) {
      reach_back_ += longest_gap;
    }
  }
}

bool Pattern::has_placeholders() const {
  return std::any_of(elements_.begin(), elements_.end(),
                     [](const Element& element) { return element.kind == Kind::placeholder; });
}

std::optional<Match> Pattern::match(std::string_view text, std::size_t anchor_end,
                                    const Filter& filter) const {
  std::size_t begin = anchor_end;
  for (std::size_t left = anchor_.size(); left > 0;) {
    if (begin == 0 || anchor_end - begin > pattern_reach / 2) return std::nullopt;
    if (is_significant(text[--begin])) --left;
  }
  return Attempt(*this, text, begin, filter).run();
}

}  // namespace fdtdk::explain
