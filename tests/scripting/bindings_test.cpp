#include <csignal>

#include "tests/scripting/python_test.h"
#include "tests/support/wait_until.h"

namespace headrace::test {
namespace {

class BindingsTest : public PythonTest {
 protected:
  // Also writes the stage's events, with their type and version, to the folder `events`.
  Ran run_with_events(Chain chain, const RunWith& with = {}) {
    chain.rest = R"(  label:
    type: expression
    inputs: [s1.events]
    fields:
      /kind: ${record:eventType()}/${record:eventVersion()}
      /made: ${record:attribute('sdc.event.creation_timestamp')}
  events: {type: local_fs, inputs: [label], path: events}
)" + chain.rest;
    return run(chain, with);
  }
  Strings events(const std::string& field) const {
    return published_field(folder / "events", field);
  }
};

constexpr const char* kSendEvent = R"(event = sdc.createEvent('seen', 2)
event.value['n'] = v['n']
sdcFunctions.toEvent(event)
event.value['n'] = 'changed too late'
)";

TEST_F(BindingsTest, EventsLeaveByTheirOwnOutput) {
  for (const std::size_t chunk : {1, 1000}) {
    const Ran ran =
        run_with_events(for_each(kSendEvent), {.threads = 2, .chunk_bytes = chunk, .fresh = true});
    EXPECT_EQ(seen(), "1 0 2 0 3");
    EXPECT_EQ(events("n"), output("n"));
    EXPECT_EQ(events("kind"), Strings(5, "seen/2"));
    EXPECT_THAT(events("made"), ::testing::Each(::testing::MatchesRegex("[0-9]{13}")));
    EXPECT_EQ(ran.counts(), "5 read, 10 written, 0 errors, 0 dropped");
    EXPECT_EQ(ran.summary["created"], 5);
  }
}

TEST_F(BindingsTest, EventsNeedNoListener) {
  const Ran ran = run(for_each(kSendEvent));
  EXPECT_EQ(ran.counts(), "5 read, 5 written, 0 errors, 0 dropped");
  EXPECT_EQ(ran.summary["created"], 0);
}

TEST_F(BindingsTest, AnExceptionTakesBackItsRecordsEventsAndRepeatsNone) {
  const std::string send = "for r in records:\n  v = r.value\n" + indented(kSendEvent, 2);
  for (const char* rest : {"", "for r in records:\n"}) {
    run_with_events(python(send + rest + "  1 / r.value['n']\n  output.write(r)"), {.fresh = true});
    EXPECT_EQ(events("n"), (Strings{"1", "2", "3"})) << rest;
  }
}

TEST_F(BindingsTest, AnEventFromInitWaitsForABatchAndOneFromDestroyIsReported) {
  const Ran ran = run_with_events(for_each("pass", R"(init: sdc.toEvent(sdc.createEvent('up', 1))
destroy: sdc.toEvent(sdc.createEvent('down', 1)))"),
                                  {.chunk_bytes = 1});
  EXPECT_EQ(events("kind"), Strings{"up/1"});
  EXPECT_THAT(ran.log, HasSubstr("1 not sent"));
}

TEST_F(BindingsTest, OnlyAnEventCanBeSentAsOne) {
  run_with_events(for_each("sdc.toEvent(record)"));
  EXPECT_EQ(errors("code").size(), 5);
  EXPECT_THAT(errors("message"), ::testing::Each(HasSubstr("`sdc.createEvent` makes one")));
}

TEST_F(BindingsTest, GivesParametersAndHelpers) {
  put("a", R"({"a":{"b":[null,7]}})");
  Chain chain = for_each(R"(sdc.importLock()
sdc.importUnlock()
assert sdc.getFieldNull(record, '/a/b[0]') is sdc.NULL_INTEGER
v['a']['b'][1] += 1
record.value = sdc.createMap(True)
record.value['all'] = [sdc.userParams, sdc.pipelineParameters(), sdc.isPreview(), sdc.isStopped()]
made = sdc.createRecord('id')
made.value = v
record.value['all'] += [sdc.getFieldNull(made, path) for path in ('/a/b[1]', '/missing')])",
                         "user_params:\n  limit: 3\n  place: in ${city}");
  chain.rest += "\nparameters: {city: Oslo}";
  run(chain);
  EXPECT_THAT(errors("message"), IsEmpty());
  EXPECT_EQ(output("all"),
            Strings{R"([{"limit":"3","place":"in Oslo"},{"city":"Oslo"},false,false,8,null])"});
}

TEST_F(BindingsTest, AttributesAndTheHeaderReachTheNextStage) {
  put("a", "{}");
  const Chain set = for_each("record.attributes = {'errorCode': 'E1'}\nrecord.attributes['n'] = 1");
  const Chain get = for_each(
      "v['all'] = [record.attributes, record.errorCode, record.errorStage, "
      "record.trackingId == record.sourceId]");
  run({.stages = {set.stages[0], get.stages[0]}});
  EXPECT_EQ(output("all"), Strings{R"([{"errorCode":"E1","n":"1","offset":"0"},"E1",null,true])"});
}

TEST_F(BindingsTest, ARecordKnowsTheStagesThatItPassed) {
  put("a", "{}");
  run({.stages = {for_each("pass").stages[0],
                  for_each("v['route'] = [record.stageCreator, record.stagesPath]").stages[0]}});
  EXPECT_EQ(output("route"), Strings{R"(["source","source:s1"])"});
}

TEST_F(BindingsTest, AScriptThatWaitsLearnsOfAStop) {
  save(for_each("import time\nprint('waiting')\nwhile not sdc.isStopped(): time.sleep(0.01)")
           .yaml());
  ChildProcess child = start({"run", "pipeline.yaml"});
  ASSERT_TRUE(wait_until([&] { return child.err().contains("waiting"); }));
  child.signal(SIGINT);
  EXPECT_EQ(child.wait(), 0);
  EXPECT_EQ(seen(), "1 0 2 0 3");
}

TEST_F(BindingsTest, TheStubDescribesExactlyTheRealNames) {
  put("a", "{}");
  run(python(R"(import ast, inspect, sdc
def compare(declared, real):
  nodes = {getattr(n, 'name', None) or n.target.id: n for n in declared
           if isinstance(n, ast.FunctionDef | ast.ClassDef | ast.AnnAssign)}
  names = {name for name in dir(real) if name[0] != '_' and hasattr(real, name)}
  assert names == set(nodes), names ^ set(nodes)
  for name, node in nodes.items():
    thing = getattr(real, name)
    if isinstance(node, ast.ClassDef):
      instance = getattr(sdc, name.lower())
      assert isinstance(instance, thing), name
      yield from compare(node.body, instance)
    elif isinstance(node, ast.FunctionDef) and not node.decorator_list:
      assert callable(thing), name
      if inspect.isfunction(code := getattr(thing, '__func__', thing)):
        assert code.__code__.co_argcount == len(node.args.posonlyargs + node.args.args), name
        assert len(code.__defaults__ or ()) == len(node.args.defaults), name
    yield name
with open(sdc.userParams['stub']) as stub:
  record.value['checked'] = list(compare(ast.parse(stub.read()).body, sdc))
output.write(record))",
             "mode: record\nuser_params:\n  stub: " HEADRACE_SOURCE_DIR "/scripting/sdc.pyi"));
  EXPECT_THAT(errors("message"), IsEmpty());
  EXPECT_THAT(output("checked"), ::testing::ElementsAre(HasSubstr("stagesPath")));
}

}  // namespace
}  // namespace headrace::test
