#include <fmt/format.h>

#include "runtime/pipeline/reference.h"
#include "tests/support/pipeline_test.h"

namespace headrace::test {
namespace {

using ::testing::ElementsAre;
using ::testing::StartsWith;

// The stage's first setting is on line 9, in column 5.
Strings stage_problems(const std::string& settings) {
  return problems_in(Chain{.stages = {settings}}.yaml());
}

auto problem(const std::string& place, const std::string& words) {
  return ::testing::AllOf(StartsWith(place + ": "), HasSubstr(words));
}

TEST(ValidationTest, ListsEveryProblemInOrderWithItsPlaceAndAHint) {
  EXPECT_THAT(problems_in(R"(version: 1
stages:
  source:
    type: directory
    path: in
    patern: "*.csv"
    format: {type: cvs}
  sink:
    type: local_fs
    inputs: [source, sorce]
    max_bytes: lots
rules:
  r: {link: sink, condition: "true"}
)"),
              ElementsAre("6:5: unknown setting 'patern' | Did you mean 'pattern'?",
                          problem("7:20", "; not 'cvs' | Did you mean 'csv'?"),
                          problem("8:3", "'path' is required"),
                          "10:22: there is no stage 'sorce' | Did you mean 'source'?",
                          problem("11:16", "a size such as 500 KB"),
                          problem("13:13", "'sink' is not an output")));
}

TEST(ValidationTest, PointsIntoExpressionsPathsAndScripts) {
  EXPECT_THAT(
      stage_problems("type: filter\ncondition: >-\n  ${'é' == 'a' &&\n  'é' == str:trimm('a')}"),
      ElementsAre(problem("12:14", "Did you mean 'str:trim'?")));
  EXPECT_THAT(stage_problems("type: expression\nfields: {total: x}"),
              ElementsAre(problem("10:14", "A path starts with '/': /total")));
  EXPECT_THAT(stage_problems("type: python\nscript: |\n  x = 1\n  y = )"),
              ElementsAre(problem("12:11", "Python cannot parse this")));
}

TEST(ValidationTest, CatchesSettingsThatWouldSilentlyDoNothing) {
  EXPECT_THAT(stage_problems("type: filter\ncondition: record.n > 1"),
              ElementsAre(problem("10:16", "a condition is one ${...} expression")));
  EXPECT_THAT(stage_problems("type: field_masker\nmasks: [{fields: [/a], regex: x}]"),
              ElementsAre(problem("10:35", "'regex' has no effect when style is variable_length")));
  EXPECT_THAT(stage_problems("type: field_masker\nmasks: []"), ElementsAre(HasSubstr("required")));
  EXPECT_THAT(stage_problems("type: field_masker\n"
                             "masks: [{fields: [/a], style: regex, regex: (a), show_groups: [2]}]"),
              ElementsAre(HasSubstr("the regex has only 1 group")));
  EXPECT_THAT(stage_problems("type: filter\ncondition: 'true'\ncondition: 'false'"),
              ElementsAre(problem("11:5", "'condition' is given twice")));
  EXPECT_THAT(problems_in(Chain().yaml() + "---\nrules: {}\n"),
              ElementsAre(HasSubstr("a second YAML document")));
}

TEST(ValidationTest, ChecksTheGraph) {
  EXPECT_THAT(stage_problems("type: fitler"),
              ElementsAre(problem("9:11", "Did you mean 'filter'?")));
  EXPECT_THAT(
      problems_in(R"(version: 1
stages:
  one: {type: directory, path: in, format: csv}
  two: {type: directory, path: in, format: csv}
  pick: {type: stream_selector, inputs: [one], routes: {a: "true"}}
  loop: {type: filter, inputs: [pick.a, loop], condition: "true"}
  sink: {type: trash, inputs: [pick]}
)"),
      ElementsAre(problem("4:3", "second origin"),
                  problem("5:3", "no stage takes the records of 'pick.default'"),
                  problem("6:41", "closes a loop"), problem("7:32", "Use pick.a or pick.default")));
}

TEST(ValidationTest, AFileThatIsNoPipelineGetsAMessage) {
  EXPECT_THAT(problems_in("version: 1\nstages: {a: [}\n"),
              ElementsAre(problem("2:14", "not valid YAML")));
  EXPECT_THAT(problems_in("version: 2\n"),
              ::testing::Contains(HasSubstr("needs a newer Headrace")));
  for (const std::string& text :
       Strings{"", "words", "[1]", "\xFF", "a: &a [*a]", std::string(9000, '['),
               "version: 1\nstages: {a: 1, b: , c: []}\nrules: {r: 1}\nerrors: []"}) {
    EXPECT_THAT(problems_in(text), Not(IsEmpty())) << text;
  }
}

TEST(ValidationTest, EachStagesExampleLoads) {
  for (const auto& [name, type] : catalogue()) {
    std::string yaml = "version: 1\nstages:\n";
    if (type.role != Role::Origin) yaml += "  source: {type: directory, path: in, format: csv}\n";
    yaml += fmt::format("  example:\n    type: {}\n{}", name, indented(type.info.example, 4));
    if (type.role != Role::Origin) yaml += "    inputs: [source]\n";
    EXPECT_THAT(problems_in(yaml),
                ::testing::Each(HasSubstr("no stage takes the records of 'example")));
  }
}

TEST(ValidationTest, ANullMarkerThatYamlWouldSwallowIsRefused) {
  EXPECT_THAT(problems_in(Chain{.source = "format: {type: csv, null: NULL}"}.yaml()),
              ElementsAre(HasSubstr("Put it in quotes")));
}

TEST(ValidationTest, TheReferenceIsUpToDate) {
  EXPECT_EQ(read_text(HEADRACE_SOURCE_DIR "/docs/reference.md"), reference_markdown())
      << "Run scripts/generate-docs";
}

}  // namespace
}  // namespace headrace::test
