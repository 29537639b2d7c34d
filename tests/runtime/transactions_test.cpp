// Fails each disk operation of a load into SQLite in turn, those of the state and of the database
// alike, and so every step before, within and after the commit that decides a checkpoint.
#include <fmt/format.h>

#include <array>
#include <set>

#include "tests/support/faulty_disk.h"
#include "tests/support/program_test.h"
#include "tests/support/sql_client.h"

namespace headrace::test {
namespace {

const Route kRoute{
    .source = "type: directory\npath: in\nformat: csv\nquiet_period: 0s",
    .sink = "type: database_table\nurl: sqlite:rows.db\ntable: t",
    .more_stages = "files: {type: local_fs, inputs: [source], path: out, max_records: 2}"};

// The database refuses 2, and `bad,row` does not parse.
class Load {
 public:
  Load() {
    write_text(folder_ / "in/1.csv", "id\n1\n2\n");
    write_text(folder_ / "in/2.csv", "id\nbad,row\n3\n");
    sql("PRAGMA synchronous = OFF; CREATE TABLE t (id integer CHECK (id <> 2))");
  }

  // Returns the operation that failed, if the run had that many.
  std::string run(Fault fault = Fault::None, int failing = 0) const {
    FaultyDisk disk(fault, failing);
    const Ran ran =
        run_yaml(kRoute.yaml(), folder_.path(), {.checkpoint_each_chunk = true, .files = &disk});
    if (disk.failed().empty()) {
      EXPECT_EQ(ran.outcome(), "finished") << ran.reason();
    }
    return disk.failed();
  }

  Strings rows() const { return sql("SELECT id FROM t ORDER BY id"); }

  void expect_everything_once() const {
    EXPECT_EQ(rows(), (Strings{"1", "3"}));
    EXPECT_EQ(published_field(folder_ / "out", "id"), (Strings{"1", "2", "3"}));
    EXPECT_EQ(published_field(folder_ / "errors", "record"), (Strings{R"({"id":"2"})", "bad,row"}));
    EXPECT_THAT(hidden_files(folder_.path()), IsEmpty());
  }

 private:
  Strings sql(const std::string& statements) const {
    return SqlClient::connect("sqlite:" + (folder_ / "rows.db").native())->run(statements);
  }

  TempFolder folder_;
};

class TransactionsTest : public ::testing::TestWithParam<Fault> {};

TEST_P(TransactionsTest, EachRowAndErrorRecordArrivesOnce) {
  std::set<std::size_t> rows_at_failure;
  for (int failing = 0; !HasFailure(); ++failing) {
    const Load load;
    const std::string failed = load.run(GetParam(), failing);
    SCOPED_TRACE(fmt::format("operation {}: {}", failing, failed));
    if (!failed.empty()) {
      rows_at_failure.insert(load.rows().size());
      load.run();
    }
    load.expect_everything_once();
    if (failed.empty()) break;
  }
  EXPECT_EQ(rows_at_failure, (std::set<std::size_t>{0, 1, 2}));
}

TEST_P(TransactionsTest, SoItDoesWhenTheRecoveryFailsToo) {
  // The first failure that leaves a row in the table comes just after the deciding commit.
  int decided = 0;
  for (;; ++decided) {
    const Load load;
    ASSERT_THAT(load.run(Fault::Crash, decided), Not(IsEmpty()));
    if (!load.rows().empty()) break;
  }
  for (int failing = 0; failing < 40 && !HasFailure(); ++failing) {
    const Load load;
    load.run(Fault::Crash, decided);
    SCOPED_TRACE(fmt::format("operation {}: {}", failing, load.run(GetParam(), failing)));
    load.run();
    load.expect_everything_once();
  }
}

INSTANTIATE_TEST_SUITE_P(Faults, TransactionsTest,
                         ::testing::Values(Fault::Error, Fault::Crash, Fault::PowerCut),
                         fault_name);

}  // namespace
}  // namespace headrace::test
