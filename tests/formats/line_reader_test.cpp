// The rules of `text`, `regex` and `fixed_width`.
#include <gtest/gtest.h>

#include "expr/regex_groups.h"
#include "formats/lines/line_formats.h"
#include "tests/support/decoding.h"

namespace headrace::test {
namespace {

using Strings = std::vector<std::string>;

constexpr std::size_t kLimit = 64;

Strings text(std::string_view source, const Joining& joining = {}) {
  return read_pieces(*make_text_reader(joining, kLimit), source);
}

Strings fixed(std::string_view source, FixedWidthOptions options = {}) {
  options.columns = {{"a", 2}, {"b", 3}};
  return read_pieces(*make_fixed_width_reader(options, 100'000), source);
}

TEST(TextReaderTest, EachLineIsARecordWhateverEndsIt) {
  EXPECT_EQ(text("\xEF\xBB\xBF a\r\n\nb\r\xE9\nc"),
            (Strings{R"({"text":" a"})", R"({"text":""})", R"({"text":"b"})", "!TEXT_ENCODING",
                     R"({"text":"c"})"}));
}

TEST(TextReaderTest, JoinsLines) {
  const Strings expected{R"({"text":" lost"})", R"({"text":"1 a\n at b\n\n at c"})",
                         R"({"text":"2 d"})"};
  const std::string_view source = "\n lost\n1 a\r\n at b\r\n\r\n at c\n\n2 d\n";
  EXPECT_EQ(text(source, {Regex("^\\d"), true}), expected);
  EXPECT_EQ(text(source, {Regex("^\\s"), false}), expected);
}

TEST(TextReaderTest, AnOversizedRecordCostsOnlyItself) {
  const Strings expected{R"({"text":"1"})", "!RECORD_TOO_LONG", R"({"text":"3"})"};
  const std::string long_line = "1\n2" + std::string(200, 'x') + "\r\n3\n";
  EXPECT_EQ(text(long_line), expected);
  EXPECT_EQ(text(long_line, {Regex("^\\d")}), expected);
  std::string many_lines = "1\n2\n";
  for (int line = 0; line < 50; ++line) many_lines += " at x\n";
  EXPECT_EQ(text(many_lines + "3\n", {Regex("^\\d")}), expected);
}

TEST(RegexReaderTest, NamedGroupsAreFields) {
  const auto reader = make_regex_reader(R"((?<level>[A-Z]+)(:(?P<code>\d*))?)", {}, kLimit);
  EXPECT_EQ(read_pieces(*reader, "x WARN:7 y\n\nINFO\nERROR:\nnone\n"),
            (Strings{R"({"level":"WARN","code":"7"})", R"({"level":"INFO","code":null})",
                     R"({"level":"ERROR","code":""})", "!REGEX_NO_MATCH"}));
}

TEST(RegexReaderTest, ADotTakesInJoinedLines) {
  const auto reader = make_regex_reader(R"(^(?<n>\d) (?<rest>.*))", {Regex("^\\d")}, kLimit);
  EXPECT_EQ(read_pieces(*reader, "1 a\r\n b\r\n"), Strings{R"({"n":"1","rest":"a\n b"})"});
}

TEST(RegexReaderTest, OnlyGroupsAreRespelled) {
  EXPECT_EQ(with_re2_group_names(R"((?<a>é)\(?<b[](?<c[:alpha:](?<d]\Q(?<e\E(?<f>.)(?<=g))"),
            R"((?P<a>é)\(?<b[](?<c[:alpha:](?<d]\Q(?<e\E(?P<f>.)(?<=g))");
}

const Strings kTwo{R"({"a":"1","b":"x"})", R"({"a":"é","b":"日本"})"};

TEST(FixedWidthReaderTest, WithOrWithoutLineEnds) {
  for (const std::string_view source : {"1  x é 日本 ", "1  x é 日本 \r\n", "1  x \né 日本 ",
                                        "\n1  x   \r\n \r\né 日本 \r\n", "1  x \ré 日本 \r"}) {
    EXPECT_EQ(fixed(source), kTwo) << source;
  }
  EXPECT_EQ(fixed("1  x "), Strings{kTwo[0]});
}

TEST(FixedWidthReaderTest, AMisfitLineShiftsNothing) {
  EXPECT_EQ(fixed("1 x\n1  x \n1234567\né 日本 \n"),
            (Strings{"!FIXED_WIDTH_SHORT", kTwo[0], "!FIXED_WIDTH_LONG", kTwo[1]}));
  EXPECT_EQ(fixed("1234567890\n1  x \n"), (Strings{"!FIXED_WIDTH_LONG", kTwo[0]}));
  EXPECT_EQ(fixed("1234567890\n", {.line_ends = true}), Strings{"!FIXED_WIDTH_LONG"});
  EXPECT_EQ(fixed("1 x\n2\n", {.allow_short_lines = true}),
            (Strings{kTwo[0], R"({"a":"2","b":""})"}));
}

TEST(FixedWidthReaderTest, WithNoLineEndsALeftoverIsAlwaysAnError) {
  EXPECT_EQ(fixed("1  x 12", {.allow_short_lines = true}),
            (Strings{kTwo[0], "!FIXED_WIDTH_SHORT"}));
  EXPECT_EQ(fixed("1  x 12\né 日本 ", {.line_ends = false}),
            (Strings{kTwo[0], "!FIXED_WIDTH_SHORT", kTwo[1]}));
}

TEST(FixedWidthReaderTest, AnInvalidByteIsOneCharacter) {
  EXPECT_EQ(fixed("\xB0 \xE9\xB0 1  x "), (Strings{"!TEXT_ENCODING", kTwo[0]}));
}

}  // namespace
}  // namespace headrace::test
