#include "compat/gpu_name.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/causes.hpp"
#include "base/text.hpp"

namespace fdtdk::compat {
namespace {

using Words = std::vector<std::string>;  // sorted

// Slurm and people run words together: rtx2080ti.
void add_word(std::string_view word, Words& words) {
  for (const std::string_view prefix : {"rtx", "gtx"}) {
    if (word.size() > prefix.size() && starts_with(word, prefix)) {
      words.emplace_back(prefix);
      word.remove_prefix(prefix.size());
    }
  }
  for (const std::string_view suffix : {"super", "ti", "ada"}) {
    if (word.size() > suffix.size() && ends_with(word, suffix) &&
        is_digit(word[word.size() - suffix.size() - 1])) {
      words.emplace_back(suffix);
      word.remove_suffix(suffix.size());
    }
  }
  if (!word.empty()) words.emplace_back(word);
}

Words words_of(std::string_view name) {
  std::string text = to_lower(name);
  std::replace_if(
      text.begin(), text.end(), [](char c) { return !is_digit(c) && (c < 'a' || c > 'z'); }, ' ');
  Words words;
  for (const std::string_view word : split(text, ' ')) add_word(word, words);
  std::sort(words.begin(), words.end());
  return words;
}

bool includes(const Words& all, const Words& some) {
  return std::includes(all.begin(), all.end(), some.begin(), some.end());
}

std::vector<Words> words_of_products(const Tables& tables) {
  std::vector<Words> all;
  all.reserve(tables.products.size());
  for (const Product& product : tables.products) all.push_back(words_of(product.name));
  return all;
}

std::set<int> best_matches(const Tables& tables, const std::vector<Words>& products,
                           const Words& words) {
  std::set<int> matches;
  std::size_t longest = 0;
  for (std::size_t i = 0; i < products.size(); ++i) {
    const Words& needed = products[i];
    if (needed.size() < longest || !includes(words, needed)) continue;
    if (needed.size() > longest) matches.clear();
    longest = needed.size();
    matches.insert(tables.products[i].sm);
  }
  return matches;
}

bool is_list(std::string_view text) {
  return text.find_first_of(",;") != std::string_view::npos;
}

[[noreturn]] void refuse(const Tables& tables, std::string_view text) {
  const Words words = words_of(text);
  if (is_list(text) || best_matches(tables, words_of_products(tables), words).size() > 1) {
    fail(cause::invalid_argument, fmt::format("'{}' names more than one GPU", text),
         {"give each GPU on its own: --gpu V100 --gpu A100"});
  }
  std::string problem = "is not a GPU that the tables know";
  for (const AmbiguousName& name : tables.ambiguous_names) {
    if (includes(words, words_of(name.name))) problem = "could be " + join(name.could_be, " or ");
  }
  fail(cause::invalid_argument, fmt::format("'{}' {}", text, problem),
       {"give its compute capability, such as 8.6, as printed by: nvidia-smi "
        "--query-gpu=name,compute_cap --format=csv"});
}

}  // namespace

std::optional<Arch> parse_capability(std::string_view text) {
  // A larger bare number is a model or a driver, given by mistake.
  constexpr int largest_bare_number = 199;
  if (parse_count(text) > largest_bare_number) return std::nullopt;
  std::string name = to_lower(text);
  const auto point = name.find('.');
  if (point == std::string::npos) return Arch::parse(name);
  const auto minor = name.find_last_of("0123456789");
  const bool one_digit = point > 0 && is_digit(name[point - 1]) && minor > point &&
                         name.find_first_not_of('0', point + 1) >= minor;
  return one_digit ? Arch::parse(name.erase(point, minor - point)) : std::nullopt;
}

int parse_gpu(const Tables& tables, std::string_view text) {
  return GpuNames(tables).parse(std::string(text));
}

int GpuNames::find(const std::string& text) {
  const auto [place, is_new] = found_.try_emplace(text, 0);
  int& sm = place->second;
  if (!is_new || is_list(text)) return sm;
  if (const auto arch = parse_capability(trim(text))) return sm = arch->sm;
  if (product_words_.empty()) product_words_ = words_of_products(tables_);
  const std::set<int> matches = best_matches(tables_, product_words_, words_of(text));
  if (matches.size() == 1) sm = *matches.begin();
  return sm;
}

int GpuNames::parse(const std::string& text) {
  const int sm = find(text);
  if (sm == 0) refuse(tables_, trim(text));
  return sm;
}

}  // namespace fdtdk::compat
