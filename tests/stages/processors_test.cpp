#include "tests/support/pipeline_test.h"

namespace headrace::test {
namespace {

using ProcessorsTest = PipelineTest;

TEST_F(ProcessorsTest, AFilterDropsOnPurposeAndRejectsWhatItCannotJudge) {
  put("a", R"([{"n":1},{"n":5},{"n":"many"}])");
  EXPECT_EQ(run({.stages = {"type: filter\ncondition: ${record.n * 2 > 4}"}}).counts(),
            "3 read, 1 written, 1 errors, 1 dropped");
  EXPECT_EQ(output("n"), Strings{"5"});
  EXPECT_EQ(errors("record"), Strings{R"({"n":"many"})"});
}

TEST_F(ProcessorsTest, EachExpressionSeesThoseBeforeIt) {
  put("a", R"({"n":2,"m":{}})");
  run({.stages = {"type: expression\nfields:\n  /n: ${record.n + 1}\n  /m/twice: ${record.n * 2}\n"
                  "  /m/self: ${record.m}\nattributes:\n  tag: n=${record.n}",
                  "type: expression\nfields:\n  /tag: ${record:attribute('tag')}"}});
  EXPECT_EQ(output(), Strings{R"({"n":3,"m":{"twice":6,"self":{"twice":6}},"tag":"n=3"})"});
}

TEST_F(ProcessorsTest, AFailedExpressionRejectsTheRecord) {
  put("a", R"({"n":2})");
  run({.stages = {"type: expression\nfields:\n  /n: ${record.n + 1}\n  /no/such: x"}});
  EXPECT_EQ(errors("message"),
            Strings{"cannot set /no/such: the map or list to hold it does not exist"});
  EXPECT_THAT(output(), IsEmpty());
}

TEST_F(ProcessorsTest, ASelectorCopiesToEveryMatchingRouteAndMergingRestoresOrder) {
  put("a", R"([{"n":6,"m":{}},{"n":1},{"n":3,"m":{}},{"n":2,"m":{}},{"n":7}])");
  const Ran ran = run_yaml(R"(version: 1
stages:
  source: {type: directory, path: in, format: json}
  pick:
    type: stream_selector
    inputs: [source]
    routes: {two: "${record.n % 2 == 0}", three: "${record.n % 3 == 0}"}
  mark: {type: expression, inputs: [pick.two], fields: {/m/by: two}}
  sink: {type: local_fs, inputs: [mark, pick.three], path: out}
  rest: {type: trash, inputs: [pick.default]}
)",
                           folder.path());
  EXPECT_EQ(output(), (Strings{R"({"n":6,"m":{"by":"two"}})", R"({"n":6,"m":{}})",
                               R"({"n":3,"m":{}})", R"({"n":2,"m":{"by":"two"}})"}));
  EXPECT_EQ(ran.counts(), "5 read, 4 written, 0 errors, 2 dropped");
  EXPECT_EQ(ran.summary["created"], 1);
}

TEST_F(ProcessorsTest, AStageDoesNotChangeWhatItsSiblingReads) {
  put("a", R"({"m":{"card":"1234"}})");
  run_yaml(R"(version: 1
stages:
  source: {type: directory, path: in, format: json}
  hide: {type: field_masker, inputs: [source], masks: [{fields: [/m/card]}]}
  sink: {type: local_fs, inputs: [hide, source], path: out}
)",
           folder.path());
  EXPECT_EQ(output("m"), (Strings{R"({"card":"xxxx"})", R"({"card":"1234"})"}));
}

}  // namespace
}  // namespace headrace::test
