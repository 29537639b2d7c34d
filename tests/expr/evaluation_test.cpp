#include <gtest/gtest.h>

#include <thread>

#include "tests/expr/evaluate.h"

namespace headrace::expr_test {
namespace {

constexpr std::string_view kRecord = R"({
  "user": {"email": "a@b.c", "value": 7}, "km/h": 88, "größe": "XL", "empty": true, "*": "star",
  "tags": ["x", "y"], "one": 1, "key": "email", "bad": "it's\n1", "open": "(", "path": "/tags[1]",
  "huge": 18446744073709551615, "max": 9223372036854775807})";

void expect_results(std::initializer_list<std::pair<std::string_view, std::string_view>> examples) {
  for (const auto& [source, expected] : examples) {
    EXPECT_EQ(evaluate(source, kRecord, {.has_time = true}), expected) << source;
  }
}

TEST(ExpressionEvaluation, ShortFormReadsAsAPathDoes) {
  expect_results({
      {"${record.user.email}", R"("a@b.c")"},
      {"${record['km/h'] + 1}", "89"},
      {"${record[1]}", "88"},
      {"${record.größe}", R"("XL")"},
      {"${record.empty}", "true"},
      {"${record['*']}", R"("star")"},
      {"${record.user.value}", "7"},
      {"${record.one.below}", "null"},
      {"${record.user[record.key]}", R"("a@b.c")"},
      {"${record.tags[record.one]}", R"("y")"},
      {"${record.tags[record.one].below}", "null"},
      {"${record.tags[2 / 2]}", R"("y")"},
  });
}

TEST(ExpressionEvaluation, ValueUnwrapsOnlyAnElement) {
  expect_results({
      {"${record:value('/user').value}", "7"},
      {"${record:value('/').user.value.value}", "7"},
      {"${record:value('/').user['value']}", "7"},
      {"${record:value('/user')[0].value}", R"("a@b.c")"},
  });
}

TEST(ExpressionEvaluation, NumbersCompareByValue) {
  expect_results({
      {"${'19.99' > 10}", "true"},
      {"${record.huge == '18446744073709551615'}", "true"},
      {"${record.huge > '18446744073709551614'}", "true"},
      {"${record.max < '9223372036854775808'}", "true"},
      {"${record.max == '09223372036854775807.00'}", "true"},
      {"${-record.max > '-9223372036854775808'}", "true"},
      {"${'-0.0' == 0}", "true"},
      {"${0 / 0 == 0 / 0}", "false"},
      {"n=${record.huge} ${1 / 0} ${-1e-3} ${1e7 - 1}",
       R"("n=18446744073709551615 Infinity -0.001 9999999.0")"},
      {"${-9223372036854775808 % -1}", "0"},
  });
}

TEST(ExpressionEvaluation, DecimalsAddAndMultiplyExactly) {
  expect_results({
      {"${record.huge + 1}", R"("18446744073709551616")"},
      {"${0.1 - record.huge}", R"("-18446744073709551614.9")"},
      {"${(record.huge - record.huge + '1.10') * 3}", R"("3.30")"},
      {"${record.huge * record.huge}", R"("340282366920938463426481119284349108225")"},
      {"${-record.huge + record.nothing}", R"("-18446744073709551615")"},
  });
}

TEST(ExpressionEvaluation, FailuresQuoteTheValueWhole) {
  expect_results({
      {"${record.bad * 2}", "failed: 'it's\n1' is not a number"},
      {"${record.max + 1}", "failed: '9223372036854775807' + '1' overflows a 64-bit integer"},
      {"${record.huge % 2}", "failed: '18446744073709551615' does not fit a 64-bit integer"},
      {"${!record.one}", "failed: '1' is not true or false"},
      {"${length(record.user)}", "failed: a map is not a list"},
      {"${record:value(record.key)}", "failed: 'email' is not a field path"},
      {"${str:matches('a', record.open)}",
       "failed: '(' is not a valid regular expression: missing )"},
      {"${str:urlEncode('a', record.key)}", "failed: 'email' is not a known character set"},
  });
}

