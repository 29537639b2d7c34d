// `database_table` with `mode: replace`.
#include <csignal>

#include "tests/database/database_test.h"

namespace headrace::test {
namespace {

using ::testing::ElementsAre;

class DatabaseReplaceTest : public DatabaseTest {
 protected:
  void SetUp() override {
    DatabaseTest::SetUp();
    if (IsSkipped() || HasFailure()) return;
    sql("CREATE TABLE t (id integer PRIMARY KEY CHECK (id <> 13)); INSERT INTO t VALUES (1), (2)");
  }

  std::string replacing(const std::string& name = "t") const {
    return table(name) + "mode: replace\n";
  }
  Strings rows(const std::string& name = "t") const {
    return sql("SELECT id FROM " + name + " ORDER BY id");
  }
};

TEST_P(DatabaseReplaceTest, EachRunSwapsInAllOfItsInputAndKeepsTheTable) {
  sql("CREATE VIEW v AS SELECT id FROM t");
  put("a.json", as_lines(id_records(2, 5)));
  save({.sink = replacing()});
  finish();
  EXPECT_EQ(rows("v"), ids(2, 5));

  put("b.json", as_lines(id_records(12, 14)));
  EXPECT_EQ(finish(), "5 read, 4 written, 1 errors, 0 dropped");
  EXPECT_THAT(rows("v"), ElementsAre("2", "3", "4", "12"));
}

TEST_P(DatabaseReplaceTest, TwoStagesFillOneCreatedTable) {
  put("a.json", as_lines(id_records(0, 2)));
  const std::string sink = replacing("made") + "create: true\nindexes: [[id]]";
  save({.sink = sink, .more_stages = "again:\n  inputs: [source]\n" + indented(sink, 2)});
  for (int run = 0; run < 2; ++run) {
    finish();
    EXPECT_THAT(rows("made"), ElementsAre("0", "0", "1", "1"));
  }
}

TEST_P(DatabaseReplaceTest, NoInputKeepsTheRowsButAnEmptyResultDoesNot) {
  save({.sink = replacing()});
  headrace({"run", "pipeline.yaml"});
  EXPECT_EQ(rows(), ids(1, 3));

  save({.source = stage("database_query") + "query: SELECT id FROM t WHERE id > 2",
        .sink = replacing()});
  finish();
  EXPECT_THAT(rows(), IsEmpty());
}

TEST_P(DatabaseReplaceTest, TooManyErrorsKeepTheRows) {
  put("a.json", as_lines({R"({"id":7})", R"({"id":13})", R"({"id":13})"}));
  PipelineTest::save(fmt::format(
      "version: 1\nmax_errors: 1\nstages:\n  source:\n{}  sink:\n    inputs: [source]\n{}",
      indented(Route().source, 4), indented(replacing(), 4)));
  const Exit exit = headrace({"run", "pipeline.yaml"});
  EXPECT_EQ(exit.code, 1) << exit.err;
  EXPECT_EQ(rows(), ids(1, 3));
}

TEST_P(DatabaseReplaceTest, RefusesATableThatAnotherRefersTo) {
  sql("CREATE TABLE child (id integer REFERENCES t ON DELETE CASCADE); "
      "INSERT INTO child VALUES (1)");
  put("a.json", as_lines(id_records(1, 2)));
  save({.sink = replacing()});
  const Exit exit = headrace({"run", "pipeline.yaml"});
  EXPECT_EQ(exit.code, 1);
  EXPECT_THAT(exit.err, HasSubstr("the table 'child' has a foreign key to it"));
  EXPECT_EQ(rows("child"), ids(1, 2));
  EXPECT_EQ(rows(), ids(1, 3));
}

TEST_P(DatabaseReplaceTest, RefusesAPartitionThatAnotherTableRefersTo) {
  if (is_sqlite()) GTEST_SKIP() << "SQLite has no partitions";
  sql("CREATE TABLE whole (id integer PRIMARY KEY) PARTITION BY RANGE (id); "
      "CREATE TABLE part PARTITION OF whole DEFAULT; INSERT INTO whole VALUES (1); "
      "CREATE TABLE child (id integer REFERENCES whole ON DELETE CASCADE); "
      "INSERT INTO child VALUES (1)");
  put("a.json", as_lines(id_records(1, 2)));
  save({.sink = replacing("part")});
  EXPECT_THAT(headrace({"run", "pipeline.yaml"}).err, HasSubstr("'child' has a foreign key"));
  EXPECT_EQ(rows("child"), ids(1, 2));
}

TEST_P(DatabaseReplaceTest, ReadersAndInterruptedRunsKeepTheOldRows) {
  // The script holds the run at the last file. The error file shows a checkpoint before that.
  put("a.json", as_lines(id_records(10, 20)));
  put("b.json", as_lines(id_records(20, 21)));
  save({.stages = {fmt::format("type: python\nscript: |\n  import os, time\n"
                               "  for record in records:\n"
                               "    while record.value['id'] == 20 and not os.path.exists('{}'):\n"
                               "      time.sleep(0.005)\n"
                               "    output.write(record)",
                               (folder / "go").native())},
        .sink = replacing(),
        .errors = "type: local_fs\npath: errors\nmax_records: 1"});
  for (const int signal : {SIGKILL, SIGTERM}) {
    fs::remove_all(folder / "errors");
    // With more threads, one may start the script on the last file before it delivers the first.
    const auto run = launch({"--checkpoint-interval", "0", "--threads", "1"});
    ASSERT_TRUE(wait_until([&] { return !published_files(folder / "errors").empty(); }))
        << run->err();
    EXPECT_EQ(rows(), ids(1, 3));
    run->signal(signal);
    run->wait();
    EXPECT_EQ(rows(), ids(1, 3));
  }
  write_text(folder / "go", "");
  EXPECT_EQ(finish(), "11 read, 10 written, 1 errors, 0 dropped");
  EXPECT_EQ(rows().size(), 10);
}

INSTANTIATE_TEST_SUITE_P(Drivers, DatabaseReplaceTest, kAllDrivers, driver_name);

}  // namespace
}  // namespace headrace::test
