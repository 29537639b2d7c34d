#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <initializer_list>
#include <set>
#include <string>
#include <utility>

#include "expr/regex.h"
#include "tests/expr/evaluate.h"

namespace headrace::expr_test {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

// Each expression with what it gives as JSON, or with its message if it fails.
void expect_all(std::initializer_list<std::pair<std::string, std::string>> examples) {
  for (const auto& [source, wanted] : examples) {
    // The choice keeps a failure from being found while compiling.
    EXPECT_EQ(evaluate("${record.on ? " + source + " : 0}", R"({"on": true})"), wanted) << source;
  }
}

std::string read(const std::string& text, const std::string& pattern) {
  return evaluate("${time:extractDateFromString(record.text, record.pattern)}",
                  Json{{"text", text}, {"pattern", pattern}}.dump());
}

std::string write(const std::string& zone, const std::string& pattern) {
  return evaluate(
      "${time:extractStringFromDateTZ(time:millisecondsToDateTime(1735560000007), record.zone, "
      "record.pattern)}",
      Json{{"zone", zone}, {"pattern", pattern}}.dump());
}

TEST(ExpressionFunctions, Math) {
  expect_all({{"math:max(2, 1.5)", "2.0"},
              {"math:min(9007199254740993, 9007199254740992)", "9007199254740992"},
              {"math:ceil(3)", "3.0"},
              {"math:round(9007199254740993)", "9007199254740993"},
              {"math:round(0.49999999999999994)", "0"},
              {"math:pow('2', 10)", "1024.0"},
              {"math:pow(2, null)", "null"},
              {"math:sqrt(6.25)", "2.5"},
              {"math:log(1)", "0.0"},
              {"str:trim(math:max(math:sqrt(-1), 1))", R"("NaN")"},
              {"math:round('')", "failed: '' is not a number"},
              {"math:floor(true)", "failed: 'true' is not a number"},
              {"math:round(1e19)", "failed: '1.0E19' does not fit a 64-bit integer"}});
  EXPECT_THAT(evaluate("${math:abs(record.n)}", R"({"n": -9223372036854775808})"),
              HasSubstr("overflows"));
}

TEST(ExpressionFunctions, DatesAreReadAsLenientlyAsJavaDoes) {
  EXPECT_EQ(read("2024-3-5  7:8", "yyyy-MM-dd HH:mm"), R"("2024-03-05T07:08:00Z")");
  EXPECT_EQ(read("Mon, 5 march 2024!", "EEE, dd MMM yyyy"), R"("2024-03-05T00:00:00Z")");
  EXPECT_EQ(read("2024 13:45", "yy hh:mm"), R"("2024-01-01T13:45:00Z")");
  EXPECT_EQ(read("2024 12:05 am", "yyyy h:mm a"), R"("2024-01-01T00:05:00Z")");
  EXPECT_EQ(read("2024 10:00 PDT", "yyyy HH:mm z"), R"("2024-01-01T17:00:00Z")");
  EXPECT_EQ(read("2024 10:00 GMT+5:30", "yyyy HH:mm Z"), R"("2024-01-01T04:30:00Z")");
  EXPECT_EQ(read("2025-01-1", "YYYY-ww-u"), R"("2024-12-30T00:00:00Z")");
  EXPECT_EQ(read("1.5", "s.S"), read("1.005", "s.SSS"));
  EXPECT_EQ(read("1.123456", "s.SSSSSS"), R"("1970-01-01T00:00:01.123456Z")");
}

TEST(ExpressionFunctions, NothingInADateRollsOver) {
  for (const auto& [text, pattern] : {std::pair("2023-02-29", "yyyy-MM-dd"),
                                      {"2024-01-257", "yyyy-MM-dd"},
                                      {"2024-00-10", "yyyy-MM-dd"},
                                      {"2023 366", "yyyy D"},
                                      {"24:00", "HH:mm"},
                                      {"13:00 PM", "h:mm a"},
                                      {"99999999999", "yyyy"}}) {
    EXPECT_THAT(read(text, pattern), StartsWith(std::string("failed: '") + text + "' "));
  }
  expect_all({{"time:createDateFromStringTZ('2023-02-29', 'UTC', 'yyyy-MM-dd')",
               "failed: '2023-02-29' is a date that does not exist"},
              {"time:createDateFromStringTZ('2023', 'UTC', 'qqqq')", "null"},
              {"time:trimTime(time:millisecondsToDateTime(-1))", R"("1969-12-31T00:00:00Z")"},
              {"time:millisecondsToDateTime(9223372036854776)",
               "failed: '9223372036854776' milliseconds are too far from 1970 for a date"}});
}

TEST(ExpressionFunctions, DatesAreWrittenWithAllOfJavasLetters) {
  EXPECT_EQ(write("UTC", "G YY w W F u SSSS"), R"("AD 25 1 5 5 1 0007")");
  EXPECT_EQ(write("PST", "HH z zzzz"), R"("04 PST Pacific Standard Time")");
  EXPECT_EQ(write("GMT+5:30", "HH:mm z X"), R"("17:30 GMT+05:30 +05")");
  EXPECT_EQ(write("UTC", std::string(1001, '-')), R"("")");
}

TEST(ExpressionFunctions, AZoneFromARecordIsNeverAPath) {
  for (const char* zone : {"/usr/share/zoneinfo/UTC", "../zoneinfo/UTC", "Europe//Zurich",
                           "localtime", "Europe", "GMT+24", ""}) {
    EXPECT_EQ(write(zone, "HH"), R"("")") << zone;
  }
}

TEST(ExpressionFunctions, FilesAndBase64) {
  expect_all({{R"(file:fileName('C:\\in\\a.csv'))", R"("a.csv")"},
              {"file:removeExtension('a.b/c')", R"("a.b/c")"},
              {"file:pathElement('//a//b/', -1)", R"("b")"},
              {"file:pathElement('a/b', 9223372036854775807)", "null"},
              {"base64:encodeString('a', true, 'UTF-16')", R"("_v8AYQ")"},
              {"base64:decodeString('Y W*J', 'UTF-8')", R"("ab")"},
              {"base64:decodeString('/w==', 'UTF-8')", "\"\uFFFD\""},
              {"base64:encodeBytes(null, false)", "null"},
              {"collection:get(str:split('a,b', ','), 1).value", R"("b")"}});
  Batch batch;
  const std::string large(kMaxResultBytes / 4 * 3 + 1, 'a');
  EXPECT_THAT(evaluate("${base64:encodeBytes(record, false)}", batch, {Value::bytes(large)}),
              HasSubstr("longer than the limit"));
}

TEST(ExpressionFunctions, WhatVariesIsNeverAConstant) {
  for (const char* source : {"${uuid()}", "${str:trim(uuid:uuid())}", "${time:now()}",
                             "${time:timeZoneOffset('UTC')}"}) {
    const Expression expression = Expression::compile(source, {});
    EXPECT_EQ(expression.constant(), nullptr) << source;
    EXPECT_TRUE(expression.uses_record()) << source;
    EXPECT_THAT(refusal(source, {.has_record = false}), HasSubstr("varies")) << source;
  }
  EXPECT_THAT(refusal("${env:get(uuid())}"), StartsWith("uuid() | this must be known"));
}

TEST(ExpressionFunctions, UuidsAreOfVersionFourAndDiffer) {
  const Regex form(R"("[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}")");
  std::set<std::string> seen;
  for (int count = 0; count < 600; ++count) {
    const std::string id = evaluate("${uuid()}");
    ASSERT_TRUE(form.match_whole(id) && seen.insert(id).second) << id;
  }
}

TEST(ExpressionFunctions, ASlipIsMetWithTheNearestName) {
  EXPECT_THAT(refusal("${pipline:id()}"), HasSubstr("'pipeline:id'"));
  EXPECT_THAT(refusal("${math:rond(1)}"), HasSubstr("'math:round'"));
  EXPECT_THAT(refusal("${runtime:conf('limt')}", {.parameters = {{"limit", Value::integer(1)}}}),
              HasSubstr("Did you mean 'limit'?"));
  EXPECT_THAT(refusal("${time:extractDateFromString(record.a, 'yyyyT')}"),
              StartsWith("'yyyyT' | a date pattern cannot hold 'T'"));
  EXPECT_THAT(refusal("${f:name()}"), HasSubstr("there is no field here"));
  EXPECT_THAT(refusal("${alert:info()}"), HasSubstr("there is no rule here"));
}

TEST(ExpressionFunctions, TheVisitedField) {
  Batch batch;
  const Record record{load(Json::parse(R"({"a/b": [7, 8], "unit": "kg"})"), batch.memory)};
  const VisitedField root{&record.root};
  const VisitedField list{record.root.items().data(), &root, 0};
  const VisitedField item{&list.value->items()[1], &list, 1};
  const auto at = [&](const VisitedField& field, const char* source) {
    Evaluation evaluation(batch);
    evaluation.start(record);
    evaluation.field = &field;
    return std::string(Expression::compile(source, {.has_field = true}).evaluate_text(evaluation));
  };
  const char* const all =
      "${f:value()}|${f:type()}|${f:name()}|${f:path()}|${f:index()}|${f:parentPath()}";
  EXPECT_EQ(at(item, all), "8|INTEGER|1|/'a/b'[1]|1|/'a/b'");
  EXPECT_EQ(at(list, all), "[7, 8]|LIST|a/b|/'a/b'|-1|/");
  EXPECT_EQ(at(list, "${f:getSiblingWithName('unit').value} ${f:parent().unit}"), "kg kg");
  EXPECT_EQ(at(list, "${f:hasSiblingWithValue('unit', 'kg')} ${f:hasSiblingWithValue('unit', 1)}"),
            "true false");
  EXPECT_EQ(at(root, "${f:hasSiblingWithName('unit')}${f:parent()}"), "false");
}

TEST(ExpressionFunctions, AFieldFunctionSaysWhatItReads) {
  const auto compile = [](const char* source) {
    return Expression::compile(source, {.has_field = true});
  };
  EXPECT_FALSE(compile("x_${f:name()}").uses_record());
  EXPECT_EQ(compile("${f:name()}").constant(), nullptr);
  EXPECT_TRUE(compile("${f:type()}").uses_record());
  EXPECT_TRUE(compile("${f:value()}${f:path()}").fields_read().empty());
  EXPECT_TRUE(compile("${f:getSiblingWithName('a')}").fields_read().at(0).is_root());
}

}  // namespace
}  // namespace headrace::expr_test
