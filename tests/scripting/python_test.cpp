#include "tests/scripting/python_test.h"

#include <csignal>

#include "tests/support/wait_until.h"

namespace headrace::test {
namespace {

// ThreadSanitizer delivers a signal only at a library call, which an endless loop never makes.
#ifdef __SANITIZE_THREAD__
constexpr bool kSignalsAreDeferred = true;
#else
constexpr bool kSignalsAreDeferred = false;
#endif

TEST_F(PythonTest, UntouchedValuesKeepTheirDigits) {
  const char* json =
      R"({"a":1.10,"b":123456789012345678901234567890,"c":[1E2,{"d":null}],"e":"é"})";
  put("a", json);
  run(for_each("for name in v: v[name] = v[name]"));
  EXPECT_EQ(output(), Strings{json});
}

TEST_F(PythonTest, DigitsSurviveACopyToAnotherField) {
  put("a", R"({"a":0.12345678901234567890123,"b":1e400})");
  run(for_each("v['c'] = v['a']\nv['d'] = [v['b']]"));
  EXPECT_EQ(output(), Strings{R"({"a":0.12345678901234567890123,"b":1e400,)"
                              R"("c":0.12345678901234567890123,"d":[1e400]})"});
}

TEST_F(PythonTest, PythonValuesBecomeFields) {
  put("a", "{}");
  run(for_each(R"(import datetime, decimal
v.update(a=2**70, b=decimal.Decimal('1.10'), c=datetime.date(2020, 1, 2), d=b'hi')
v.update(e=(True, None), f={'g': 0.5}))"));
  EXPECT_EQ(output(), Strings{R"({"a":1180591620717411303424,"b":1.10,"c":"2020-01-02T00:00:00Z",)"
                              R"("d":"aGk=","e":[true,null],"f":{"g":0.5}})"});
}

TEST_F(PythonTest, AValueBehavesAsADict) {
  put("a", R"({"a":1,"b":{"l":[1]},"c":3})");
  run(for_each(R"(assert isinstance(v, dict)
v['b']['l'].append(v.pop('a'))
del v['c']
v['seen'] = ['a' in v, v.get('a', 7), len(v), list(v.keys()), v == {'b': {'l': [1, 1]}}])"));
  EXPECT_EQ(output(), Strings{R"({"b":{"l":[1,1]},"seen":[false,7,1,["b"],true]})"});
}

TEST_F(PythonTest, AValueCanBeDumpedAsJson) {
  put("a", R"({"a":1,"b":{"l":[1.5]}})");
  run(for_each("import json\nv['text'] = json.dumps(record.value)"));
  EXPECT_THAT(errors("message"), IsEmpty());
  EXPECT_EQ(output("text"), Strings{R"({"a": 1, "b": {"l": [1.5]}})"});
}

TEST_F(PythonTest, JsonTakesAValueWhateverItsOptions) {
  put("a", R"({"b":{"l":[1]},"a":null})");
  run(for_each(R"(import io, json
class Own(json.JSONEncoder):
  def default(self, o): return 'unknown'
def dumped(value, **options):
  file = io.StringIO()
  json.dump(value, file, **options)
  return file.getvalue(), json.dumps(value, **options), json.dumps([{'in': value}], **options)
for options in {}, {'default': str}, {'cls': Own}, {'indent': 2}, {'sort_keys': True}:
  assert dumped(v, **options) == dumped({'b': {'l': [1]}, 'a': None}, **options), options
v['text'] = json.dumps(v['b']))"));
  EXPECT_THAT(errors("message"), IsEmpty());
  EXPECT_EQ(output("text"), Strings{R"({"l": [1]})"});
}

TEST_F(PythonTest, EverydayDictCodeWorksOnAValue) {
  put("a", R"({"a":1,"b":{"c":[{"d":2}]}})");
  run(for_each(R"(import copy
def leaves(x):
  if isinstance(x, dict): return [leaf for k, item in x.iteritems() for leaf in leaves(item)]
  return [leaf for item in x for leaf in leaves(item)] if isinstance(x, list) else [x]
assert leaves(v) == [1, 2]
assert v.has_key('a') and v['b'].has_key('c') and not record.attributes.has_key('a')
assert {**v} == v == {'a': 0} | v and list(reversed(v)) == ['b', 'a'] and '%(a)s' % v == '1'
copy.deepcopy(v)['b'].clear()
v |= {'e': 3}
for name in v.keys():
  if name == 'a': del v[name])"));
  EXPECT_THAT(errors("message"), IsEmpty());
  EXPECT_EQ(output(), Strings{R"({"b":{"c":[{"d":2}]},"e":3})"});
}

TEST_F(PythonTest, DatetimesAndDecimalsGoBothWays) {
  put("a", "{}");
  const Chain make = for_each(R"(from datetime import datetime
from decimal import Decimal
v.update(t=datetime.fromisoformat('2020-01-02T03:04:05.000006+02:00'), d=[Decimal('0.10')]))");
  const Chain change = for_each(R"(from datetime import timedelta
v['seen'] = f"{v['t'].isoformat()} {v['d']}"
v['t'] += timedelta(days=1)
v['d'][0] *= 3)");
  run({.stages = {make.stages[0], change.stages[0]}});
  EXPECT_EQ(output(), Strings{R"({"t":"2020-01-03T01:04:05.000006Z","d":[0.30],)"
                              R"("seen":"2020-01-02T01:04:05.000006+00:00 [Decimal('0.10')]"})"});
}

TEST_F(PythonTest, WhatNoFieldCanHoldCostsItsRecord) {
  run(for_each(
      "loop = []\nloop.append(loop)\nv['x'] = [1, float('nan'), loop, '\\ud800'][v['n']]"));
  EXPECT_EQ(seen(), "0 0");
  EXPECT_EQ(errors("code"), Strings(3, "SCRIPT_EXCEPTION"));
}

TEST_F(PythonTest, AnExceptionGivesItsLineAndCostsOneRecord) {
  for (const std::size_t chunk : {1, 20, 1000}) {
    run(for_each("v['half'] = 'done'\nv['n'] = 6 // v['n']"),
        {.chunk_bytes = chunk, .fresh = true});
    EXPECT_EQ(seen(), "6 3 2");
    EXPECT_EQ(errors("record"), Strings(2, R"({"n":0})"));
    EXPECT_THAT(errors("message"), ::testing::Each(HasSubstr("script line 4: ZeroDivisionError")));
  }
}

TEST_F(PythonTest, RecordsThatAScriptNeverReachedAreOfferedAgain) {
  for (const char* script : {
           "try:\n  for r in records:\n    1 / r.value['n']\n    output.write(r)\nexcept "
           "Exception:\n  pass",
           "for r in list(records):\n  1 / r.value['n']\n  output.write(r)",
           "for r in sorted(records[:], key=lambda r: r.value['n']):\n  1 / r.value['n']\n  "
           "output.write(r)",
           "good = [r for r in records if 1 / r.value['n']]\nfor r in good:\n  output.write(r)",
           "for r in records:\n  1 / r.value['n']\nfor r in records:\n  output.write(r)",
           "for i in range(len(records)):\n  1 / records[i].value['n']\n  output.write(records[i])",
           "for r in records:\n  if not r.value['n']: raise SystemExit\n  output.write(r)",
       }) {
    run(python(script), {.fresh = true});
    EXPECT_EQ(seen(), "1 2 3") << script;
  }
}

TEST_F(PythonTest, ARecordThatAPlainLoopPassedIsNotOfferedTwice) {
  run(for_each("state['calls'] += 1\nif v['n'] == 1: continue\n1 / v['n']\nv['n'] = state['calls']",
               "init: state['calls'] = 0"));
  EXPECT_EQ(seen(), "3 5");
}

TEST_F(PythonTest, ARecordNeitherWrittenNorRejectedIsDropped) {
  EXPECT_EQ(run(for_each("if not v['n']: continue")).counts(),
            "5 read, 3 written, 0 errors, 2 dropped");
}

TEST_F(PythonTest, AScriptThatReadsNothingLosesNothing) {
  run(python("pass"));
  EXPECT_EQ(errors("code"), Strings(5, "SCRIPT_UNREAD"));
}

TEST_F(PythonTest, RecordModeTakesOneAtATime) {
  run(python("record.value['n'] = 6 // record.value['n'] * len(records)\noutput.write(record)",
             "mode: record"));
  EXPECT_EQ(seen(), "6 3 2");
  EXPECT_EQ(errors("code").size(), 2);
}

TEST_F(PythonTest, RunsAScriptInDataCollectorsStyle) {
  const Ran ran = run(python(R"(for record in sdc.records:
  try:
    if record.value['n'] == 0:
      raise ValueError('zero')
    made = sdcFunctions.createRecord(record.sourceId + ':new')
    made.value = {'n': record.attributes['filename'], 'none': NULL_STRING}
    sdc.output.write(record)
    record.value['n'] = -1
    output.write(made)
  except Exception as e:
    log.warn('{} at {}', e.message, record.attributes['offset'])
    error.write(record, e.message))"));
  EXPECT_EQ(seen(), "1 a 2 a 3 a");
  EXPECT_EQ(errors("message"), Strings(2, "zero"));
  EXPECT_EQ(ran.log, "warning: s1: zero at 8\nwarning: s1: zero at 24\n");
  EXPECT_EQ(ran.summary["created"], 3);
}

TEST_F(PythonTest, StateIsRestoredAfterInit) {
  const Chain chain = for_each("state['sum'] += v['n']\nv['n'] = state['sum']", R"(init: |
  state['sum'] = 100
  state['unsavable'] = lambda: 0
destroy: print('sum', state['sum'], state['unsavable']()))");
  EXPECT_THAT(run(chain).log, HasSubstr("state['unsavable'] cannot be saved"));
  put("b", R"({"n":10})");
  EXPECT_THAT(run(chain).log, HasSubstr("sum 116 0"));
  EXPECT_EQ(seen(), "101 101 103 103 106 116");
  run(chain, {.fresh = true});
  EXPECT_EQ(seen(), "101 101 103 103 106 116");
}

TEST_F(PythonTest, ARecordCanBeKeptAcrossBatchesAndRuns) {
  const Chain chain = python(R"(for record in records:
  if 'last' in state: output.write(state['last'])
  state['last'] = record)");
  run(chain, {.threads = 3, .chunk_bytes = 1});
  put("b", R"({"n":4})");
  run(chain);
  EXPECT_EQ(seen(), "1 0 2 0 3");
}

TEST_F(PythonTest, WhatIsKeptOfARecordOutlivesItsBatch) {
  put("a", R"({"n":1,"m":{"l":[1]}}
{"n":2,"m":{"l":[2]}}
{"n":3,"m":{"l":[3]}})");
  const Ran ran = run(for_each("kept.append((v, v['m']['l'], record.attributes, v.items()))\n"
                               "whole.append(record)",
                               R"(init: kept, whole = [], []
destroy: |
  for (v, l, attributes, items), record in zip(kept, whole):
    l.append(v.pop('n'))
    print(dict(items), attributes['filename'], record.value == v, record.sourceId[-4:]))"),
                      {.threads = 2, .chunk_bytes = 1});
  EXPECT_THAT(ran.log, HasSubstr("{'m': {'l': [1, 1]}} a True a::0"));
  EXPECT_THAT(ran.log, HasSubstr("{'m': {'l': [3, 3]}} a True ::44"));
  EXPECT_EQ(output("m"), (Strings{R"({"l":[1]})", R"({"l":[2]})", R"({"l":[3]})"}));
}

TEST_F(PythonTest, AKeptRecordMayHoldWhatPythonsOwnTypesCannot) {
  const std::string digits(5000, '7');
  put("a", "{\"n\":" + digits + "}\n{\"n\":1}");
  Chain chain = python(R"(for record in records:
  if 'last' in state: output.write(state['last'])
  state['last'] = record)");
  chain.stages.insert(chain.stages.begin(),
                      "type: expression\nfields:\n"
                      "  /t: ${time:millisecondsToDateTime(253402300800000)}");
  EXPECT_EQ(run(chain, {.chunk_bytes = 1}).outcome(), "finished");
  EXPECT_THAT(output(), ::testing::ElementsAre(
                            ::testing::AllOf(HasSubstr(digits), HasSubstr("10000-01-01"))));
}

TEST_F(PythonTest, TwoStagesNeverSeeEachOthersBatch) {
  // Long enough for Python to hand the GIL to another thread.
  const std::string stage = for_each("for _ in range(200000): pass\nv['n'] += 1").stages[0];
  run({.stages = {stage, stage}}, {.threads = 4, .chunk_bytes = 1});
  EXPECT_EQ(seen(), "3 2 4 2 5");
}

TEST_F(PythonTest, AFaultThatIsNoRecordsFailsTheRun) {
  EXPECT_THAT(run(for_each("pass", "init: 1 / 0")).reason(),
              HasSubstr("init line 1: ZeroDivision"));
  EXPECT_THAT(run(python("import no_such_module")).reason(),
              HasSubstr("script line 1: ModuleNotFound"));
  EXPECT_EQ(seen(), "");
}

TEST_F(PythonTest, ATimeLimitEndsAScriptThatNeverReturns) {
  if (kSignalsAreDeferred) GTEST_SKIP() << "ThreadSanitizer holds signals back";
  for (const char* body : {"while True: pass", "import time; time.sleep(1000)",
                           "import re; re.match('(a*)*b', 'a' * 80)"}) {
    const Ran ran = run(for_each(body, "time_limit: 100ms"));
    EXPECT_THAT(ran.reason(), HasSubstr("`time_limit` (script line 3)")) << body;
  }
  run(for_each("pass"));
  EXPECT_EQ(seen(), "1 0 2 0 3");
}

TEST_F(PythonTest, ATimeLimitHoldsOnAnyThread) {
  if (kSignalsAreDeferred) GTEST_SKIP() << "ThreadSanitizer holds signals back";
  for (int round = 0; round < 5; ++round) {
    const Ran ran = run(for_each("while v['n'] == 3: pass", "time_limit: 200ms"),
                        {.threads = 4, .chunk_bytes = 8, .fresh = true});
    EXPECT_THAT(ran.reason(), HasSubstr("`time_limit` (script line 3)"));
  }
}

TEST_F(PythonTest, WhatInitTiesToItsThreadWorksInEveryBatch) {
  run(for_each("v['n'] = db.execute('select ? + 1', [v['n']]).fetchone()[0]",
               "init: import sqlite3; db = sqlite3.connect(':memory:')"),
      {.threads = 4, .chunk_bytes = 8});
  EXPECT_EQ(seen(), "2 1 3 1 4");
}

TEST_F(PythonTest, AScriptThatCannotBeInterruptedEndsTheProcess) {
  save(for_each("sum(range(10**18))", "time_limit: 100ms").yaml());
  const Exit exit = headrace({"run", "pipeline.yaml"});
  EXPECT_EQ(exit.code, 1);
  EXPECT_THAT(exit.err, HasSubstr("cannot be interrupted"));
  run(for_each("pass"));
  EXPECT_EQ(seen(), "1 0 2 0 3");
}

TEST_F(PythonTest, CtrlCStopsAnEndlessScript) {
  if (kSignalsAreDeferred) GTEST_SKIP() << "ThreadSanitizer holds signals back";
  save(for_each("import signal\nprint('looping')\nwhile True: pass", "time_limit: 1h").yaml());
  ChildProcess child = start({"run", "pipeline.yaml"});
  ASSERT_TRUE(wait_until([&] { return child.err().contains("looping"); }));
  child.signal(SIGINT);
  EXPECT_EQ(child.wait(), 0);
  EXPECT_THAT(child.err(), HasSubstr("'s1' was interrupted (script line 5)"));
  EXPECT_EQ(seen(), "");
}

}  // namespace
}  // namespace headrace::test
