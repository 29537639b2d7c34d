#include <fmt/format.h>

#include "tests/support/pipeline_test.h"

namespace headrace::test {
namespace {

using ::testing::ElementsAre;

class TypeConverterTest : public PipelineTest {
 protected:
  // Each case is a JSON value, and either the result or `!` and a part of the error's message.
  void expect(const std::string& how, const std::vector<std::pair<std::string, std::string>>& cases,
              const std::string& first = "text") {
    std::string input;
    Strings results;
    std::vector<::testing::Matcher<std::string>> messages;
    for (const auto& [value, result] : cases) {
      input += fmt::format("{{\"v\":{}}}\n", value);
      if (result.starts_with('!')) {
        messages.push_back(HasSubstr(result.substr(1)));
      } else {
        results.push_back(fmt::format("{{\"v\":{}}}", result));
      }
    }
    put("a", input);
    Chain chain{.stages = {"type: type_converter\nfields:\n  /v: " + how}};
    if (first != "text")
      chain.stages.insert(chain.stages.begin(), "type: type_converter\nfields:\n  /v: " + first);
    run(chain, {.fresh = true});
    EXPECT_EQ(output(), results) << how;
    EXPECT_THAT(errors("message"), ::testing::ElementsAreArray(messages)) << how;
  }

  static Strings problems(const std::string& field) {
    return problems_in(Chain{.stages = {"type: type_converter\nfields:\n  " + field}}.yaml());
  }
};

TEST_F(TypeConverterTest, IntegersAreWholeAndFit) {
  expect("integer", {{R"(" +007 ")", "7"},
                     {R"("-9223372036854775808")", "-9223372036854775808"},
                     {R"("1.0")", "1"},
                     {"1e3", "1000"},
                     {"true", "1"},
                     {R"("  ")", "null"},
                     {"null", "null"},
                     {R"("12abc")", "!cannot convert /v to integer: '12abc' is not a number"},
                     {R"("1,234")", "!`thousands_separator`"},
                     {"1.9", "!not a whole number"},
                     {R"("9223372036854775808")", "!64 bits"},
                     {"[1]", "!not a single value"}});
}

TEST_F(TypeConverterTest, DoublesLoseNoDigitsUnlessAskedTo) {
  expect("double", {{R"("0.1")", "0.1"},
                    {"3", "3.0"},
                    {"9007199254740993", "!would lose digits"},
                    {R"("1e-999")", "!would lose digits"},
                    {R"("1e999")", "!too large"},
                    {R"("NaN")", "!not a number"}});
  expect("{to: double, drop_digits: true}",
         {{"9007199254740993", "9007199254740992.0"}, {R"("1e999")", "!too large"}});
}

TEST_F(TypeConverterTest, DecimalsKeepEveryDigit) {
  expect("decimal",
         {{R"("+00123456789012345678901234567890.10")", "123456789012345678901234567890.10"},
          {R"("-.5")", "-0.5"},
          {R"("5.e2")", "5e2"},
          {R"(".")", "!not a number"}});
}

TEST_F(TypeConverterTest, SeparatorsMustBeInTheirPlaces) {
  expect(R"({to: decimal, decimal_separator: ",", thousands_separator: "."})",
         {{R"("-1.234.567,80")", "-1234567.80"},
          {R"("1234,5")", "1234.5"},
          {"1.5", "1.5"},
          {R"("1.5")", "!not a number"},
          {R"("0.123")", "!not a number"},
          {R"("1234.567")", "!not a number"},
          {R"("1,234.5")", "!not a number"}});
  expect(R"({to: double, decimal_separator: ","})", {{R"("1.234")", "!not a number"}});
  expect("{to: integer, thousands_separator: ’}", {{R"("1’000")", "1000"}});
  expect(R"({to: integer, thousands_separator: "'"})", {{R"("1’000'000")", "1000000"}});
  expect(R"({to: integer, thousands_separator: " "})", {{R"("1\u00A0000\u202F000")", "1000000"}});
  expect("integer", {{R"("1\u00A0000")", "!`thousands_separator`"}});
  expect(R"({to: text, decimal_separator: ","})", {{"1.50", R"("1,50")"}, {R"(" .")", R"(" .")"}});
}

TEST_F(TypeConverterTest, AFaultUnderAWildcardNamesItsField) {
  put("a", R"({"items":[{"n":"1"},{"n":"2","km/h":"x"}]})");
  run({.stages = {"type: type_converter\nfields:\n  /items[*]/*: integer"}});
  EXPECT_THAT(errors("message"), ElementsAre(HasSubstr("convert /items[1]/'km/h' to")));
}

TEST_F(TypeConverterTest, TheHostsZoneAndLocaleChangeNothing) {
  put("a", R"({"t":"31 Mar 2024 02:30","i":"2024-07-01 12:00","n":"1.5"})");
  save(Chain{.stages = {"type: type_converter\nfields:\n"
                        "  /t: {to: datetime, format: dd MMM yyyy HH:mm}\n"
                        "  /i: datetime\n  /n: double",
                        "type: type_converter\nfields:\n  /i: {to: text, format: EEEE HH:mm Z}"}}
           .yaml());
  for (const Strings& host : {Strings{"TZ=Europe/Zurich", "LC_ALL=de_DE.UTF-8"},
                              Strings{"TZ=Asia/Kathmandu", "LC_ALL=C"}}) {
    const Exit exit = run_headrace({"run", "pipeline.yaml", "--fresh"}, folder.path(), host);
    ASSERT_EQ(exit.code, 0) << exit.err;
    EXPECT_EQ(output(),
              Strings{R"({"t":"2024-03-31T02:30:00Z","i":"Monday 12:00 +0000","n":1.5})"});
  }
}

