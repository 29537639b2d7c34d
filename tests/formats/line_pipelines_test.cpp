// The line formats as a pipeline names them.
#include "tests/support/pipeline_test.h"

namespace headrace::test {
namespace {

using LineFormatsTest = PipelineTest;
using ::testing::ElementsAre;

TEST_F(LineFormatsTest, FixedWidthOutputNeverCutsOrDropsAValue) {
  put("a.json", R"({"b":12,"a":"é"} {"a":null} {"a":"abc"} {"a":"\n"} {"c":1} {"a":[]} 7)");
  run({.sink = "path: out\nformat: {type: fixed_width, columns: {a: 2, b: 3}}"});
  EXPECT_EQ(published_text(folder / "out"), "é 12 \n     \n");
  EXPECT_THAT(errors("message"),
              ElementsAre(HasSubstr("'a' is longer"), HasSubstr("'a' holds a line end"),
                          HasSubstr("not among the `columns`"), HasSubstr("a list"),
                          HasSubstr("only a map")));
}

TEST_F(LineFormatsTest, TextOutputIsOneField) {
  put("a.json", R"({"m":"a"} {"m":1.50} {"m":"b\nc"} {"text":"d"})");
  run({.sink = "path: out\nformat: {type: text, field: /m}"});
  EXPECT_EQ(output(), (Strings{"a", "1.50"}));
  EXPECT_THAT(errors("message"), ElementsAre(HasSubstr("`allow_line_ends`"), HasSubstr("no /m")));
}

TEST_F(LineFormatsTest, JoinedLinesAreWrittenBack) {
  put("a.log", "1 failed\n  at a\n2 done\n");
  const Ran ran = run({.source = "format: {type: text, continuation: '^\\s'}",
                       .sink = "path: out\nformat: {type: text, allow_line_ends: true}"});
  EXPECT_EQ(ran.counts(), "2 read, 2 written, 0 errors, 0 dropped");
  EXPECT_EQ(published_text(folder / "out"), "1 failed\n  at a\n2 done\n");
}

TEST_F(LineFormatsTest, ALineEndThatComesLateMakesNoRecord) {
  const Chain chain{.source = "format: text\nquiet_period: 0s"};
  for (const std::string_view more : {"first", "\r", "\nsecond\n"}) {
    append_text(folder / "in/a.log", more);
    run(chain);
  }
  EXPECT_EQ(output("text"), (Strings{"first", "second"}));
  EXPECT_THAT(errors("code"), IsEmpty());
}

TEST_F(LineFormatsTest, ARestartKnowsTheFieldsInForce) {
  put("a.log", "#Fields: a\n1\n#Fields: b\n2\n");
  run({.source = "format: w3c_log"});
  append_text(folder / "in/a.log", "3\n");
  run({.source = "format: w3c_log"});
  EXPECT_EQ(output(), (Strings{R"({"a":"1"})", R"({"b":"2"})", R"({"b":"3"})"}));
}

TEST(LineSettingsTest, FaultsAreNamed) {
  for (const auto& [format, message] : std::vector<std::pair<std::string, std::string>>{
           {"fixed_width", "'columns' is required"},
           {"{type: fixed_width, columns: [a]}", "`name: value`"},
           {"{type: fixed_width, columns: {a: 0}}", "the width of 'a'"},
           {"{type: fixed_width, columns: {a: 999999, b: 2}}", "add up to more than"},
           {"{type: json, columns: [a]}", "`type: csv or w3c_log or fixed_width`"},
           {"{type: regex, pattern: '(a)'}", "no named group"},
           {"{type: regex, pattern: '(?<a>'}", "not a valid regular expression"},
           {"{type: regex, pattern: '(?<a>1)(?<a>2)'}", "named 'a'"},
           {"{type: text, record_start: a, continuation: b}", "not both"}}) {
    EXPECT_THAT(problems_in(Chain{.source = "format: " + format}.yaml()),
                ElementsAre(HasSubstr(message)));
  }
}

}  // namespace
}  // namespace headrace::test
