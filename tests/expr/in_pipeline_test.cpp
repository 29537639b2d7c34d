#include <fmt/format.h>

#include <string>

#include "tests/support/pipeline_test.h"

namespace headrace::test {
namespace {

using ::testing::ElementsAre;

class ExpressionInPipeline : public PipelineTest {
 protected:
  // "matches: text", which must not depend on how the work was divided.
  std::string alert(const std::string& rule) {
    const Chain chain{.rest = "rules:\n  r:\n" + indented(rule, 4)};
    const auto alerts = run(chain, {.fresh = true}).summary["alerts"];
    EXPECT_EQ(run(chain, {.threads = 4, .chunk_bytes = 16, .fresh = true}).summary["alerts"],
              alerts);
    if (alerts.empty()) return "none";
    return fmt::format("{}: {}", alerts[0]["matches"].dump(), alerts[0]["text"].get<std::string>());
  }
  std::string drift(const std::string& call) {
    return alert("condition: ${drift:" + call + "}\nalert: ${alert:info()}");
  }
};

TEST_F(ExpressionInPipeline, DriftComparesEachRecordWithTheOneBefore) {
  put("a", R"({"a":1,"b":2}
{"a":10000000000,"b":2}
{"b":2,"a":1}
{"b":2,"c":1}
{"b":"2","c":1,"a":1}
)");
  EXPECT_EQ(drift("size('/', true)"), "1: the size of / changed: was 2, is 3");
  EXPECT_EQ(drift("names('/', true)"), "2: the names of / changed: c was added, a was removed");
  EXPECT_EQ(drift("order('/', true)"), "3: the order of / changed: was [a, b], is [b, a]");
  EXPECT_EQ(drift("type('/b', true)"), "1: the type of /b changed: was LONG, is STRING");
  EXPECT_EQ(drift("type('/a', true)"), "none");
  EXPECT_EQ(drift("type('/a', false)"), "2: the type of /a changed: was LONG, is missing");
  EXPECT_EQ(alert("condition: ${drift:size('/', true) && drift:size('/', true)}\nalert: grew"),
            "1: grew: the size of / changed: was 2, is 3");
}

TEST_F(ExpressionInPipeline, AlertInfoTellsWhatAnyRuleFound) {
  put("a", "{\"a\":1}\n{\"a\":1,\"b\":2}\n");
  EXPECT_EQ(alert("type: drift\nalert: ${alert:info()}"), alert("type: drift"));
  put("b", "{\n");
  const Ran ran =
      run({.rest = "rules: {r: {type: errors, alert: '<${alert:info()}>'}}"}, {.fresh = true});
  EXPECT_EQ(ran.summary["alerts"][0]["text"], "<1 of 3 records were rejected>");
}

TEST_F(ExpressionInPipeline, FactsAboutThePipelineAndTheRoute) {
  put("a", "{\"n\":1}\n");
  run_yaml(R"(version: 1
title: Orders
parameters: {limit: 5}
stages:
  source: {type: directory, path: in, format: json}
  left: {type: expression, inputs: [source], fields: {/side: left}}
  right: {type: expression, inputs: [source], fields: {/side: right}}
  both: {type: expression, inputs: [left, right], fields: {/n: 2}}
  tell:
    type: expression
    inputs: [both]
    fields:
      /told: >-
        ${pipeline:id()} ${pipeline:title()} ${runtime:conf('limit')} ${record:creator()}
        ${record:path()} ${pipeline:startTime() <= time:now()} ${job:id()}${record:errorPipeline()}
  sink: {type: local_fs, inputs: [tell], path: out}
)",
           folder.path());
  const std::string told = "pipeline Orders 5 source source:both true UNDEFINED";
  EXPECT_THAT(output("told"), ElementsAre(told, told));
}

TEST_F(ExpressionInPipeline, TheErrorDestinationSeesTheDetails) {
  put("a", "{\"n\":-1}\n");
  run({.stages = {"type: expression\nfields: {/n: '${math:sqrt(record.n)}'}"},
       .rest = "max_errors: 100%\nerrors:\n  type: local_fs\n  path: "
               "errors/${record:errorPipeline()}-${record:errorStageLabel()}-${record:errorTime() "
               "== time:dateTimeToMilliseconds(record.time)}"});
  EXPECT_THAT(published_field(folder / "errors/pipeline-s1-true", "message"),
              ElementsAre(HasSubstr("infinite or undefined")));
}

TEST_F(ExpressionInPipeline, ValidateUnderlinesTheWholeFault) {
  save(Chain{.sink = "path: é/${str:toUper(record.a)}"}.yaml());
  EXPECT_THAT(headrace({"validate", "pipeline.yaml"}).err,
              HasSubstr("|     path: é/${str:toUper(record.a)}\n"
                        "      |               ^^^^^^^^^^\n"
                        "      Did you mean 'str:toUpper'?"));
}

}  // namespace
}  // namespace headrace::test
