#include "fleet/hostlist.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/causes.hpp"
#include "base/text.hpp"

namespace fdtdk::fleet {
namespace {

constexpr std::size_t most_hosts = 100'000;
constexpr std::size_t longest_name = 255;
constexpr std::size_t brief_width = 60;

[[noreturn]] void refuse_list(std::string_view list, std::string_view problem) {
  fail(cause::invalid_argument, fmt::format("'{}' {}", list, problem),
       {"write hosts as Slurm does: gpu[01-04,07],big1"});
}

std::string padded(int number, std::size_t width) {
  return fmt::format("{:0{}}", number, width);
}

// Of "01-04,07".
Hosts numbers_in(std::string_view ranges, std::string_view list) {
  Hosts numbers;
  for (const std::string_view range : split(ranges, ',')) {
    const auto ends = split(trim(range), '-');
    const auto first = parse_count(ends.front());
    const auto last = parse_count(ends.back());
    if (ends.size() > 2 || !first || !last || *last < *first) refuse_list(list, "has a bad range");
    if (numbers.size() + (*last - *first) >= most_hosts) refuse_list(list, "names too many hosts");
    for (int n = *first; n <= *last; ++n) numbers.push_back(padded(n, ends.front().size()));
  }
  return numbers;
}

// Takes the first name or pattern off `rest`.
Hosts expand_next(std::string_view& rest, std::string_view list) {
  Hosts names = {""};
  while (!rest.empty() && rest[0] != ',') {
    std::size_t end = std::min(rest.find_first_of("[],"), rest.size());
    Hosts parts = {std::string(trim(rest.substr(0, end)))};
    if (end == 0) {
      end = rest.find(']') + 1;
      if (end == 0 || rest[0] == ']') refuse_list(list, "has a bracket too many");
      parts = numbers_in(rest.substr(1, end - 2), list);
    }
    rest.remove_prefix(end);
    if (names.size() * parts.size() > most_hosts) refuse_list(list, "names too many hosts");
    Hosts longer;
    for (const std::string& name : names) {
      for (const std::string& part : parts) {
        if (name.size() + part.size() > longest_name) refuse_list(list, "is too long for a host");
        longer.push_back(name + part);
      }
    }
    names = std::move(longer);
  }
  if (!rest.empty()) rest.remove_prefix(1);
  return names[0].empty() ? Hosts{} : names;
}

struct Numbered {
  explicit Numbered(std::string_view name) {
    std::size_t start = name.size();
    while (start > 0 && is_digit(name[start - 1])) --start;
    if (name.size() - start > 9) start = name.size();
    prefix = name.substr(0, start);
    digits = name.substr(start);
  }
  bool is_followed_by(const Numbered& next) const {
    return next.digits == padded(*parse_count(digits) + 1, digits.size());
  }

  std::string_view prefix, digits;
};

using Run = std::vector<Numbered>::const_iterator;

std::string ranges_of(Run begin, Run end) {
  std::vector<std::string> ranges;
  for (auto first = begin; first != end;) {
    auto last = first;
    while (last + 1 != end && last->is_followed_by(last[1])) ++last;
    ranges.push_back(first == last ? std::string(first->digits)
                                   : fmt::format("{}-{}", first->digits, last->digits));
    first = last + 1;
  }
  return end - begin == 1 ? ranges[0] : "[" + join(ranges, ",") + "]";
}

// Of the first `count` of sorted hosts.
std::string compress(const Hosts& hosts, std::size_t count) {
  std::vector<Numbered> names;
  names.reserve(count);
  for (std::size_t i = 0; i < count; ++i) names.emplace_back(hosts[i]);
  std::vector<std::string> patterns;
  for (auto first = names.cbegin(); first != names.cend();) {
    const auto end = std::find_if(first + 1, names.cend(), [&](const Numbered& name) {
      return first->digits.empty() || name.prefix != first->prefix;
    });
    patterns.push_back(std::string(first->prefix) + ranges_of(first, end));
    first = end;
  }
  return join(patterns, ",");
}

}  // namespace

Hosts expand_hostlist(std::string_view list) {
  Hosts hosts;
  for (std::string_view rest = list; !rest.empty();) {
    for (std::string& name : expand_next(rest, list)) hosts.push_back(std::move(name));
    if (hosts.size() > most_hosts) refuse_list(list, "names too many hosts");
  }
  return hosts;
}

void check_host_count(std::size_t count) {
  constexpr std::size_t gpus_a_host = 8;  // a CSV names the host once for each
  if (count > most_hosts * gpus_a_host) fail(cause::invalid_argument, "it names too many hosts");
}

void sort_hosts(Hosts& hosts) {
  const auto key = [](const std::string& host) {
    const Numbered name(host);
    return std::make_tuple(name.prefix, name.digits.size(), name.digits);
  };
  const auto before = [&](const auto& a, const auto& b) { return key(a) < key(b); };
  if (!std::is_sorted(hosts.begin(), hosts.end(), before)) {
    std::sort(hosts.begin(), hosts.end(), before);
  }
  hosts.erase(std::unique(hosts.begin(), hosts.end()), hosts.end());
}

std::string to_hostlist(Hosts hosts) {
  sort_hosts(hosts);
  return compress(hosts, hosts.size());
}

std::string brief_hostlist(Hosts hosts) {
  sort_hosts(hosts);
  std::string whole = compress(hosts, hosts.size());
  if (whole.size() <= brief_width || hosts.size() == 1) return whole;
  std::size_t fits = 1;
  for (std::size_t too_many = hosts.size(); fits + 1 < too_many;) {
    const std::size_t middle = (fits + too_many) / 2;
    (compress(hosts, middle).size() <= brief_width * 3 / 4 ? fits : too_many) = middle;
  }
  return fmt::format("{} and {} more", compress(hosts, fits), hosts.size() - fits);
}

}  // namespace fdtdk::fleet
