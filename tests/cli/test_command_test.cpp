#include <fmt/format.h>

#include "tests/support/pipeline_test.h"

namespace headrace::test {
namespace {

using Json = nlohmann::ordered_json;
using ::testing::ElementsAre;

constexpr const char* kDoubling = "type: expression\nfields:\n  /twice: ${record.n * 2}";
constexpr const char* kLookup =
    "type: database_lookup\nurl: sqlite:absent.db\nquery: SELECT name FROM t WHERE n = :n\n"
    "parameters:\n  n: ${record.n}";

class TestCommand : public PipelineTest {
 protected:
  Exit run_cases(const std::string& cases, Strings more = {}) {
    save(chain.yaml());
    write_text(folder / "pipeline.test.yml", "version: 1\ncases:\n" + indented(cases, 2));
    more.insert(more.begin(), {"test", "pipeline.yaml"});
    return headrace(more);
  }
  Exit run_case(const std::string& settings, Strings more = {}) {
    return run_cases("one:\n" + indented(settings, 2), std::move(more));
  }

  // Each as "stage|item|field|expected|found", or else why the case did not run.
  Strings differences(const std::string& settings, Strings more = {}) {
    more.emplace_back("--json");
    const Exit exit = run_case(settings, more);
    if (exit.code == 2) return {exit.err};
    const Json verdict = Json::parse(exit.out).at("cases").at(0);
    Strings found;
    if (verdict.contains("failure")) found.push_back(verdict["failure"]);
    for (const Json& difference : verdict.at("differences")) {
      Strings parts;
      for (const Json& part : difference) parts.push_back(part);
      found.push_back(fmt::format("{}", fmt::join(parts, "|")));
    }
    EXPECT_EQ(exit.code, found.empty() ? 0 : 1);
    return found;
  }
  Strings differences(const std::string& record, const std::string& expected, const char* match) {
    return differences(fmt::format("records: [{}]\nexpect:\n  sink: {{match: {}, records: [{}]}}",
                                   record, match, expected));
  }

