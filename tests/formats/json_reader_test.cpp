#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "formats/json/json.h"
#include "tests/support/decoding.h"

namespace headrace::test {
namespace {

std::string read_json(std::string_view source, const JsonReadOptions& options = {}) {
  return fmt::to_string(fmt::join(read_pieces(*make_json_reader(options), source), " "));
}

TEST(JsonReaderTest, ReadsStreamsAndArraysInAnyLayout) {
  for (const char* source : {
           "{\"a\":1}\n{\"a\":[2]}\n",
           "\xEF\xBB\xBF{\"a\":1}\r\n\r\n{\"a\":[2]}",
           R"({"a":1}{"a":[2]})",
           R"([{"a":1}, {"a":[2]}])",
           R"([{"a":1}] [] [{"a":[2]}])",
           "{\n  \"a\": 1\n}\n{\n  \"a\": [\n    2\n  ]\n}\n",
           "[\n  {\n    \"a\": 1\n  },\n  {\n    \"a\": [2]\n  }\n]\n",
       }) {
    EXPECT_EQ(read_json(source), R"({"a":1} {"a":[2]})") << source;
  }
}

TEST(JsonReaderTest, AnArrayCanBeOneRecord) {
  EXPECT_EQ(read_json("[1,[2],\"x\"]"), "1 [2] \"x\"");
  EXPECT_EQ(read_json("[1,[2]]\n[]\n", {.split_arrays = false}), "[1,[2]] []");
}

TEST(JsonReaderTest, NumbersKeepTheirDigits) {
  const char* json = R"({"a":1.10,"b":123456789012345678901234567890,"c":-0,"d":1E400})";
  EXPECT_EQ(read_json(json), json);
}

TEST(JsonReaderTest, DecodesEscapesAndTakesTheLastOfARepeatedKey) {
  EXPECT_EQ(read_json(R"({"\u0061":1,"b":"\ud83d\ude00\/\u0001","a":2})"),
            R"({"a":2,"b":"😀/\u0001"})");
}

TEST(JsonReaderTest, KeysAreNotMistakenForThoseOfTheRecordBefore) {
  const std::vector<std::string> lines{R"({"a":1,"b":2})", R"({"a":1,"bb":2})",
                                       R"({"a":1})",       R"({"a":1,"b":2,"c":3})",
                                       R"({"a\"":1})",     R"({"a":{"a":{}}})"};
  EXPECT_EQ(read_pieces(*make_json_reader({}), fmt::to_string(fmt::join(lines, "\n"))), lines);
}

TEST(JsonReaderTest, ABadLineCostsOnlyItself) {
  for (const std::string bad :
       {R"({"a":)", R"({"a":"open)", R"({"a":1,})", R"({a:1})", R"({"a":01})", R"({"a":NaN})",
        R"({"a":tru})", R"({"a":[1})", R"({"a":"\x"})", R"({"a" 1})", R"({"a":1 2})",
        R"({"a":"x":1})", R"({"a":[1,]})", "{\"a\":\"\xFF\"}", "some words", "}", "1 2"}) {
    EXPECT_EQ(read_json("{\"n\":1}\n" + bad + "\n{\"n\":2}\n{\"n\":3}\n"),
              R"({"n":1} !JSON_SYNTAX {"n":2} {"n":3})")
        << bad;
  }
}

TEST(JsonReaderTest, WhatFollowsATruncatedRecordInMemoryIsNotRead) {
  for (const std::string_view text : {"[[1],1]", R"({"a":1})", "[1]"}) {
    for (std::size_t length = 1; length < text.size(); ++length) {
      Batch batch;
      batch.input.append(text);
      batch.input.truncate(length);
      make_json_reader({.split_arrays = false})
          ->open("{}\n", Ending::Final)
          ->decode_input(batch, 0);
      EXPECT_EQ(batch.unreadable.size(), 1) << text.substr(0, length);
    }
  }
}

TEST(JsonReaderTest, ALogLineInBracketsMakesNoRecords) {
  for (const std::string bad : {"[INFO] started", "[2024] started", "[12:30:01] 200"}) {
    EXPECT_EQ(read_json("{\"n\":1}\n" + bad + "\n{\"n\":2}\n"), R"({"n":1} !JSON_SYNTAX {"n":2})")
        << bad;
  }
}

TEST(JsonReaderTest, ABadPrettyPrintedObjectCostsOnlyItself) {
  EXPECT_EQ(
      read_json("[\n  {\n    \"a\": \"open,\n    \"b\": 1\n  },\n  {\n    \"a\": 2\n  }\n]\n"),
      R"(!JSON_SYNTAX {"a":2})");
}

TEST(JsonReaderTest, AnArrayThatIsCutShortIsReported) {
  EXPECT_EQ(read_json(R"([{"a":1},{"a":2})"), R"({"a":1} {"a":2} !INPUT_CUT_SHORT)");
}

TEST(JsonReaderTest, NestingHasALimit) {
  const auto nested = [](int depth) {
    return "{\"a\":" + std::string(depth - 1, '[') + std::string(depth - 1, ']') + "}";
  };
  EXPECT_EQ(read_json(nested(kMaxDepth)), nested(kMaxDepth));
  EXPECT_EQ(read_json(nested(kMaxDepth + 1) + "\n{}"), "!JSON_SYNTAX {}");
  EXPECT_EQ(read_json(nested(100'000) + "\n{}"), "!JSON_SYNTAX {}");
}

TEST(JsonReaderTest, AnOversizedRecordIsAnErrorOnItsOwn) {
  const std::string large = R"({"a":[")" + std::string(300, '}') + R"(\""]})";
  EXPECT_EQ(read_json("{}\n" + large + "\n{}\n", {.max_record_bytes = 64}),
            "{} !RECORD_TOO_LONG {}");
  EXPECT_EQ(read_json("[1," + large + ",2]", {.max_record_bytes = 64}), "1 !RECORD_TOO_LONG 2");
}

TEST(JsonReaderTest, RefusesUtf16WithoutAMark) {
  using namespace std::string_view_literals;
  EXPECT_THROW(read_json("{\0}\0\n\0"sv), FormatError);
  EXPECT_THROW(read_json("\0{\0}\0\n"sv), FormatError);
}

}  // namespace
}  // namespace headrace::test
