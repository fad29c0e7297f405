#include "base/text.hpp"

#include <gtest/gtest.h>

#include "base/arch.hpp"
#include "base/demangle.hpp"
#include "base/text_decoder.hpp"
#include "base/version.hpp"

namespace fdtdk {
namespace {

TEST(Text, PrintableKeepsOrdinaryNames) {
  EXPECT_EQ(printable("lib/größe 模型 🙂.so"), "lib/größe 模型 🙂.so");
}

TEST(Text, PrintableEscapesWhatSteersATerminal) {
  EXPECT_EQ(printable("a\033[2J\n\t\x7f"), "a\\x1b[2J\\x0a\\x09\\x7f");
  EXPECT_EQ(printable("\xc2\x9b"), "\\xc2\\x9b");  // CSI
  EXPECT_EQ(printable(std::string({'\xe2', '\x80', '\xae'})),
            "\\xe2\\x80\\xae");  // right-to-left override
}

TEST(Text, PrintableEscapesInvalidUtf8) {
  EXPECT_EQ(printable("\xff"), "\\xff");
  EXPECT_EQ(printable("\xc0\xaf"), "\\xc0\\xaf");           // overlong
  EXPECT_EQ(printable("\xed\xa0\x80"), "\\xed\\xa0\\x80");  // a surrogate
  EXPECT_EQ(printable("\xe2\x82"), "\\xe2\\x82");           // cut short
}

TEST(Text, ShellQuoteLeavesOnlyPlainWordsBare) {
  EXPECT_EQ(shell_quote("V100@470.57.02"), "V100@470.57.02");
  EXPECT_EQ(shell_quote(""), "''");
  EXPECT_EQ(shell_quote("gpu[01-04]"), "'gpu[01-04]'");
  EXPECT_EQ(shell_quote("~/it's $HOME"), "'~/it'\\''s $HOME'");
}

std::string utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit & 0xFF);
    bytes += static_cast<char>(big_endian ? unit & 0xFF : unit >> 8);
  }
  return bytes;
}

TEST(TextDecoder, GivesTheSameTextInEveryEncodingHoweverItIsCut) {
  std::string text;
  std::u16string wide;
  for (int i = 0; i < 20; ++i) {
    text += "error: größe 模型 🙂\r\n";
    wide += u"error: größe 模型 🙂\r\n";
  }
  for (const std::string& bytes : {text, std::string(byte_order_mark) + text,
                                   utf16(u"\uFEFF" + wide, false), utf16(u"\uFEFF" + wide, true)}) {
    for (const std::size_t step : {1, 3, 255, 4096}) {
      TextDecoder decoder;
      std::string decoded;
      for (std::size_t at = 0; at < bytes.size(); at += step)
        decoded += decoder.feed(std::string_view(bytes).substr(at, step));
      decoded += decoder.finish();
      EXPECT_EQ(decoded, text) << step;
    }
  }
}

TEST(TextDecoder, TakesShortAndBrokenInput) {
  EXPECT_EQ(decode_text(""), "");
  EXPECT_EQ(decode_text(utf16(u"\uFEFFa", false)), "a");
  EXPECT_EQ(decode_text(utf16(u"no mark", false)), utf16(u"no mark", false));
  EXPECT_EQ(decode_text("caf\xe9"), "caf\xe9");
  EXPECT_EQ(decode_text(std::string(600, '\0')), std::string(600, '\0'));
  EXPECT_EQ(decode_text(utf16(u"\uFEFFx\xD800y\xDC00z\xD800", true)), "x\uFFFDy\uFFFDz\uFFFD");
  EXPECT_EQ(decode_text(utf16(u"\uFEFFxy", false) + "z"), "xy\uFFFD");
}

TEST(Text, DemangleLeavesCNamesAlone) {
  EXPECT_EQ(demangle("_Z5scaleIfEvPT_"), "void scale<float>(float*)");
  EXPECT_EQ(demangle("f"), "f");
  EXPECT_EQ(demangle("_Z!"), "_Z!");
}

TEST(Text, DemangleShortensANameThatDoublesAtEveryStep) {
  std::string symbol = "_ZN3cub4sortI1AIiiE";
  for (const char step : std::string("23456789ABCDEFGHIJKLMNOPQRSTUVWXY")) {
    symbol += std::string("S1_IS") + step + "_S" + step + "_E";
  }
  EXPECT_EQ(demangle(symbol + "EEvv"), "cub::sort<...>");
}

TEST(Versions, CompareAsNumbers) {
  EXPECT_LT(*DriverVersion::parse("535.86.09"), *DriverVersion::parse("535.104.05"));
  EXPECT_LT(*DriverVersion::parse("570.26"), *DriverVersion::parse("570.124.06"));
  EXPECT_LT(*Version::parse("9.4"), *Version::parse("9.10"));
}

TEST(Versions, RefuseAnythingElse) {
  for (const char* text : {"", ".", "1.", "1.2.3.4", "-1.2", "1.2x", "99999999999.1"}) {
    EXPECT_FALSE(DriverVersion::parse(text)) << text;
    EXPECT_FALSE(Version::parse(text)) << text;
  }
}

TEST(Architectures, KeepTheirSuffix) {
  EXPECT_EQ(Arch::parse("compute_100f")->str(), "100f");
  EXPECT_EQ(Arch::parse("sm_90a")->suffix, Suffix::specific);
  for (const char* text : {"sm_", "sm_9", "sm_90b", "a", "sm_1000"})
    EXPECT_FALSE(Arch::parse(text)) << text;
}

}  // namespace
}  // namespace fdtdk
