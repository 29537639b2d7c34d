// What database_query reads, and where it resumes.
#include <csignal>

#include "tests/database/database_test.h"
#include "tests/support/faulty_disk.h"

namespace headrace::test {
namespace {

class DatabaseQueryTest : public DatabaseTest {
 protected:
  void SetUp() override {
    DatabaseTest::SetUp();
    if (IsSkipped() || HasFailure()) return;
    sql("CREATE TABLE orders (id bigint PRIMARY KEY, updated timestamp);"
        "CREATE INDEX by_update ON orders (updated, id)");
  }

  // `time` is that of one day, such as 10:00:00.
  static std::string insert(int first, int end, const std::string& time) {
    return fmt::format(
        "WITH RECURSIVE numbers (id) AS (SELECT {} UNION ALL SELECT id + 1 FROM numbers"
        " WHERE id + 1 < {}) INSERT INTO orders SELECT id, '2024-05-01 {}' FROM numbers;",
        first, end, time);
  }
  std::string orders() const {
    return stage("database_query") + "table: orders\ncursor: [updated, id]\n";
  }
};

TEST_P(DatabaseQueryTest, TheExampleTakesWhatIsNewOrChanged) {
  save_example("database-import");
  const Strings parameters{"-p", "database=" + url()};
  EXPECT_EQ(finish("run", parameters), "0 read, 0 written, 0 errors, 0 dropped");
  sql(insert(5, 7, "10:00:00.000002") + insert(7, 8, "10:00:00.000001"));
  finish("run", parameters);
  EXPECT_EQ(finish("run", parameters), "0 read, 0 written, 0 errors, 0 dropped");
  // One shares the cursor's time, and one is a microsecond later but has a lower key.
  sql(insert(9, 10, "10:00:00.000002") + insert(1, 2, "10:00:00.000003") +
      "UPDATE orders SET updated = '2024-05-01 11:00:00' WHERE id = 5");
  finish("run", parameters);
  EXPECT_EQ(output("id"), (Strings{"7", "5", "6", "9", "1", "5"}));

  finish("run", {parameters[0], parameters[1], "--fresh"});
  EXPECT_EQ(output("id"), (Strings{"7", "6", "9", "1", "5"}));
}

TEST_P(DatabaseQueryTest, TiesSurvivePagesAndKills) {
  constexpr int kRows = 120'000;
  sql(insert(0, kRows / 2, "10:00:00.000001") + insert(kRows / 2, kRows, "10:00:00.000002"));
  save({.source = orders(), .sink = "type: local_fs\npath: out\nmax_records: 1000"});
  for (int kill = 0; kill < 3; ++kill) {
    const std::size_t files = published_files(folder / "out").size();
    const auto run = launch({"--checkpoint-interval", "0", "--threads", "1"});
    ASSERT_TRUE(wait_until(
        [&] { return run->has_ended() || published_files(folder / "out").size() > files; }));
    run->signal(SIGKILL);
  }
  finish();
  Strings found = output();
  for (std::string& line : found) line = line.substr(6, line.find(',') - 6);
  EXPECT_TRUE(same_lines(found, ids(0, kRows)));
}

TEST_P(DatabaseQueryTest, AQueryCanHaveACursor) {
  sql(insert(0, 6, "10:00:00"));
  save({.source = stage("database_query") +
                  "query: SELECT id * 10 AS tens, ':a ?' AS note FROM orders WHERE id <> 7\n"
                  "cursor: [tens]"});
  finish();
  sql(insert(6, 9, "09:00:00"));
  finish();
  EXPECT_EQ(output("tens"), (Strings{"0", "10", "20", "30", "40", "50", "60", "80"}));
  EXPECT_EQ(output("note"), Strings(8, ":a ?"));
}

TEST_P(DatabaseQueryTest, WithoutACursorItReadsTheWholeResult) {
  sql(insert(0, 20'000, "10:00:00"));
  save({.source = stage("database_query") + "query: SELECT id FROM orders ORDER BY id"});
  finish();
  EXPECT_TRUE(same_lines(output(), id_records(0, 20'000)));
}

TEST_P(DatabaseQueryTest, LookingBackFindsALateCommitOnce) {
  save({.source = orders() + "look_back: 1m"});
  sql(insert(0, 2, "10:00:00") + insert(4, 6, "10:00:30"));
  const auto late = connect();
  late->run("BEGIN;" + insert(2, 3, "10:00:10"));
  EXPECT_EQ(finish(), "4 read, 4 written, 0 errors, 0 dropped");
  late->run("COMMIT");
  finish();
  finish();
  sql(insert(6, 7, "10:00:40"));
  finish();
  EXPECT_EQ(output("id"), (Strings{"0", "1", "4", "5", "2", "6"}));
}

TEST_P(DatabaseQueryTest, ByDefaultItFindsACommitThatOthersOvertook) {
  save({.source = orders()});
  sql(insert(2, 1002, "10:00:00"));
  finish();
  sql(insert(1, 2, "10:00:00"));
  EXPECT_EQ(finish(), "1 read, 1 written, 0 errors, 0 dropped");
  sql(insert(0, 1, "10:00:00"));  // Now 1,001 rows are ahead of it.
  EXPECT_EQ(finish(), "0 read, 0 written, 0 errors, 0 dropped");
}

TEST_P(DatabaseQueryTest, ItFollowsATable) {
  save({.source = orders() + "poll_interval: 20ms",
        .sink = "type: local_fs\npath: out\nmax_records: 1"});
  const auto run = launch({"--follow", "--checkpoint-interval", "10"});
  for (int id = 0; id < 3; ++id) {
    sql(insert(id, id + 1, "10:00:00"));
    ASSERT_TRUE(wait_until([&] { return output("id") == ids(0, id + 1); })) << run->err();
  }
  stop(*run);
}

TEST_P(DatabaseQueryTest, APreviewLeavesTheCursor) {
  sql(insert(12'345, 12'348, "10:00:00"));
  save({.source = orders()});
  EXPECT_THAT(headrace({"preview", "pipeline.yaml"}).out, HasSubstr("12345"));
  EXPECT_EQ(finish(), "3 read, 3 written, 0 errors, 0 dropped");
}

TEST_P(DatabaseQueryTest, AWrongColumnFailsTheRunByName) {
  sql(insert(0, 1, "10:00:00"));
  save({.source = stage("database_query") + "table: orders\ncursor: [changed, id]"});
  const Exit exit = headrace({"run", "pipeline.yaml"});
  EXPECT_EQ(exit.code, 1);
  EXPECT_THAT(exit.err, HasSubstr("changed"));
}

INSTANTIATE_TEST_SUITE_P(Drivers, DatabaseQueryTest, kAllDrivers, driver_name);

// Runs without a cursor, cut off at each disk operation in turn. All rows change before the next.
class WholeReadTest : public ::testing::TestWithParam<Fault> {
 protected:
  static Route route(const Strings& stages, const std::string& source = "table: t") {
    return {.source = "type: database_query\nurl: sqlite:a.db\n" + source, .stages = stages};
  }
  static void change(const TempFolder& folder, const std::string& statements) {
    SqlClient::connect("sqlite:" + (folder / "a.db").native())->run(statements);
  }
  // False if the run has fewer operations than that.
  static bool cut_off(const Route& route, const TempFolder& folder, int failing) {
    change(folder,
           "PRAGMA synchronous = OFF; CREATE TABLE t (id integer PRIMARY KEY);"
           "INSERT INTO t VALUES (1), (2), (3)");
    FaultyDisk disk(GetParam(), failing);
    run_yaml(route.yaml(), folder.path(),
             {.chunk_bytes = 1, .checkpoint_each_chunk = true, .files = &disk});
    return !disk.failed().empty();
  }
  static Ran go_on(const Route& route, const TempFolder& folder) {
    FaultyDisk disk;
    return run_yaml(route.yaml(), folder.path(), {.files = &disk});
  }

  static void sweep(const Strings& stages, const Strings& before, const Strings& after) {
    Strings both = before;
    both.append_range(after);
    int resumed = 0;
    for (int failing = 0; !HasFailure(); ++failing) {
      const TempFolder folder;
      if (!cut_off(route(stages), folder, failing)) break;
      const bool was_complete = published_field(folder / "out", "id") == before;
      change(folder, "PRAGMA synchronous = OFF; UPDATE t SET id = id + 10");
      EXPECT_EQ(go_on(route(stages), folder).reason(), "") << failing;
      const Strings found = published_field(folder / "out", "id");
      EXPECT_THAT(found, ::testing::AnyOf(before, was_complete ? both : after)) << failing;
      EXPECT_THAT(published_files(folder / ".headrace/pipeline/held"), IsEmpty()) << failing;
      resumed += found == before ? 1 : 0;
    }
    EXPECT_GT(resumed, 10);
  }
};

TEST_P(WholeReadTest, FilesGetOneStateOfTheRows) { sweep({}, ids(1, 4), ids(11, 14)); }

TEST_P(WholeReadTest, ASumCoversOneStateOfTheRows) {
  sweep({"type: sort\nby: [{field: /id}]",
         "type: aggregate\nfields: {/id: {function: sum, of: /id}}"},
        {"6"}, {"36"});
}

TEST_P(WholeReadTest, AnotherQueryIsNotAddedToAnUnfinishedSum) {
  const Strings count{"type: aggregate\nfields: {/id: count}"};
  for (const std::string cursor : {"", "\ncursor: [id]"}) {
    bool was_refused = false;
    for (int failing = 0; !was_refused; ++failing) {
      const TempFolder folder;
      ASSERT_TRUE(cut_off(route(count, "table: t" + cursor), folder, failing));
      const Ran ran = go_on(route(count, "query: SELECT * FROM t" + cursor), folder);
      was_refused = ran.reason().contains("an unfinished run, which had other settings");
      if (was_refused) go_on(route(count, "table: t" + cursor), folder);
      ASSERT_EQ(published_field(folder / "out", "id"), Strings{"3"}) << failing;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Faults, WholeReadTest, ::testing::Values(Fault::Crash, Fault::PowerCut),
                         fault_name);

}  // namespace
}  // namespace headrace::test
