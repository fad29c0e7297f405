// Patterns, and reading a log as a stream. tests/cli/test_explain*.py cover the rules.

#include "explain/explain.hpp"

#include <gtest/gtest.h>

#include "base/cuda_error.hpp"
#include "explain/match/line_prefix.hpp"
#include "explain/match/reader.hpp"

namespace fdtdk::explain {
namespace {

std::optional<Sighting> sighting(const std::string& pattern, std::string_view log) {
  const Vocabulary vocabulary({{Sign::feature, pattern}});
  Reader reader(vocabulary);
  reader.feed(log);
  const Facts facts = reader.finish();
  const Sighting* found = facts.first(Sign::feature);
  return found != nullptr ? std::optional(*found) : std::nullopt;
}

Explanation explained(std::string_view log, std::size_t chunk_size) {
  Reader reader;
  for (std::size_t at = 0; at < log.size(); at += chunk_size)
    reader.feed(log.substr(at, chunk_size));
  return explain(compat::Tables::builtin(), reader.finish());
}

TEST(Pattern, IgnoresCaseQuotesAndLineBreaks) {
  for (const char* log :
       {"Value 'sm_90' is not defined", "VALUE \u2018sm_90\u2019 is\n   not defined",
        R"(Value \"sm_90\" is not defined)", "Value 'sm_\n90' is not def\nined"}) {
    const auto seen = sighting("Value {arch} is not defined", log);
    ASSERT_TRUE(seen) << log;
    EXPECT_EQ(seen->arch()->sm, 90) << log;
  }
  EXPECT_FALSE(sighting("is not defined", "is not def ined"));
}

TEST(Pattern, KeepsToItsGapsAndEdges) {
  EXPECT_TRUE(sighting("first * last", "first and then last"));
  EXPECT_FALSE(sighting("first * last", "first and\nthen last"));
  EXPECT_TRUE(sighting("first ~ last", "first and\nthen last"));
  EXPECT_FALSE(sighting("first ~ last", "first " + std::string(1000, 'x') + " last"));
  EXPECT_TRUE(sighting("^nvcc^", "/bin/nvcc -c"));
  EXPECT_FALSE(sighting("^nvcc^", "nvcc_wrapper"));
  EXPECT_TRUE(sighting("$ sm_{arch}$", "a\n  sm_80  \nb"));
  EXPECT_FALSE(sighting("$ sm_{arch}$", "for sm_80"));
}

TEST(Pattern, FindsAnAnchorThatEndsWithinAnother) {
  const Vocabulary vocabulary({{Sign::feature, "abcde"}, {Sign::undefined, "bcd"}});
  Reader reader(vocabulary);
  reader.feed("ababcde");
  const Facts facts = reader.finish();
  EXPECT_NE(facts.first(Sign::feature), nullptr);
  EXPECT_NE(facts.first(Sign::undefined), nullptr);
}

TEST(Pattern, ReadsEverySpellingOfAVersion) {
  for (const std::string text : {"12.4", "V12.4.131", "12_4", "12040"}) {
    EXPECT_EQ(sighting("version {have}", "version " + text)->have, (Version{12, 4})) << text;
  }
  EXPECT_EQ(sighting("+cu{have#}", "2.1+cu118")->have, (Version{11, 8}));
  EXPECT_FALSE(sighting("version {have}", "version 535.104.05"));
}

TEST(Pattern, ReadsEverySpellingOfAnArchitecture) {
  const std::pair<std::string, const char*> spellings[] = {
      {"sm_86", "86"}, {"compute_90a", "90a"}, {"8.6", "86"},  {"(8, 6)", "86"},
      {"860", "86"},   {"1200", "120"},        {"120", "120"}, {"sm_12\n0f", "120f"}};
  for (const auto& [text, expected] : spellings) {
    EXPECT_EQ(sighting("for {arch}", "for " + text)->arch()->str(), expected) << text;
  }
  EXPECT_EQ(sighting("for {archs}", "for sm_50 sm_60 sm_70.")->archs.size(), 3U);
}

TEST(Pattern, ReadsAValueBeforeItsAnchor) {
  EXPECT_EQ(sighting("{word} cannot open", "Error: /lib/libx-y.so.1: cannot open")->name,
            "libx-y.so.1");
  EXPECT_EQ(sighting("64_{whole}", "load 'cublas64_11.dll'")->name, "cublas64_11.dll");
}

TEST(LinePrefix, DropsWhatLaunchersAdd) {
  for (const std::string prefix :
       {"12: ", "[1,0]<stderr>:", "[rank3]: ", "gpu07: ", "3>", "worker-1  | ", "#12 3.456 ",
        "2024-05-01T10:00:00.1234567Z ", "E   ", "> ",
        "(Worker_0 pid=71) ERROR 02-26 03:11:40 [core.py:936] "}) {
    EXPECT_EQ(without_prefixes(prefix + "text"), "text") << prefix;
  }
  for (const char* line : {"libcudart.so.12: cannot open", "[cudaErrorInvalidPtx] text", "sm_80",
                           "ERROR: text", "nvcc fatal : text"}) {
    EXPECT_EQ(without_prefixes(line), line);
  }
}

TEST(Reader, GivesTheSameAnswerWhereverChunksEnd) {
  const std::string log =
      "one\r\n\033[1;31mnvcc fatal\033[0m : Unsupported gpu\r\n[3] architecture 'compute_120'";
  for (const std::size_t size : {1, 2, 3, 7, 1000}) {
    const auto findings = explained(log, size).findings;
    ASSERT_EQ(findings.size(), 1U) << size;
    ASSERT_EQ(findings[0].lines.size(), 2U);
    EXPECT_EQ(findings[0].lines[0].number, 2U);
    EXPECT_EQ(findings[0].lines[0].text, "nvcc fatal : Unsupported gpu");
    EXPECT_EQ(findings[0].lines[1].text, "architecture 'compute_120'");
  }
}

// The window first moves at 64 KiB, and keeps its last 2 KiB for the next pass.
TEST(Reader, FindsAMessageWhereverTheWindowMoves) {
  const Vocabulary vocabulary({{Sign::library_missing, "{word} cannot open shared object file"}});
  for (const std::size_t edge : {65536 - pattern_reach, std::size_t{65536}}) {
    for (std::size_t before = edge - 50; before < edge + 5; ++before) {
      Reader reader(vocabulary);
      reader.feed(std::string(before, 'x') + "\nlibcudart.so.12: cannot open shared object file\n" +
                  std::string(70000, 'y'));
      const Facts facts = reader.finish();
      const Sighting* seen = facts.first(Sign::library_missing);
      ASSERT_NE(seen, nullptr) << before;
      EXPECT_EQ(seen->name, "libcudart.so.12");
      EXPECT_EQ(seen->lines.at(0).number, 2U);
    }
  }
}

TEST(Reader, ShortensALongLineAroundTheMessage) {
  const std::string filler(200000, '.');
  const auto findings = explained(filler + " CUDA_ERROR_STUB_LIBRARY " + filler, 4096).findings;
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_LT(findings[0].lines[0].text.size(), 300U);
  EXPECT_NE(findings[0].lines[0].text.find("STUB_LIBRARY"), std::string::npos);
}

TEST(Reader, KnowsEachErrorByNameTextAndNumber) {
  for (const CudaError& error : cuda_errors()) {
    if (error.code == cuda_error::invalid_source) continue;  // it has the text of 200
    const auto outcome = [](const std::string& words) {
      const Explanation result = explained("CUDA error: " + words, 100);
      if (!result.findings.empty()) return result.findings[0].finding.cause;
      return result.other_failures.empty() ? "" : result.other_failures[0].what;
    };
    const std::string by_name = outcome(error.runtime_name);
    EXPECT_NE(by_name, "") << error.runtime_name;
    EXPECT_EQ(outcome(error.text), by_name) << error.text;
    EXPECT_EQ(outcome(std::to_string(error.code)), by_name) << error.code;
  }
}

}  // namespace
}  // namespace fdtdk::explain