TEST(ExpressionEvaluation, FunctionsHandleEdges) {
  expect_results({
      {"${record:value(record.path)}", R"("y")"},
      {"${str:replace('aé', '', '-')}", R"("-a-é-")"},
      {"${str:replaceAll('abé', 'b*', '-')}", R"("-a--é-")"},
      {R"(${str:replaceAll('aéb', '\\B', '-')})", R"("aéb")"},
      {"${str:replaceAll('ab', '(a)|(b)', '$10$2')}", R"("a00b")"},
      {"${str:regExCapture('b', '(a)|b', 1)}", "null"},
      {"${str:regExCapture('', '(a*)', 1)}", R"("")"},
      {"${str:splitKV(' a = 1 ;; b=', ';', '=')}", R"({"a":"1","b":""})"},
      {"${str:urlEncode('€é', 'latin1')}", R"("%3F%E9")"},
      {"${str:urlDecode('%E9+%80', 'windows-1252')}", R"("é €")"},
      {"${str:urlDecode('a%FF', 'UTF-8')}", "\"a\uFFFD\""},
      {R"(${str:unescapeJava('\\ud83d\\ude00 \\ud83d \\101')})", "\"😀 \uFFFD A\""},
      {"${str:unescapeXML('&#233;&#xE9;&#xD800;&#;')}", "\"éé\uFFFD&#;\""},
      {"${collection:contains(record.tags, 'y')} ${collection:get(record.tags, -1)}", R"("true ")"},
      {"${record.tags} ${record.user}", R"("[x, y] {email=a@b.c, value=7}")"},
  });
}

TEST(ExpressionEvaluation, DirectoryTemplatesUseTheGivenTime) {
  expect_results({
      {"${YYYY()}-${YY()}-${MM()}-${DD()}T${hh()}:${mm()}:${ss()}.${SSS()}",
       R"("2024-24-03-05T07:44:09.021")"},
      {"${hh()}/${every(15, mm())}", R"("07/30")"},
      {"${every(6, hh())}", R"("06")"},
  });
  const auto refused = [](std::string_view source) { return refusal(source, {.has_time = true}); };
  EXPECT_EQ(refused("${every(7, mm())}"), "7 | '7' does not divide 60 | ");
  EXPECT_TRUE(refused("${every(2, DD())}").starts_with("DD() | the unit"));
  EXPECT_TRUE(refused("${every(2, hh())}${mm()}").starts_with("mm() | every() must be"));
  EXPECT_TRUE(refused("${every(2, hh())}${every(2, hh())}").ends_with("only once | "));
}

TEST(ExpressionEvaluation, ReadsWhatJsonCannotHold) {
  Batch batch;
  batch.source_name = "in/a.csv";
  batch.source_offset = 40;
  Record record{Value::map({{"early", Value::datetime(-1)},
                            {"late", Value::datetime(0)},
                            {"price", Value::real("1.50")},
                            {"bytes", Value::bytes("\xFF")},
                            {"row", load(Json::object(), batch.memory, true)}},
                           batch.memory)};
  record.attributes = with_attribute(nullptr, "errorCode", "CSV_01", batch.memory.arena);
  EXPECT_EQ(
      evaluate("${record.early < record.late} ${record.price} ${record.price * 1}", batch, record),
      R"("true 1.50 1.5")");
  EXPECT_EQ(evaluate("${record:type('/late')} ${record:type('/bytes')} ${record:type('/row')}",
                     batch, record),
            R"("DATETIME BYTE_ARRAY LIST_MAP")");
  EXPECT_EQ(evaluate("${record:id()} ${record:errorCode()} ${record:errorTime()}", batch, record),
            R"("in/a.csv::40 CSV_01 0")");
}

TEST(ExpressionEvaluation, AResultHasALimit) {
  const std::string half(kMaxResultBytes / 2 + 1, 'a');
  for (const char* source :
       {"${str:concat(record.half, record.half)}", "${record.half}${record.half}",
        "${str:replace('bb', 'b', record.half)}",
        "${str:replaceAll(str:truncate(record.half, 100000), 'a+', "
        "str:replace(str:truncate(record.half, 1000), 'a', '$0'))}"}) {
    Batch batch;
    const Record record{Value::map({{"half", Value::text(half)}}, batch.memory)};
    EXPECT_EQ(evaluate(source, batch, record),
              "failed: the result would be longer than the limit of 64 MiB");
  }
}

TEST(ExpressionEvaluation, ThreadsShareAnExpressionWithChangingPatterns) {
  const Expression expression = Expression::compile(
      "${str:matches(record.n, record.n) && str:matches(record.n, '[0-9]+') && str:splitKV('1=a', "
      "'&', '=')[record.n / 1000] == 'a'}",
      {});
  std::vector<std::jthread> threads;
  threads.reserve(2);
  for (int thread = 0; thread < 2; ++thread) {
    threads.emplace_back([&] {
      Batch batch;
      Evaluation evaluation(batch);
      for (int n = 0; n < 200; ++n) {
        const Record record{Value::map({{"n", Value::integer(n)}}, batch.memory)};
        evaluation.start(record);
        EXPECT_TRUE(expression.evaluate_condition(evaluation)) << evaluation.error;
      }
    });
  }
}

}  // namespace
}  // namespace headrace::expr_test