TEST_F(TypeConverterTest, BooleansAreOneOfAFewWords) {
  expect("boolean",
         {{R"("TRUE")", "true"}, {R"("n")", "false"}, {"1", "true"}, {"2", "!is none of"}});
}

TEST_F(TypeConverterTest, TheFirstFormatThatFitsDecides) {
  expect("datetime", {{R"("01/02/2024")", "!set `format`"},
                      {R"("20240131T093000Z")", R"("2024-01-31T09:30:00Z")"},
                      {R"("202401-31T09")", "!set `format`"},
                      {"20240131", "!set `format`"},
                      {R"("2024-01-31T09:30:00.123456000Z")", R"("2024-01-31T09:30:00.123456Z")"},
                      {R"("2024-01-31T09:30:00.1234567Z")", "!finer than a microsecond"}});
  expect("{to: datetime, format: [dd/MM/yyyy, MM/dd/yyyy, iso8601]}",
         {{R"("01/02/2024")", R"("2024-02-01T00:00:00Z")"},
          {R"("01/13/2024")", R"("2024-01-13T00:00:00Z")"},
          {R"("2024-03-04")", R"("2024-03-04T00:00:00Z")"},
          {R"("30/02/2024")", "!date that does not exist"},
          {R"("soon")", R"(!does not match "dd/MM/yyyy" or)"}});
  expect("{to: datetime, format: epoch_seconds, zone: Asia/Tokyo}",
         {{"1706693400.25", R"("2024-01-31T09:30:00.250Z")"},
          {R"("-0.5")", R"("1969-12-31T23:59:59.500Z")"},
          {"1706693400000", "!years 1 to 9999"}});
}

TEST_F(TypeConverterTest, AStatedRuleDecidesWhereTheClocksChange) {
  const std::string skipped = R"("2024-03-31 02:30")";
  const std::string repeated = R"("2024-10-27 02:30")";
  expect("{to: datetime, zone: Europe/Zurich}",
         {{R"("2024-07-01 12:00")", R"("2024-07-01T10:00:00Z")"},
          {R"("2024-10-27 02:30Z")", R"("2024-10-27T02:30:00Z")"},
          {skipped, "!is skipped"},
          {repeated, "!comes twice"}});
  expect("{to: datetime, zone: Europe/Zurich, clock_change: earlier}",
         {{skipped, R"("2024-03-31T00:30:00Z")"}, {repeated, R"("2024-10-27T00:30:00Z")"}});
  expect("{to: datetime, zone: Europe/Zurich, clock_change: later}",
         {{skipped, R"("2024-03-31T01:30:00Z")"}, {repeated, R"("2024-10-27T01:30:00Z")"}});
}

TEST_F(TypeConverterTest, DatetimesGoBackToTextAndCounts) {
  const std::string time = R"("2024-01-31T09:30:00.25Z")";
  expect("{to: text, zone: Asia/Kolkata}", {{time, R"("2024-01-31T15:00:00.250+05:30")"}},
         "datetime");
  expect("{to: text, format: 'h:mm a z', zone: Europe/Zurich}", {{time, R"("10:30 AM CET")"}},
         "datetime");
  expect("{to: integer, format: epoch_milliseconds}", {{time, "1706693400250"}}, "datetime");
  expect("{to: integer, format: epoch_seconds}", {{time, "!not a whole number"}}, "datetime");
  expect("integer", {{time, "!needs a `format`"}}, "datetime");
}

TEST_F(TypeConverterTest, AFailedRecordIsUnchangedAndAMissingFieldStaysMissing) {
  const std::string bad = R"({"a":"1","l":[{"n":"2"},{"n":"x"}]})";
  put("a", bad + R"({"a":"1","A":"2","l":[{"n":"3"},{}]} {})");
  const Ran ran = run(
      {.stages = {"type: type_converter\nfields: {/a: integer, '/l[*]/n': integer, /b: double}"}});
  EXPECT_EQ(output(), (Strings{R"({"a":1,"A":"2","l":[{"n":3},{}]})", "{}"}));
  EXPECT_EQ(errors("record"), Strings{bad});
  EXPECT_THAT(ran.log, HasSubstr("no record had the field /b"));
}

TEST_F(TypeConverterTest, AMessageHidesAFieldThatIsMaskedLater) {
  put("a", R"({"card":" 4111-1111 "})");
  run({.stages = {"type: type_converter\nfields: {/card: integer}",
                  "type: field_masker\nmasks: [{fields: [/card]}]"}});
  EXPECT_THAT(errors("message"), ElementsAre(HasSubstr("[hidden]")));
  EXPECT_THAT(published_text(folder / "errors"), Not(HasSubstr("4111")));
}

TEST_F(TypeConverterTest, FaultySettingsAreRefused) {
  for (const auto& [field, problem] : std::vector<std::pair<std::string, std::string>>{
           {"/a: intger", "Did you mean 'integer'?"},
           {"a: integer", "A path starts with '/'"},
           {"/a: {to: boolean, zone: UTC}", "has no effect"},
           {"/a: {to: datetime, format: YYYY-MM-dd}", "The year is yyyy"},
           {"/a: {to: datetime, format: yyyy-mm-dd}", "M is the month"},
           {"/a: {to: datetime, zone: Mars/Olympus}", "unknown time zone"},
           {"/a: {to: text, format: [yyyy, MM]}", "one format"},
           {"/a: {to: integer, format: yyyy}", "epoch_seconds"},
           {"/a: {to: double, thousands_separator: .}", "are the same"}}) {
    EXPECT_THAT(problems(field), ElementsAre(HasSubstr(problem))) << field;
  }
}

}  // namespace
}  // namespace headrace::test
