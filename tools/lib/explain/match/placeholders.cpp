#include "explain/match/placeholders.hpp"

#include <algorithm>
#include <utility>

#include "explain/match/characters.hpp"
#include "explain/match/named.hpp"

namespace fdtdk::explain {
namespace {

constexpr std::size_t longest_value = 200;
constexpr std::size_t most_archs = 32;

/// Takes values from the front of a text. After a failure, its position means nothing.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : text_(text) {}

  std::size_t position() const { return at_; }
  char peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\n';
  }

  bool skip(std::string_view word) {
    for (std::size_t i = 0; i < word.size(); ++i) {
      if (lower(peek(i)) != word[i]) return false;
    }
    at_ += word.size();
    return true;
  }

  template <class Predicate>
  std::string_view take_while(Predicate accepts) {
    const std::size_t begin = at_;
    while (at_ < text_.size() && accepts(text_[at_])) ++at_;
    return text_.substr(begin, at_ - begin);
  }

  std::optional<int> number() { return parse_count(take_while(is_digit)); }

  /// The number after `separator`, if both are there.
  std::optional<int> number_after(std::string_view separator) {
    return is_digit(peek(separator.size())) && skip(separator) ? number() : std::nullopt;
  }

 private:
  std::string_view text_;
  std::size_t at_ = 0;
};

std::optional<Arch> read_arch(Cursor& in) {
  const bool prefixed = in.skip("sm_") || in.skip("compute_") || in.skip("lto_") || in.skip("sm");
  auto sm = in.number();
  if (!sm || *sm > 9999) return std::nullopt;
  if (*sm < 20 && in.peek() == '\n' && is_digit(in.peek(1))) return std::nullopt;  // wrapped
  auto minor = prefixed ? std::nullopt : in.number_after(".");
  if (!minor && !prefixed && *sm < 20) minor = in.number_after(", ");
  if (minor) {
    if (*minor > 9) return std::nullopt;
    sm = *sm * 10 + *minor;
  } else if (*sm >= 200 && *sm % 10 == 0) {
    sm = *sm / 10;  // as __CUDA_ARCH__
  }
  Arch arch{*sm};
  if (!is_letter(in.peek(1))) {
    if (in.skip("a")) arch.suffix = Suffix::specific;
    if (in.skip("f")) arch.suffix = Suffix::family;
  }
  const bool plausible = arch.sm >= 10 && arch.sm <= 999 && !is_alphanumeric(in.peek());
  return plausible ? std::optional(arch) : std::nullopt;
}

bool read_archs(Cursor& in, std::size_t most, std::vector<Arch>& archs) {
  Cursor next = in;
  while (archs.size() < most) {
    const auto arch = read_arch(next);
    if (!arch) break;
    archs.push_back(*arch);
    in = next;
    next.take_while([](char c) { return c == ' ' || c == ',' || c == ';' || c == '\''; });
  }
  return !archs.empty();
}

std::optional<Version> read_version(Cursor& in) {
  in.skip("v");
  const auto major = in.number();
  if (!major) return std::nullopt;
  auto minor = in.number_after(".");
  if (!minor) minor = in.number_after("_");
  if (!minor && *major >= 1000 && *major < 100000)
    return Version{*major / 1000, *major % 1000 / 10};
  if (*major >= 100) return std::nullopt;
  while (in.number_after(".")) continue;
  return Version{*major, minor.value_or(0)};
}

std::optional<Version> read_packed_version(Cursor& in) {
  const auto number = in.number();
  if (!number || *number < 10 || *number > 999) return std::nullopt;
  return *number < 20 ? Version{*number, 0} : Version{*number / 10, *number % 10};
}

template <class Predicate>
bool read_name(Cursor& in, Predicate accepts, std::string& name) {
  name = in.take_while(accepts);
  while (!name.empty() && (name.back() == '.' || name.back() == ':')) name.pop_back();
  return !name.empty();
}

