#include <csignal>

#include "tests/support/pipeline_test.h"
#include "tests/support/wait_until.h"

namespace headrace::test {
namespace {

using nlohmann::json;

class CommandsTest : public PipelineTest {
 protected:
  CommandsTest() {
    put("a.csv", "n,x\n1,a\nbad\n,\n2,b\n");
    save(chain.yaml());
  }

  Chain chain{.source = "format: csv",
              .stages = {"type: expression\nfields:\n  /n: ${record.n * 2}\n  /new: hello"}};
};

TEST_F(CommandsTest, RunReportsOnStandardErrorAndPrintsJsonOnRequest) {
  const Exit exit = headrace({"run", "pipeline.yaml", "--json", "--threads", "2"});
  EXPECT_EQ(exit.code, 0);
  EXPECT_EQ(Ran{nlohmann::ordered_json::parse(exit.out)}.counts(),
            "4 read, 2 written, 1 errors, 1 dropped");
  EXPECT_THAT(exit.err, ::testing::ContainsRegex("source +4 +2 +1 +1\n"));
  EXPECT_THAT(exit.err, HasSubstr("1 at source: the row has 1 field(s), but the header has 2"));
  EXPECT_EQ(output("n"), (Strings{"2", "4"}));
}

TEST_F(CommandsTest, AProgressBarShowsOnlyOnATerminal) {
  // A run must last a moment before the bar is drawn.
  chain.stages = {"type: python\nmode: record\nscript: import time; time.sleep(0.1)"};
  save(chain.yaml());
  ChildProcess on_terminal({"script", "-qec", "\"$PROGRAM\" run pipeline.yaml", "/dev/null"},
                           folder.path(), {"PROGRAM=" HEADRACE_BINARY});
  EXPECT_EQ(on_terminal.wait(), 0);
  EXPECT_THAT(on_terminal.out(), HasSubstr("####] 100%  4 read, 1 error"));
  EXPECT_THAT(headrace({"run", "pipeline.yaml", "--fresh"}).err, Not(HasSubstr("####")));
}

TEST_F(CommandsTest, ASecondRunSaysWhyItSkips) {
  EXPECT_EQ(headrace({"run", "pipeline.yaml"}).out, "");
  EXPECT_THAT(
      headrace({"run", "pipeline.yaml"}).err,
      HasSubstr("Skipped 1 file as already read; the pipeline has not changed since. --fresh"));
  chain.stages.clear();
  save(chain.yaml());
  EXPECT_THAT(headrace({"run", "pipeline.yaml"}).err, HasSubstr("the pipeline has changed since"));
  headrace({"run", "pipeline.yaml", "--fresh"});
  EXPECT_EQ(output("n"), (Strings{"1", "2"}));
}

TEST_F(CommandsTest, ResetForgetsTheInputAndKeepsTheOutput) {
  EXPECT_EQ(json::parse(headrace({"reset", "pipeline.yaml", "--json"}).out)["reset"], false);
  headrace({"run", "pipeline.yaml"});
  EXPECT_EQ(headrace({"reset", "pipeline.yaml"}).code, 0);
  headrace({"run", "pipeline.yaml"});
  EXPECT_EQ(output("n"), (Strings{"2", "4", "2", "4"}));
}

TEST_F(CommandsTest, ParameterPathsStartAtTheCurrentFolderAndOthersAtTheFile) {
  write_text(folder / "sub/convert.yaml", example_pipeline("convert"));
  const Exit exit =
      headrace({"run", "sub/convert.yaml", "-p", "input=in", "-p", "to=csv", "--state", "kept"});
  EXPECT_EQ(exit.code, 0) << exit.err;
  EXPECT_EQ(published_text(folder / "sub/out/records"), "n,x\n1,a\n2,b\n");
  EXPECT_TRUE(fs::exists(folder / "kept/state.db"));
  EXPECT_FALSE(fs::exists(folder / "sub/.headrace"));
}

TEST_F(CommandsTest, RejectingMostRecordsExitsWithOne) {
  put("a.csv", "n,x\n1,a\nbad\nworse\n");
  save(example_pipeline("convert"));
  const Exit exit = headrace({"run", "pipeline.yaml"});
  EXPECT_EQ(exit.code, 1);
  EXPECT_THAT(exit.err, HasSubstr("2 of 3 records were rejected"));
}

TEST_F(CommandsTest, AWrongCommandExitsWithTwoAndTouchesNothing) {
  write_text(folder / "bad.yaml", "version: 1\n");
  for (const Strings& command : std::vector<Strings>{{},
                                                     {"walk"},
                                                     {"run"},
                                                     {"run", "missing.yaml"},
                                                     {"run", "bad.yaml"},
                                                     {"run", "pipeline.yaml", "--threads", "0"},
                                                     {"run", "pipeline.yaml", "-p", "novalue"},
                                                     {"run", "pipeline.yaml", "-p", "unknown=1"},
                                                     {"preview", "pipeline.yaml", "--stage", "s9"},
                                                     {"reset", "missing.yaml"},
                                                     {"stages", "pyton"},
                                                     {"eval", "${1 +}"},
                                                     {"eval", "${1}", "--record", "{"}}) {
    const Exit exit = headrace(command);
    EXPECT_EQ(exit.code, 2) << ::testing::PrintToString(command);
    EXPECT_NE(exit.err, "");
  }
  EXPECT_FALSE(fs::exists(folder / ".headrace"));
}

TEST_F(CommandsTest, ASignalEndsFollowingCleanly) {
  for (const int signal : {SIGINT, SIGTERM}) {
    fs::remove_all(folder / "out");
    ChildProcess child = start({"run", "pipeline.yaml", "--follow", "--fresh", "--json"});
    ASSERT_TRUE(wait_until([&] { return !hidden_files(folder / "out").empty(); }));
    child.signal(signal);
    EXPECT_EQ(child.wait(), 0);
    EXPECT_EQ(json::parse(child.out())["outcome"], "stopped");
    EXPECT_EQ(output("n"), (Strings{"2", "4"}));
    EXPECT_THAT(hidden_files(folder.path()), IsEmpty());
  }
}

TEST_F(CommandsTest, ValidateLooksAtFoldersOnlyWithConnect) {
  fs::remove_all(folder / "in");
  EXPECT_EQ(headrace({"validate", "pipeline.yaml"}).out,
            "pipeline.yaml is valid: 3 stages, 0 rules.\n"
            "  sink: exactly once\n  error records: exactly once\n");
  const Exit exit = headrace({"validate", "pipeline.yaml", "--connect", "--json"});
  EXPECT_EQ(exit.code, 2);
  EXPECT_THAT(exit.err, HasSubstr("pipeline.yaml:3:3: cannot read the folder"));
  EXPECT_EQ(json::parse(exit.out)["problems"][0]["line"], 3);
}

TEST_F(CommandsTest, PreviewMarksChangesAndWritesNothing) {
  chain.source += "\nafter_read: delete";
  save(chain.yaml());
  const auto before = published_files(folder.path());
  const Exit exit = headrace({"preview", "pipeline.yaml"});
  EXPECT_EQ(exit.code, 0);
  for (const char* part : {"s1 (expression): 2 in, 2 out", R"(~ /n = 4, was "2")",
                           R"(+ /new = "hello")", "error CSV_SHORT_ROW"}) {
    EXPECT_THAT(exit.out, HasSubstr(part));
  }
  const json one =
      json::parse(headrace({"preview", "pipeline.yaml", "-n", "1", "--stage", "s1", "--json"}).out);
  EXPECT_EQ(one["stages"][0]["in"], 1);
  EXPECT_EQ(one["stages"][0]["rows"][0]["outputs"][0]["changes"].dump(),
            R"({"/n":"changed","/new":"added"})");
  EXPECT_EQ(published_files(folder.path()), before);
}

TEST_F(CommandsTest, PreviewDoesNotCallMergedRecordsDropped) {
  chain.stages = {"type: aggregate\nfields: {/rows: count}"};
  save(chain.yaml());
  EXPECT_THAT(headrace({"preview", "pipeline.yaml"}).out,
              HasSubstr("s1 (aggregate): 2 in, 1 out, 0 rejected, 0 dropped, 1 merged"));
}

TEST_F(CommandsTest, EvalPrintsJson) {
  EXPECT_EQ(headrace({"eval", "${record.a * 2}", "--record", R"({"a":21})"}).out, "42\n");
  EXPECT_EQ(headrace({"eval", "${record:attribute('k')}", "--attribute", "k=a=b"}).out,
            "\"a=b\"\n");
  EXPECT_EQ(headrace({"eval", "${record.a * 2}", "--record", R"({"a":"x"})"}).code, 1);
}

TEST_F(CommandsTest, StagesListsAndDescribes) {
  EXPECT_THAT(headrace({"stages"}).out, ::testing::ContainsRegex("python +processor"));
  EXPECT_THAT(headrace({"stages", "directory"}).out, HasSubstr("| `after_read` |"));
  EXPECT_EQ(json::parse(headrace({"stages", "--json"}).out)["guards"][0]["key"], "inputs");
  EXPECT_THAT(headrace({"--version"}).out, ::testing::MatchesRegex("[0-9]+\\.[0-9]+\\.[0-9]+\n"));
}

}  // namespace
}  // namespace headrace::test
