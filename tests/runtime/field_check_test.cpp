// A field that no record can have is a problem before the run, and one that some may have is not.
#include "tests/support/pipeline_test.h"

namespace headrace::test {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;

constexpr const char* kColumns = "format: {type: csv, columns: [id, Price, card, card]}";

Strings problems(std::string source, Strings stages) {
  return problems_in(Chain{std::move(source), std::move(stages)}.yaml());
}

std::string filter(const std::string& condition) {
  return "type: filter\ncondition: ${" + condition + "}";
}

TEST(FieldCheck, PointsAtTheNameAndSuggestsANearOne) {
  EXPECT_THAT(problems(kColumns, {filter("record.id > 0 && record.prise > 1")}),
              ElementsAre("10:42: no record that reaches 's1' has the field /prise | "
                          "Did you mean 'Price'?"));
  EXPECT_THAT(problems(kColumns, {"type: type_converter\nfields:\n  /weight/net: integer"}),
              ElementsAre("11:7: no record that reaches 's1' has the field /weight | "
                          "Its input has only: card, id, Price."));
}

TEST(FieldCheck, KnowsTheFormatsThatNameTheirFields) {
  for (const auto& [format, field] : {std::pair("text", "text"),
                                      {"apache_log", "extra"},
                                      {"{type: regex, pattern: '(?<level>.+)'}", "level"},
                                      {"{type: fixed_width, columns: {zip: 5, '': 1}}", "zip"},
                                      {"{type: csv, columns: ['*', ' ']}", "column_2"}}) {
    const std::string source = std::string("format: ") + format;
    EXPECT_THAT(problems(source, {filter(std::string("record.") + field)}), IsEmpty()) << format;
    EXPECT_THAT(problems(source, {filter("record.other")}), ElementsAre(HasSubstr("/other")))
        << format;
  }
}

TEST(FieldCheck, SaysNothingWhereOnlyTheInputTells) {
  for (const char* source :
       {"format: csv", "format: json", "format: xml", "format: {type: w3c_log, columns: [a]}",
        "format: text\nrecursive: true"}) {
    EXPECT_THAT(problems(source, {filter("record.other")}), IsEmpty()) << source;
  }
}

TEST(FieldCheck, MatchesNamesAsLooselyAsAnyStage) {
  EXPECT_THAT(problems(kColumns, {filter("record.PRICE > record:value('/card#2')"),
                                  "type: keep_fields\nfields: ['/card#2', /i*]",
                                  "type: field_masker\nmasks: [{fields: [/card, /id, /x*]}]"}),
              IsEmpty());
}

TEST(FieldCheck, LetsAnExpressionAllowForAbsence) {
  for (const char* condition : {"record.other == null", "record:exists('/other')", "empty record.x",
                                "record:valueOrDefault('/other', true)"}) {
    EXPECT_THAT(problems(kColumns, {filter(condition)}), IsEmpty()) << condition;
  }
}

TEST(FieldCheck, FollowsWhatStagesAddAndDrop) {
  const std::string adds = "type: expression\nfields:\n  /a: ${record.id}\n  /b: ${record.a}";
  EXPECT_THAT(problems(kColumns, {adds, filter("record.b > record.id")}), IsEmpty());
  EXPECT_THAT(problems(kColumns, {"type: expression\nfields:\n  /a: ${record.a}"}),
              ElementsAre(HasSubstr("/a")));
  EXPECT_THAT(problems("format: json", {"type: keep_fields\nfields: [/card, /user/name]",
                                        filter("record.user.age > 1"),
                                        "type: field_masker\nmasks: [{fields: [/cart]}]"}),
              ElementsAre(EndsWith("'s3' has the field /cart | Did you mean 'card'?")));
}

TEST(FieldCheck, ForgetsAfterAStageThatMayAddAnything) {
  for (const char* stage : {"type: flatten", "type: expression\nfields: {/: '${record.id}'}"})
    EXPECT_THAT(problems(kColumns, {stage, filter("record.other")}), IsEmpty()) << stage;
}

TEST(FieldCheck, CountsGuardsAndAnyOneInput) {
  const auto sink_needs = [](const std::string& field) {
    return problems_in(R"(version: 1
stages:
  source: {type: directory, path: in, format: text}
  more: {type: expression, inputs: [source], fields: {/added: 1}}
  events: {type: trash, inputs: [source.events], required_fields: [/type]}
  sink: {type: trash, inputs: [source, more], required_fields: [)" +
                       field + "]}");
  };
  EXPECT_THAT(sink_needs("/added"), IsEmpty());
  EXPECT_THAT(sink_needs("/addde"), ElementsAre(HasSubstr("'sink' has the field /addde")));
}

}  // namespace
}  // namespace headrace::test