bool is_in_word(char c) {
  return is_in_name(c) || c == '.' || c == '-' || c == '+';
}

// nvidia-smi's next column can follow a name after one blank.
bool read_product(Cursor& in, std::string& name) {
  constexpr int most_words = 6;
  Cursor next = in;
  for (int words = 0; words < most_words; ++words) {
    const auto word = next.take_while([](char c) { return is_alphanumeric(c) || c == '-'; });
    const bool lower_case = !word.empty() && word[0] >= 'a' && words > 0;
    if (word.empty() || lower_case || word == "On" || word == "Off" || word == "WDDM") break;
    name += (words > 0 ? " " : "") + std::string(word);
    in = next;
    if (!next.skip(" ")) break;
  }
  return !name.empty();
}

template <class Value>
bool store(std::optional<Value>& place, std::optional<Value> value) {
  place = value;
  return place.has_value();
}

bool read(Placeholder placeholder, Cursor& in, Values& values) {
  switch (placeholder) {
    case Placeholder::arch:
      return read_archs(in, values.archs.size() + 1, values.archs);
    case Placeholder::archs:
      return read_archs(in, most_archs, values.archs);
    case Placeholder::gpu:
      return store(values.gpu, read_arch(in));
    case Placeholder::have:
      return store(values.have, read_version(in));
    case Placeholder::need:
      return store(values.need, read_version(in));
    case Placeholder::have_packed:
      return store(values.have, read_packed_version(in));
    case Placeholder::need_packed:
      return store(values.need, read_packed_version(in));
    case Placeholder::code:
      values.code = in.number().value_or(0);
      return values.code != 0 && !is_in_name(in.peek()) && !in.number_after(".");
    case Placeholder::driver:
      return read_name(
                 in, [](char c) { return is_digit(c) || c == '.'; }, values.name) &&
             values.name.find('.') == 3 && DriverVersion::parse(values.name);
    case Placeholder::word:
    case Placeholder::whole:
      return read_name(in, is_in_word, values.name);
    case Placeholder::path:
      return read_name(
          in, [](char c) { return is_in_word(c) || c == '/' || c == '\\' || c == ':'; },
          values.name);
    case Placeholder::product:
      return read_product(in, values.name);
  }
  return false;
}

}  // namespace

Placeholder placeholder_named(std::string_view name) {
  constexpr std::pair<std::string_view, Placeholder> names[] = {
      {"arch", Placeholder::arch},         {"archs", Placeholder::archs},
      {"gpu", Placeholder::gpu},           {"have", Placeholder::have},
      {"need", Placeholder::need},         {"have#", Placeholder::have_packed},
      {"need#", Placeholder::need_packed}, {"code", Placeholder::code},
      {"driver", Placeholder::driver},     {"word", Placeholder::word},
      {"whole", Placeholder::whole},       {"path", Placeholder::path},
      {"product", Placeholder::product}};
  return value_named(names, name, "placeholder");
}

std::optional<std::size_t> read_placeholder(Placeholder placeholder, std::string_view text,
                                            std::size_t at, bool wrapped, Values& values) {
  if (placeholder == Placeholder::whole) {
    const std::size_t earliest = at - std::min(at, longest_value / 2);
    while (at > earliest && is_in_word(text[at - 1])) --at;
  }
  const std::string_view rest = text.substr(at, longest_value);
  if (!wrapped) {
    Cursor in(rest);
    return read(placeholder, in, values) ? std::optional(at + in.position()) : std::nullopt;
  }
  const std::size_t line_end = rest.find_first_of("\n ");
  if (line_end == std::string_view::npos || rest[line_end] != '\n') return std::nullopt;
  const std::string joined = std::string(rest).erase(line_end, 1);
  Cursor in(joined);
  if (!read(placeholder, in, values) || in.position() <= line_end) return std::nullopt;
  return at + in.position() + 1;
}

}  // namespace fdtdk::explain
