#include "runtime/state/state_store.h"
#include "tests/support/pipeline_test.h"
#include "tests/support/wait_until.h"

namespace headrace::test {
namespace {

class StateTest : public PipelineTest {
 protected:
  StateTest() { put("input-file", "1\n2\n"); }

  const fs::path state = folder / ".headrace/pipeline";
};

TEST_F(StateTest, KeepsBytesByOwnerAndKey) {
  const std::string bytes("\0\xFF", 2);
  StateStore(state, FileSystem::real(), false)
      .commit({{{"a", "k"}, bytes}, {{"a", "empty"}, ""}, {{"b", "k"}, "x"}});
  StateStore store(state, FileSystem::real(), false);
  store.commit({{{"b", "k"}, std::nullopt}});
  EXPECT_EQ(store.get("a", "k"), bytes);
  EXPECT_EQ(store.get("a", "empty"), "");
  EXPECT_EQ(store.owners(), Strings{"a"});
}

TEST_F(StateTest, OnlyOneRunHoldsIt) {
  save(Chain().yaml());
  {
    const StateStore held(state, FileSystem::real(), false);
    for (const char* command : {"run", "reset"}) {
      const Exit exit = headrace({command, "pipeline.yaml"});
      EXPECT_EQ(exit.code, 1);
      EXPECT_THAT(exit.err, HasSubstr("already running"));
    }
  }
  EXPECT_EQ(run({}).summary["written"], 2);
}

TEST_F(StateTest, DamageStopsTheRunUntilTheUserStartsOver) {
  run({});
  const std::string sound = read_text(state / "state.db");
  std::string altered = sound;
  for (std::size_t at = 0; (at = altered.find("input-file", at)) != std::string::npos;)
    altered[at] = 'o';
  for (const std::string& damaged :
       {std::string(), sound.substr(0, sound.size() / 2), std::string(5000, 'x'), altered}) {
    write_text(state / "state.db", damaged);
    EXPECT_THAT(run({}).reason(), HasSubstr("the saved state is damaged"));
    EXPECT_EQ(output(), (Strings{"1", "2"}));
  }
  EXPECT_EQ(run({}, {.fresh = true}).summary["written"], 2);
  EXPECT_EQ(read_text(state / "state.db.damaged"), altered);
}

TEST_F(StateTest, LosingAFileWithCommittedRecordsStopsTheRun) {
  // The input is deleted only once a checkpoint covers it, with the output still open.
  const Chain chain{.source = "format: json\nafter_read: delete\nquiet_period: 0s",
                    .sink = "path: out\nmax_age: 0\nmax_idle: 0"};
  save(chain.yaml());
  {
    const ChildProcess killed =
        start({"run", "pipeline.yaml", "--follow", "--checkpoint-interval", "10"});
    ASSERT_TRUE(wait_until([&] { return fs::is_empty(folder / "in"); }));
  }
  fs::resize_file(hidden_files(folder / "out").at(0), 1);
  EXPECT_THAT(run(chain).reason(), HasSubstr("held committed records, and is cut short"));
}

TEST_F(StateTest, RenamingStagesRepeatsNothing) {
  run({});
  put("more", "3\n");
  run_yaml(R"(version: 1
stages:
  renamed: {type: directory, path: in, format: json}
  also_renamed: {type: local_fs, inputs: [renamed], path: out}
)",
           folder.path());
  EXPECT_EQ(output(), (Strings{"1", "2", "3"}));
}

}  // namespace
}  // namespace headrace::test