  Chain chain;
};

TEST_F(TestCommand, PrintsADiffAndTouchesNoFile) {
  chain.stages = {kDoubling};
  chain.source += "\nafter_read: delete";
  put("a.json", R"({"n":9})");
  const Exit exit = run_cases(
      "right: {records: [{n: 1}], expect: {sink: [{n: 1, twice: 2}]}}\n"
      "wrong: {text: '{\"n\": 2}', expect: {s1: [{n: 2, twice: 5}]}}");
  EXPECT_EQ(exit.code, 1);
  EXPECT_EQ(exit.out,
            "ok      right\nFAILED  wrong (pipeline.test.yml:4)\n"
            "  s1, record 1, /twice\n    expected  5\n    found     4\n");
  EXPECT_EQ(exit.err, "1 passed, 1 failed\n");
  EXPECT_EQ(headrace({"test", "pipeline.yaml", "--only", "right"}).code, 0);
  EXPECT_EQ(headrace({"test", "pipeline.yaml", "--only", "rihgt"}).code, 2);
  EXPECT_EQ(std::distance(fs::recursive_directory_iterator(folder.path()), {}), 4);
}

TEST_F(TestCommand, ComparesWholeOrderedOrPartially) {
  const std::string record = "{a: 1, b: {c: [1, 2], d: null}}";
  EXPECT_THAT(differences(record, "{b: {d: null, c: [1, 2]}, a: 1}", "whole"), IsEmpty());
  EXPECT_THAT(differences(record, "{b: {c: [1, 3]}, e: null}", "whole"),
              ElementsAre("sink|record 1|/b/c[1]|3|2", "sink|record 1|/b/d|nothing|null",
                          "sink|record 1|/e|null|nothing", "sink|record 1|/a|nothing|1"));
  EXPECT_THAT(differences(record, "{b: {$any: map}, a: 1}", "ordered"),
              ElementsAre("sink|record 1||the order b, a|the order a, b"));
  EXPECT_THAT(differences(record, "{b: {d: null}, e: {$absent: true}}", "partial"), IsEmpty());
  EXPECT_THAT(differences(record, "{a: {$absent: true}, b: {c: [1]}}", "partial"),
              ElementsAre("sink|record 1|/a|nothing|1", "sink|record 1|/b/c|[1]|[1, 2]"));
}

TEST_F(TestCommand, TellsTypesApartAndLeavesValuesOpen) {
  const std::string record =
      "{t: {$datetime: 2024-01-01T01:00:00+01:00}, d: {$decimal: 1.50}, b: {$bytes: AAE=}, "
      "n: 7, s: 'null', $$x: 0.5}";
  EXPECT_THAT(differences(record, record, "ordered"), IsEmpty());
  EXPECT_THAT(
      differences(record, "{t: 2024-01-01T00:00:00Z, d: 1.5, b: AAE=, n: '7', s: null}", "partial"),
      ElementsAre(R"(sink|record 1|/t|"2024-01-01T00:00:00Z"|{$datetime: "2024-01-01T00:00:00Z"})",
                  R"(sink|record 1|/d|1.5|{$decimal: "1.50"})",
                  R"(sink|record 1|/b|"AAE="|{$bytes: "AAE="})", R"(sink|record 1|/n|"7"|7)",
                  R"(sink|record 1|/s|null|"null")"));
  EXPECT_THAT(
      differences(record, "{t: {$any: datetime}, d: {$between: [1, 2]}, s: {$matches: n.*}}",
                  "partial"),
      IsEmpty());
  EXPECT_EQ(
      differences(record,
                  "{t: {$any: text}, n: {$between: [1, 2]}, s: {$matches: ul}, z: {$any: value}}",
                  "partial")
          .size(),
      4);
}

TEST_F(TestCommand, NamesTheOneRecordThatIsMissingOrSurplus) {
  EXPECT_THAT(differences("{n: 1}, {n: 3}", "{n: 1}, {n: 2}, {n: 3}", "whole"),
              ElementsAre("sink|record 2||{n: 2}|nothing"));
  EXPECT_THAT(differences("{n: 1}, {n: 2}, {n: 3}", "{n: 2}, {n: 3}", "whole"),
              ElementsAre("sink|record 1||nothing|{n: 1}"));
  EXPECT_THAT(differences("records: [{n: 1}]\nexpect: {sink: {count: 2, dropped: 1}}"),
              ElementsAre("sink|count||2|1", "sink|dropped||1|0"));
}

TEST_F(TestCommand, AnErrorRecordFailsACaseUnlessItIsExpected) {
  chain.stages = {kDoubling};
  const std::string input = "records: [{n: 1}, {n: x}]\nexpect:\n  sink: {count: 1}\n";
  EXPECT_THAT(differences(input),
              ElementsAre(HasSubstr("s1|error 1||nothing|EXPRESSION for input 2")));
  EXPECT_THAT(differences(input + "  s1: {errors: [{code: EXPRESSION, record: {n: x}}]}"),
              IsEmpty());
  EXPECT_THAT(differences(input + "  s1: {errors: [{code: OTHER, message: elephant}]}"),
              ElementsAre(HasSubstr("|code|OTHER|"), HasSubstr("|message|")));
}

TEST_F(TestCommand, ADestinationDoesNotTakeWhatItRejects) {
  chain.sink = "path: out/${record.n * 2}";
  const std::string input = "records: [{n: x}, {n: 1}]\nexpect:\n  sink: {records: [{n: 1}], ";
  EXPECT_THAT(differences(input + "errors: [OUTPUT_PATH]}"), IsEmpty());
  chain.sink += "\non_error: discard";
  EXPECT_THAT(differences(input + "dropped: 1}"), IsEmpty());
}

TEST_F(TestCommand, GivesParametersAndAttributes) {
  chain.rest = "parameters: {a: 1, b: 1}";
  chain.stages = {
      "type: expression\nfields:\n  /sum: ${a + b}\n  /from: ${record:attribute('k')}\n"
      "attributes: {seen: 'yes'}"};
  EXPECT_THAT(differences("parameters: {a: 10}\nattributes: {k: all}\n"
                          "records: [{}, {$attributes: {k: own}}]\nexpect:\n  sink:\n"
                          "    - {sum: 15, from: all, $attributes: {seen: 'yes'}}\n"
                          "    - {sum: 15, from: own, $attributes: {seen: 'no'}}",
                          {"-p", "a=2", "-p", "b=5"}),
              ElementsAre(R"(sink|record 2|$attributes/seen|"no"|"yes")"));
}

TEST_F(TestCommand, EachCaseStartsWithFreshState) {
  chain.stages = {"type: deduplicate",
                  "type: python\ninit: state['n'] = 0\nscript: |\n  for r in records:\n"
                  "    state['n'] += 1\n    r.value['count'] = state['n']\n    output.write(r)"};
  const std::string both = "{records: [{n: 1}, {n: 1}], expect: {sink: [{n: 1, count: 1}]}}";
  const Exit exit = run_cases(fmt::format("first: {0}\nsecond: {0}", both));
  EXPECT_EQ(exit.code, 0) << exit.out << exit.err;
}

TEST_F(TestCommand, AStandInAnswersForAServer) {
  chain.stages = {kLookup};
  const std::string input = "records: [{n: 1}, {n: 2}, {n: 3}]\n";
  EXPECT_THAT(differences(input + "expect: {sink: []}"),
              ElementsAre(HasSubstr("no answer that fits input 1")));
  EXPECT_THAT(differences(input + "stand_ins:\n  s1:\n    - {when: {n: 1}, set: {/name: Ada}}\n"
                                  "    - {input: 2, drop: true}\n    - {error: LOOKUP_MISSING}\n"
                                  "expect:\n  s1: {errors: [LOOKUP_MISSING], dropped: 1}\n"
                                  "  sink: [{n: 1, name: Ada}]"),
              IsEmpty());
}

TEST_F(TestCommand, HidesMaskedValuesUnlessAsked) {
  chain.stages = {"type: field_masker\nmasks: [{fields: [/card]}]"};
  const std::string wrong =
      "records: [{card: '40001234', copy: is 40001234}]\nexpect: {source: []}";
  EXPECT_THAT(differences(wrong),
              ElementsAre(R"(source|record 1||nothing|{card: "[hidden]", copy: "is [hidden]"})"));
  EXPECT_THAT(differences(wrong, {"--reveal"}), ElementsAre(HasSubstr("40001234")));
}

TEST_F(TestCommand, RefusesACaseThatCouldPassByMistake) {
  for (const auto& [rest, message] : std::initializer_list<std::pair<std::string, std::string>>{
           {"", "pipeline.test.yml:3:3: the case 'one' expects nothing"},
           {"expect: {}", "expects nothing"},
           {"expect: {sink: }", "nothing is expected of 'sink'"},
           {"expect: {sink: {match: partial}}", "nothing is expected of 'sink'"},
           {"expect: {sinc: []}", "pipeline.test.yml:5:14: there is no stage 'sinc'"},
           {"expect: {sink.x: []}", "is not an output"},
           {"expect: {source.events: []}", "a case has no events"},
           {"expect: {sink: {record: []}}", "Did you mean 'records'?"},
           {"expect: {sink: {errors: [{}]}}", "needs a `code` or a `message`"},
           {"expect: {sink: [{n: {$anything: 1}}]}", "'$anything' means nothing here"},
           {"expect: {sink: [{n: {$datetime: soon}}]}", "ISO 8601"},
           {"expect: {sink: []}\ntext: x", "either `records` or `text`"},
           {"expect: {sink: []}\nstand_ins: {source: []}", "only a processor"},
           {"expect: {sink: []}\nparameters: {x: 1}", "no parameter 'x'"}}) {
    const Exit exit = run_case("records: []\n" + rest);
    EXPECT_EQ(exit.code, 2) << rest;
    EXPECT_THAT(exit.err, HasSubstr(message));
  }
  EXPECT_THAT(run_cases("").err, HasSubstr("there are no cases"));
  write_text(folder / "pipeline.test.yml", "version: 2\n");
  EXPECT_THAT(headrace({"test", "pipeline.yaml"}).err, HasSubstr("format version 1, not 2"));
  fs::remove(folder / "pipeline.test.yml");
  EXPECT_EQ(headrace({"test", "pipeline.yaml"}).code, 2);
}

TEST_F(TestCommand, JUnitIsWellFormedWhateverTheData) {
  chain.stages = {kLookup};
  const std::string nasty = R"("<a> ]]> & \" \0 \e \uFFFF \n é")";
  EXPECT_EQ(
      run_cases(fmt::format("{0}:\n  records: [{{{0}: {0}}}]\n  stand_ins: {{s1: [set: {{}}]}}\n"
                            "  expect: {{sink: [{{}}]}}\n"
                            "stops: {{records: [1], expect: {{sink: []}}}}\n"
                            "passes: {{records: [], expect: {{sink: []}}}}",
                            nasty),
                {"--junit", "in/junit.xml"})
          .code,
      1);
  // Expat reads it back.
  EXPECT_THAT(run({.source = "format: {type: xml, auto_lists: true}"}).counts(),
              HasSubstr("1 written, 0 errors"));
  EXPECT_THAT(read_text(folder / "in/junit.xml"),
              HasSubstr(R"(tests="3" failures="1" errors="1")"));
}

}  // namespace
}  // namespace headrace::test
