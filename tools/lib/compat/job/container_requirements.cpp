#include "compat/job/container_requirements.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "compat/job/forward_compatibility.hpp"

namespace fdtdk::compat {
namespace {

Answer has_brand(const Tables& tables, const Target& target, const std::string& wanted) {
  // In the order of enum Brand. The driver's name for a product line depends on the generation.
  constexpr std::string_view names[] = {"",
                                        " tesla nvidia ",
                                        " quadro quadrortx nvidiartx ",
                                        " geforce geforcertx ",
                                        " titan titanrtx ",
                                        " tegra "};
  const Brand brand = brand_of(tables, target);
  if (brand == Brand::unknown) return Answer::unknown;
  return contains(names[static_cast<int>(brand)], " " + wanted + " ") ? Answer::yes : Answer::no;
}

Answer meets_comparison(const Tables& tables, const Target& target, std::string_view text) {
  const std::size_t name_end = text.find_first_of("<>=!");
  const std::size_t value_at = text.find_first_not_of("<>=!", name_end);
  if (value_at == std::string_view::npos) return Answer::unknown;
  const std::string name = to_lower(text.substr(0, name_end));
  const std::string_view relation = text.substr(name_end, value_at - name_end);
  const std::string value = to_lower(text.substr(value_at));
  if (name == "brand") return relation == "=" ? has_brand(tables, target, value) : Answer::unknown;

  const auto wanted = DriverVersion::parse(value);
  if (!wanted || (name != "arch" && !target.driver)) return Answer::unknown;
  const auto holds = [&](const std::array<int, 3>& actual) {
    if (relation == "!=") return actual != wanted->parts;
    return contains(relation, actual < wanted->parts ? "<" : actual == wanted->parts ? "=" : ">");
  };
  const auto answer = [](bool yes) { return yes ? Answer::yes : Answer::no; };
  if (name == "arch") return answer(holds({sm_major(target.sm), target.sm % 10, 0}));
  if (name == "driver") return answer(holds(target.driver->version.parts));
  if (name != "cuda") return Answer::unknown;
  const Version least = target.driver->cuda;
  const Version most = target.driver->cuda_at_most.value_or(Version{1000, 0});
  const bool at_least = holds({least.major, least.minor, 0});
  return at_least == holds({most.major, most.minor, 0}) ? answer(at_least) : Answer::unknown;
}

}  // namespace

Answer meets_requirement(const Tables& tables, const Target& target, std::string_view requirement) {
  Answer any = trim(requirement).empty() ? Answer::yes : Answer::no;
  for (const std::string_view choice : split(requirement, ' ')) {
    if (choice.empty()) continue;
    Answer all = Answer::yes;
    for (const std::string_view comparison : split(choice, ',')) {
      const Answer one = meets_comparison(tables, target, comparison);
      if (one != Answer::yes && all != Answer::no) all = one;
    }
    if (all != Answer::no && any != Answer::yes) any = all;
  }
  return any;
}

}  // namespace fdtdk::compat
