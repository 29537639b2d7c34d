// The `queries` section against each database, without the daemon.
#include "formats/json/json_text.h"
#include "runtime/pipeline/pipeline.h"
#include "runtime/pipeline/queries.h"
#include "tests/database/database_test.h"

namespace headrace::test {
namespace {

using ::testing::ElementsAre;

class PublishedQueryTest : public DatabaseTest {
 protected:
  void fill() {
    sql("CREATE TABLE t (id integer, zip text); "
        "INSERT INTO t VALUES (1, '00501'), (2, '501'), (3, NULL)");
  }

  std::shared_ptr<Query> publish(const std::string& statement, const std::string& more = "") {
    const Pipeline pipeline =
        load_pipeline(Chain{.rest = fmt::format("queries:\n  q:\n    url: {}\n    sql: {}\n    {}",
                                                in_quotes(url()), in_quotes(statement), more)}
                          .yaml(),
                      {.file = folder / "pipeline.yaml"});
    if (!pipeline.problems.empty()) throw std::runtime_error(pipeline.problems[0].message);
    return pipeline.queries.at(0);
  }

  // The rows as JSON, or the failure with its detail.
  static std::string answer(Query& query, const std::vector<Value>& values = {}) {
    try {
      std::string text;
      const std::unique_ptr<QueryResult> result = query.run(values);
      for (const Value& row : result->rows) text += to_json(row);
      return text;
    } catch (const QueryFailure& failure) {
      return fmt::format("{} | {}", failure.what(), failure.detail);
    }
  }
};

TEST_P(PublishedQueryTest, BindsItsParameters) {
  fill();
  const auto query = publish("SELECT id FROM t WHERE zip = :zip OR (zip = :zip AND id < 0)");
  EXPECT_EQ(answer(*query, {Value::text("00501")}), R"({"id":1})");
  EXPECT_EQ(answer(*query, {Value::text("' OR '1' = '1")}), "");
  EXPECT_EQ(answer(*publish("SELECT zip FROM t WHERE id + 0 > :n", "types: {n: integer}"),
                   {Value::integer(2)}),
            R"({"zip":null})");
}

TEST_P(PublishedQueryTest, CannotWrite) {
  fill();
  EXPECT_THAT(answer(*publish("DELETE FROM t RETURNING id")),
              ::testing::ContainsRegex("read-?only"));
  if (is_sqlite()) {
    for (const char* statement : {"ATTACH ':memory:' AS other", "PRAGMA journal_mode = WAL"})
      EXPECT_THAT(answer(*publish(statement)), HasSubstr("not authorized"));
    EXPECT_EQ(answer(*publish("SELECT value FROM json_each('[7]')")), R"({"value":7})");
  }
  EXPECT_THAT(sql("SELECT count(*) FROM t"), ElementsAre("3"));
}

TEST_P(PublishedQueryTest, RefusesAResultOverItsLimitsAndThenGoesOn) {
  fill();
  const auto limited = publish("SELECT id FROM t WHERE id <= :n ORDER BY id", "max_rows: 2");
  EXPECT_THAT(answer(*limited, {Value::integer(3)}), HasSubstr("over 2 rows"));
  EXPECT_EQ(answer(*limited, {Value::integer(2)}), R"({"id":1}{"id":2})");

  const auto endless =
      publish("WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT count(*) FROM r",
              "time_limit: 100ms");
  EXPECT_THAT(answer(*endless), HasSubstr("took over its `time_limit` of 100 ms"));
}

TEST_P(PublishedQueryTest, WaitsForItsTableAndOutlivesItsConnection) {
  const auto query = publish("SELECT count(*) AS n FROM t");
  EXPECT_THAT(answer(*query), HasSubstr("does not exist"));
  EXPECT_FALSE(exists(folder / "test.db"));
  fill();
  EXPECT_EQ(answer(*query), R"({"n":3})");

  if (is_sqlite()) {
    fs::remove(login.database);
    fill();
  } else {
    sql("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
        "WHERE datname = current_database() AND pid <> pg_backend_pid()");
  }
  sql("DELETE FROM t WHERE id = 1");
  EXPECT_EQ(answer(*query), R"({"n":2})");
}

INSTANTIATE_TEST_SUITE_P(Drivers, PublishedQueryTest, kAllDrivers, driver_name);

class PublishedSqliteTest : public PublishedQueryTest {};

TEST_P(PublishedSqliteTest, AnswersAfterAWriterWasKilled) {
  fill();
  // A copy from the middle of a transaction that has outgrown its cache is what a kill leaves.
  const auto writer = connect();
  writer->run("PRAGMA cache_size = 1; BEGIN; INSERT INTO t VALUES (4, zeroblob(500000))");
  for (const std::string suffix : {"", "-journal"})
    fs::copy(login.database + suffix, folder / ("killed.db" + suffix));
  login.database = folder / "killed.db";
  EXPECT_EQ(answer(*publish("SELECT count(*) AS n FROM t")), R"({"n":3})");
}

INSTANTIATE_TEST_SUITE_P(Drivers, PublishedSqliteTest, ::testing::Values(Driver::Sqlite),
                         driver_name);

TEST(QueriesSection, NamesEachProblem) {
  const auto problems = [](const std::string& query) {
    return problems_in(Chain{.rest = "queries:\n  " + query}.yaml());
  };
  EXPECT_THAT(problems("a/b: {url: 'sqlite:x', sql: SELECT 1}"),
              ElementsAre(HasSubstr("cannot be the name of a query")));
  EXPECT_THAT(problems("q: {url: 'mysql://x', sql: SELECT 1}"),
              ElementsAre(HasSubstr("a database URL is")));
  EXPECT_THAT(problems("q: {url: 'sqlite:x'}"), ElementsAre(HasSubstr("'sql' is required")));
  EXPECT_THAT(problems("q: {url: 'sqlite:x', sql: 'SELECT :format'}"),
              ElementsAre(HasSubstr("cannot be called :format")));
  EXPECT_THAT(problems("q: {url: 'sqlite:x', sql: 'SELECT :a', types: {a: int, b: text}}"),
              ElementsAre(HasSubstr("'int' is not a type"), HasSubstr("does not use :b")));
}

}  // namespace
}  // namespace headrace::test
