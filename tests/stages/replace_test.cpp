// The modes of `local_fs` that swap a result in.
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "runtime/execution/reset.h"
#include "runtime/execution/run.h"
#include "tests/support/faulty_disk.h"
#include "tests/support/pipeline_test.h"
#include "tests/support/wait_until.h"

namespace headrace::test {
namespace {

using ::testing::ElementsAre;

const std::string kReplace = "partition_by: [/k]\nmode: replace";
const std::string kOverwrite = "partition_by: [/k]\nmode: overwrite_partitions";
const std::string kNamed = "file: r.csv";

Chain writing(const std::string& sink) {
  return {.source = "format: csv\nquiet_period: 0s",
          .sink = "path: out\nformat: csv\n" + sink,
          .rest = ""};
}

class ReplaceTest : public PipelineTest {
 protected:
  Ran load(const std::string& rows, const std::string& sink) {
    put("a", rows);
    return run(writing(sink));
  }
  Strings files() const { return published_texts(folder / "out"); }
};

TEST_F(ReplaceTest, ReplaceDropsPartitionsThatOverwriteKeeps) {
  load("n,k\n1,a\n2,b\n", "partition_by: [/k]");
  load("n,k\n3,b\n4,c\n", kOverwrite);
  EXPECT_EQ(files(), (Strings{"n\n1\n", "n\n3\n", "n\n4\n"}));
  load("n,k\n5,b\n", kReplace);
  EXPECT_EQ(files(), Strings{"n\n5\n"});
  EXPECT_FALSE(fs::exists(folder / "out/k=a"));
}

TEST_F(ReplaceTest, ARenamedStageKeepsTheOtherPartitions) {
  load("n,k\n1,a\n2,b\n", kOverwrite);
  put("a", "n,k\n3,b\n");
  std::string yaml = writing(kOverwrite).yaml();
  run_yaml(yaml.replace(yaml.find("sink:"), 4, "table"), folder.path());
  EXPECT_EQ(files(), (Strings{"n\n1\n", "n\n3\n"}));
}

TEST_F(ReplaceTest, APartitionsDataGoesWhoeverWroteIt) {
  for (const char* name : {"k=a%20b/data_0.csv", "k=a%20b/notes.txt", "k=c/data_0.csv", "mine.csv",
                           "other=1/data_0.csv", "sub/k=c/data_0.csv"})
    write_text(folder / "out" / name, name);
  load("n,k\n1,a b\n", kOverwrite);
  EXPECT_EQ(files(), (Strings{"n\n1\n", "k=a%20b/notes.txt", "k=c/data_0.csv", "mine.csv",
                              "other=1/data_0.csv", "sub/k=c/data_0.csv"}));
  const Ran ran = load("n,k\n2,a b\n", kReplace);
  EXPECT_EQ(files(), (Strings{"n\n2\n", "k=a%20b/notes.txt", "mine.csv", "other=1/data_0.csv",
                              "sub/k=c/data_0.csv"}));
  EXPECT_THAT(ran.log, HasSubstr("2 file(s) stay"));
}

TEST_F(ReplaceTest, APlainFolderLosesOnlyFilesWithOurNamesAndPrefix) {
  load("n\n1\n", "prefix: other_");
  load("n\n1\n2\n", "");
  fs::remove_all(folder / ".headrace");
  write_text(folder / "out/z.csv", "mine");
  load("n\n3\n", "mode: replace");
  EXPECT_EQ(files(), (Strings{"n\n3\n", "n\n1\n", "mine"}));
}

TEST_F(ReplaceTest, ALaterFileWithAReplacedOnesNameStays) {
  write_text(folder / "out/k=a/data_0.csv", "old");
  load("n,k\n1,a\n", kOverwrite);
  write_text(folder / "out/k=a/data_0.csv", "later");
  load("n,k\n2,b\n", kOverwrite);
  EXPECT_EQ(files(), (Strings{"n\n1\n", "later", "n\n2\n"}));
}

TEST_F(ReplaceTest, InputIsNeverReplaced) {
  write_text(folder / "out/k=a/data.csv", "n,k\n1,a\n");
  fs::create_symlink(folder / "out/k=a/data.csv", folder / "in/link");
  EXPECT_THAT(run(writing(kReplace)).reason(), HasSubstr("which the pipeline reads"));
  EXPECT_EQ(files(), Strings{"n,k\n1,a\n"});
  EXPECT_THAT(hidden_files(folder / "out"), IsEmpty());
}

TEST_F(ReplaceTest, ARunWithTooManyErrorsChangesNothing) {
  load("n,k\n1,a\n", kReplace);
  EXPECT_NE(load("n,k\n2,a\nbad\nworse\n", kReplace).outcome(), "finished");
  EXPECT_EQ(files(), Strings{"n\n1\n"});
  EXPECT_THAT(hidden_files(folder / "out"), IsEmpty());
}

TEST_F(ReplaceTest, ANamedFileKeepsItsPermissionsAndMayEndUpEmpty) {
  write_text(folder / "out/r.csv", "old");
  const fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder / "out/r.csv", owner_only);
  load("n\n1\n", kNamed);
  EXPECT_EQ(read_text(folder / "out/r.csv"), "n\n1\n");
  EXPECT_EQ(fs::status(folder / "out/r.csv").permissions(), owner_only);
  Chain chain = writing(kNamed);
  chain.stages = {"type: filter\ncondition: ${record.n > 1}"};
  run(chain);
  EXPECT_EQ(files(), Strings{""});
}

TEST_F(ReplaceTest, ANewFieldInANamedCsvIsAnErrorRecord) {
  put("a", R"({"a":1,"b":2} {"b":3} {"a":4,"c":5} {"b":6,"a":7})");
  for (const std::size_t chunk : {1, 1000}) {
    run({.sink = "path: out\nformat: csv\n" + kNamed}, {.chunk_bytes = chunk});
    EXPECT_EQ(files(), Strings{"a,b\n1,2\n,3\n7,6\n"});
    EXPECT_EQ(errors("record"), Strings{R"({"a":4,"c":5})"});
  }
}

TEST_F(ReplaceTest, SettingsAreChecked) {
  for (const auto& [sink, problem] : std::map<std::string, std::string>{
           {"path: out\nfile: a.json\nmode: append", "cannot be appended"},
           {"path: out\nfile: ../a", "no '/'"},
           {"path: out\nfile: a.csv", "would hold JSON"},
           {"path: out\nfile: a.gz", "not be compressed"},
           {"path: out\nfile: a\nmax_records: 1", "rolling files"},
           {"path: out\nmode: overwrite_partitions", "no partitions"},
           {"path: out/${record.a}\nmode: replace", "`path` varies"}}) {
    EXPECT_THAT(problems_in(Chain{.sink = sink}.yaml()), ElementsAre(HasSubstr(problem)));
  }
}

TEST_F(ReplaceTest, NoOtherDestinationMayAppendFiles) {
  const auto problems_beside = [](const std::string& other) {
    return problems_in(
        "version: 1\nstages:\n  in: {type: directory, path: in, format: csv}\n"
        "  result: {type: local_fs, inputs: [in], path: out, file: r.json}\n"
        "  other: {type: local_fs, path: other, " +
        other + "}");
  };
  EXPECT_THAT(problems_beside("inputs: [in]"), ElementsAre(HasSubstr("'other' appends")));
  EXPECT_THAT(problems_beside("inputs: [in], mode: replace"), IsEmpty());
  EXPECT_THAT(problems_beside("inputs: [result.events]"), IsEmpty());
}

TEST_F(ReplaceTest, ARunThatLosesItsGroupsChangesNothing) {
  load("n\n1\n", kNamed);
  put("a", "n,k\n1,a\n2,a\n3,a\n4,b\n5,b\n");
  Chain chain = writing(kNamed);
  chain.stages = {"type: aggregate\ngroup_by: [/k]\nfields: {/n: count}",
                  "type: type_converter\nfields: {/k: integer}"};
  EXPECT_THAT(run(chain).reason(), HasSubstr("2 of 2 groups were rejected"));
  EXPECT_EQ(files(), Strings{"n\n1\n"});
}

TEST_F(ReplaceTest, AMisspeltPartitionFieldChangesNothing) {
  load("n,k\n1,a\n", kReplace);
  const Ran ran = load("n,key\n2,a\n", kReplace);
  EXPECT_THAT(ran.summary["causes"].dump(), HasSubstr("the field /k is missing"));
  EXPECT_EQ(files(), Strings{"n\n1\n"});
}

TEST_F(ReplaceTest, ANamedFileKeepsItsGroup) {
  const fs::path file = folder / "out/r.csv";
  write_text(file, "old");
  const gid_t group = ::getegid() + 1;
  if (::chown(file.c_str(), ::geteuid(), group) != 0) GTEST_SKIP() << "no other group to give it";
  load("n\n1\n", kNamed);
  struct stat status{};
  ASSERT_EQ(::stat(file.c_str(), &status), 0);
  EXPECT_EQ(status.st_gid, group);
  EXPECT_EQ(files(), Strings{"n\n1\n"});
}

TEST_F(ReplaceTest, AStoppedOrKilledRunLeavesTheOldResult) {
  load("n,k\n1,a\n", kReplace);
  for (const int signal : {SIGTERM, SIGKILL}) {
    // The run waits for the end of the last line.
    put("a", "n,k\n2,a\n3");
    Chain chain = writing(kReplace);
    chain.source = "format: csv\nquiet_period: 1h";
    save(chain.yaml());
    ChildProcess child = start({"run", "pipeline.yaml", "--checkpoint-interval", "10"});
    ASSERT_TRUE(wait_until([&] { return !hidden_files(folder / "out").empty(); })) << child.err();
    child.signal(signal);
    child.wait();
    EXPECT_EQ(files(), Strings{"n\n1\n"});
    EXPECT_EQ(hidden_files(folder / "out").empty(), signal == SIGTERM);
  }
  load("n,k\n4,b\n", kReplace);
  EXPECT_EQ(files(), Strings{"n\n4\n"});
  EXPECT_THAT(hidden_files(folder / "out"), IsEmpty());
}

class SwapTest : public ::testing::TestWithParam<Fault> {
 protected:
  // Fails each disk operation in turn. Recovery must leave all of one result or all of the other.
  static void sweep(const std::string& sink, const Strings& expected) {
    const std::string yaml = writing(sink).yaml();
    bool has_swapped = false;
    std::string failed = "none yet";
    for (int failing = 0; !failed.empty() && !HasFailure(); ++failing) {
      const TempFolder folder;
      const auto run_on = [&](FaultyDisk&& disk, const char* rows) {
        write_text(folder / "in/a", rows);
        run_yaml(yaml, folder.path(), {.files = &disk});
        return disk.failed();
      };
      run_on(FaultyDisk(), "n,k\n1,a\n2,b\n");
      const Strings old = published_texts(folder / "out");
      failed = run_on(FaultyDisk(GetParam(), failing), "n,k\n3,b\n4,c\n");
      SCOPED_TRACE(fmt::format("operation {}: {}", failing, failed));
      // Either the finisher, or the start of a run that then fails.
      if (FaultyDisk disk; failing % 2 == 0) reset_state(folder / ".headrace/pipeline", disk);
      if (failing % 2 == 1) run_on(FaultyDisk(), "n,k\n5,b\nbad\nworse\n");

      const Strings found = published_texts(folder / "out");
      has_swapped |= found != old;
      EXPECT_EQ(found, has_swapped ? expected : old);
      EXPECT_THAT(hidden_files(folder / "out"), IsEmpty());
    }
    EXPECT_TRUE(has_swapped);
  }
};

TEST_P(SwapTest, WholeTable) { sweep(kReplace, {"n\n3\n", "n\n4\n"}); }
TEST_P(SwapTest, NamedFile) { sweep(kNamed, {"n,k\n3,b\n4,c\n"}); }

INSTANTIATE_TEST_SUITE_P(Faults, SwapTest, ::testing::Values(Fault::Error, Fault::PowerCut),
                         [](const auto& fault) {
                           return fault.param == Fault::Error ? "Error" : "PowerCut";
                         });

}  // namespace
}  // namespace headrace::test
