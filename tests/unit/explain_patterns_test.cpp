// Every row of tools/lib/explain/patterns, against its own example.

#include <gtest/gtest.h>

#include <optional>
#include <set>
#include <stdexcept>
#include <string>

#include "explain/explain.hpp"
#include "explain/match/pattern_files.hpp"
#include "explain/match/reader.hpp"

namespace fdtdk::explain {
namespace {

Facts facts_in(const std::string& log, const Vocabulary& vocabulary) {
  Reader reader(vocabulary);
  reader.feed(log);
  return reader.finish();
}

std::string spelt(const Values& values) {
  const auto text = [](const auto& value) { return value ? value->str() : "-"; };
  std::string archs;
  for (const Arch arch : values.archs) archs += arch.str() + " ";
  return "archs " + archs + "gpu " + text(values.gpu) + " have " + text(values.have) + " need " +
         text(values.need) + " code " + std::to_string(values.code) + " name " + values.name;
}

TEST(PatternFiles, EachPatternMatchesItsExampleWithItsCaptures) {
  for (const auto& [message, example] : read_pattern_rows()) {
    const Facts facts = facts_in(example.log, Vocabulary({message}));
    const Sighting* seen = facts.first(message.sign);
    EXPECT_EQ(seen != nullptr ? spelt(*seen) : "no match", spelt(example.values))
        << message.pattern;
  }
}

TEST(PatternFiles, EachExampleGetsItsCause) {
  for (const auto& [message, example] : read_pattern_rows()) {
    if (example.cause.empty()) continue;
    const Explanation result =
        explain(compat::Tables::builtin(), facts_in(example.log, Vocabulary::builtin()));
    EXPECT_EQ(result.findings.empty() ? "none" : result.findings[0].finding.cause, example.cause)
        << example.log;
    if (message.sign == Sign::other_failure) {
      ASSERT_FALSE(result.other_failures.empty()) << example.log;
      EXPECT_NE(result.other_failures[0].what, "") << example.log;
    }
  }
}

TEST(PatternFiles, EverySignHasAPattern) {
  std::set<Sign> signs;
  for (const PatternRow& row : read_pattern_rows()) signs.insert(row.message.sign);
  EXPECT_EQ(signs.size(), static_cast<std::size_t>(Sign::library_lacks) + 1);
}

TEST(PatternFiles, EachMarkIsOnItsExample) {
  for (const MarkRow& row : read_mark_rows()) {
    EXPECT_EQ(marks_of(row.example).count(row.mark), 1U) << row.example;
  }
  EXPECT_TRUE(marks_of("info: all is well").empty());
}

TEST(PatternFiles, AMisspeltWordIsRefusedByName) {
  for (const std::string fault :
       {R"("sign": "oops")", R"("sign": "gpu", "oops": 1)", R"("sign": "gpu", "filter": "oops")",
        R"("sign": "gpu", "severity": "oops")", R"("sign": "gpu", "for_each": "oops")",
        R"("sign": "gpu", "captures": {"oops": 1})"}) {
    try {
      read_pattern_rows(R"({"patterns": [{"pattern": "a", "example": "a", )" + fault + "}]}");
      ADD_FAILURE() << fault;
    } catch (const std::logic_error& error) {
      EXPECT_NE(std::string(error.what()).find("is named oops"), std::string::npos) << fault;
    }
  }
}

}  // namespace
}  // namespace fdtdk::explain
