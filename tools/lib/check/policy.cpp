#include "check/policy.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/causes.hpp"
#include "base/text.hpp"
#include "base/text_decoder.hpp"

namespace fdtdk::check {
namespace {

constexpr std::pair<const char*, std::string Waiver::*> waiver_fields[] = {
    {"package", &Waiver::package},
    {"file", &Waiver::file},
    {"cause", &Waiver::cause},
    {"reason", &Waiver::reason}};

[[noreturn]] void refuse_policy(const std::string& problem) {
  fail(cause::invalid_argument, problem,
       {R"(write it as {"schema": 1, "ignore": [{"package": "triton", "reason": "unused"}]})"});
}

Waiver waiver_of(const nlohmann::json& rule) {
  if (rule.is_string()) return parse_waiver(rule.get<std::string>());
  if (!rule.is_object()) refuse_policy("the rule " + rule.dump() + " is no object");
  Waiver waiver;
  for (const auto& item : rule.items()) {
    const auto* field = std::find_if(std::begin(waiver_fields), std::end(waiver_fields),
                                     [&](const auto& known) { return item.key() == known.first; });
    if (field == std::end(waiver_fields))
      refuse_policy("a rule has the unknown key \"" + item.key() + "\"");
    if (!item.value().is_string()) refuse_policy("a rule's \"" + item.key() + "\" is no text");
    waiver.*field->second = trim(item.value().get<std::string>());
  }
  if (waiver.str().empty())
    refuse_policy("the rule " + rule.dump() + " names no package, file or cause");
  return waiver;
}

}  // namespace

std::string Waiver::str() const {
  std::vector<std::string> parts;
  for (const auto& [name, field] : waiver_fields) {
    if (field != &Waiver::reason && !(this->*field).empty())
      parts.push_back(name + (":" + this->*field));
  }
  return any + join(parts, " ");
}

Waiver parse_waiver(std::string_view rule) {
  Waiver waiver;
  std::string* value = &waiver.any;
  std::string_view text = trim(rule);
  for (const auto& [name, field] : waiver_fields) {
    const std::string prefix = name + std::string(":");
    if (field == &Waiver::reason || !starts_with(text, prefix)) continue;
    value = &(waiver.*field);
    text = trim(text.substr(prefix.size()));
    break;
  }
  if (text.empty()) {
    fail(cause::invalid_argument,
         "the rule '" + std::string(rule) + "' names no package, file or cause");
  }
  *value = text;
  return waiver;
}

Policy parse_policy(std::string_view bytes) {
  nlohmann::json file;
  try {
    file = nlohmann::json::parse(decode_text(bytes), nullptr, /*allow_exceptions=*/true,
                                 /*ignore_comments=*/true);
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    refuse_policy("it is not JSON:" + std::string(message.substr(message.find(']') + 1)));
  }
  if (!file.is_object() || !file.contains("schema")) refuse_policy("it has no \"schema\"");
  if (file["schema"] != 1) {
    refuse_policy("its schema is " + file["schema"].dump() + ", and this version reads only 1");
  }
  Policy policy;
  for (const auto& item : file.items()) {
    const std::string& key = item.key();
    if (key == "strict" || key == "require_native") {
      if (!item.value().is_boolean()) refuse_policy("\"" + key + "\" is neither true nor false");
      (key == "strict" ? policy.strict : policy.require_native) = item.value().get<bool>();
    } else if (key == "ignore") {
      if (!item.value().is_array()) refuse_policy("\"ignore\" is no list");
      for (const auto& rule : item.value()) policy.waivers.push_back(waiver_of(rule));
    } else if (key != "schema") {
      refuse_policy("it has the unknown key \"" + key + "\"");
    }
  }
  return policy;
}

}  // namespace fdtdk::check
