// What database_table writes.
#include "tests/database/database_test.h"

namespace headrace::test {
namespace {

using Json = nlohmann::ordered_json;
using DatabaseTableTest = DatabaseTest;

TEST_P(DatabaseTableTest, TheExampleCreatesATableAndLoadsEachFileOnce) {
  save_example("database-export");
  const Strings parameters{"-p", "database=" + url()};
  put("1.csv", "id,zip,note\n1,00420,\"a, \"\"b\"\"\nc\"\n2,1.50,\\N\n");
  EXPECT_EQ(finish("run", parameters), "2 read, 2 written, 0 errors, 0 dropped");
  put("2.csv", "note,id\né\t\\,3\n");
  EXPECT_EQ(finish("run", parameters), "1 read, 1 written, 0 errors, 0 dropped");
  EXPECT_EQ(sql("SELECT * FROM trips ORDER BY id"),
            (Strings{"1|00420|a, \"b\"\nc", "2|1.50|\\N", "3|NULL|é\t\\"}));
}

TEST_P(DatabaseTableTest, FieldsGoByNameAndAnAbsentOneGetsTheColumnsDefault) {
  sql("CREATE TABLE t (id integer, a text DEFAULT 'default', b text)");
  put("rows.json", as_lines({R"({"id":1,"a":"x","b":"y"})", R"({"b":"y","a":"x","id":2})",
                             R"({"id":3})", R"({"id":4,"a":null})", R"({"id":5,"unknown":1})"}));
  save({.sink = table("t")});
  EXPECT_EQ(finish(), "5 read, 4 written, 1 errors, 0 dropped");
  EXPECT_EQ(sql("SELECT * FROM t ORDER BY id"),
            (Strings{"1|x|y", "2|x|y", "3|default|NULL", "4|NULL|NULL"}));
  EXPECT_THAT(errors("message").at(0), HasSubstr("unknown"));
}

TEST_P(DatabaseTableTest, NamesAndValuesStayText) {
  sql("CREATE TABLE other (id integer)");
  const std::string name = R"(a "b"; DROP TABLE other; --)";
  const Json record{{"select", "'); DROP TABLE other; --"},
                    {"Mixed Case", "\\."},
                    {R"(x" text); --)", "?"},
                    {"é'?:a $1 {b}", "$1 :a"}};
  put("rows.json", record.dump() + "\n");
  save(
      {.sink = table(name) + "create: true\nmode: upsert\nkey: [select]\nindexes: [[Mixed Case]]"});
  EXPECT_EQ(finish(), "1 read, 1 written, 0 errors, 0 dropped");
  EXPECT_EQ(sql(R"(SELECT "select", "Mixed Case", "x"" text); --", "é'?:a $1 {b}"
                   FROM "a ""b""; DROP TABLE other; --")"),
            Strings{"'); DROP TABLE other; --|\\.|?|$1 :a"});

  save({.source = fmt::format("{}table: {}\ncursor: [Mixed Case, select]", stage("database_query"),
                              in_quotes(name))});
  finish("run", {"--state", "reader"});
  finish("run", {"--state", "reader"});
  EXPECT_EQ(output(), Strings{record.dump()});
  EXPECT_EQ(sql("SELECT count(*) FROM other"), Strings{"0"});
}

TEST_P(DatabaseTableTest, RefusedRowsAreErrorsAndTheOthersGoIn) {
  sql(fmt::format("CREATE TABLE t (id integer UNIQUE, n integer NOT NULL CHECK (n >= 0)) {}",
                  is_sqlite() ? "STRICT" : ""));
  const std::map<int, std::string> bad{{0, R"({"id":0,"n":-1})"},
                                       {500, R"({"id":499,"n":1})"},
                                       {501, R"({"id":501,"n":null})"},
                                       {1200, R"({"id":1200,"n":"many"})"},
                                       {1300, R"({"id":1300,"n":99999999999999999999})"},
                                       {1999, R"({"id":1,"n":1})"}};
  Strings records;
  Strings accepted;
  Strings sources;
  for (int id = 0; id < 2000; ++id) {
    records.push_back(bad.contains(id) ? bad.at(id) : fmt::format(R"({{"id":{},"n":0}})", id));
    if (bad.contains(id)) {
      sources.push_back(fmt::format("{}:{}", (folder / "in/rows.json").native(), id + 1));
    } else {
      accepted.push_back(fmt::format("{}|0", id));
    }
  }
  put("rows.json", as_lines(records));
  save({.sink = table("t")});
  EXPECT_EQ(finish(), "2000 read, 1994 written, 6 errors, 0 dropped");
  EXPECT_TRUE(same_lines(sql("SELECT * FROM t ORDER BY id"), accepted));
  EXPECT_EQ(errors("source"), sources);

  sql("DELETE FROM t WHERE id = 499");
  EXPECT_EQ(finish("replay"), "6 read, 1 written, 5 errors, 0 dropped");
  EXPECT_EQ(sql("SELECT n FROM t WHERE id = 499"), Strings{"1"});
}

TEST_P(DatabaseTableTest, AnUpsertKeepsTheLastRecordOfEachKey) {
  sql("CREATE TABLE t (a integer, b text, n integer CHECK (n >= 0), kept text, PRIMARY KEY (a, b));"
      "INSERT INTO t VALUES (1, 'x', 0, 'old'), (9, 'x', 0, 'old')");
  put("rows.json", as_lines({R"({"a":1,"b":"x","n":1})", R"({"a":1,"b":"y","n":2})",
                             R"({"a":1,"b":"x","n":3})", R"({"a":1,"b":"y","n":-1})"}));
  save({.sink = table("t") + "mode: upsert\nkey: [a, b]"});
  EXPECT_EQ(finish(), "4 read, 3 written, 1 errors, 0 dropped");
  EXPECT_EQ(sql("SELECT * FROM t ORDER BY a, b"),
            (Strings{"1|x|3|old", "1|y|2|NULL", "9|x|0|old"}));
}

TEST_P(DatabaseTableTest, ItCreatesTheKeyAndIndexesOnce) {
  save({.sink = table("t") + "create: true\nkey: [id]\nindexes: [[city], [city, n]]"});
  put("1.json", R"({"id":1,"city":"Bern","n":2})"
                "\n");
  finish();
  put("2.json", R"({"id":1,"city":"Chur","n":2})"
                "\n"
                R"({"id":2,"city":"Chur","n":2})"
                "\n");
  EXPECT_EQ(finish(), "2 read, 1 written, 1 errors, 0 dropped");
  const Strings indexes =
      sql(is_sqlite() ? "SELECT replace(sql, '\"', '') FROM sqlite_schema WHERE type = 'index'"
                      : "SELECT indexdef FROM pg_indexes WHERE tablename = 't'");
  EXPECT_THAT(indexes, ::testing::Contains(::testing::EndsWith("(city)")).Times(1));
  EXPECT_THAT(indexes, ::testing::Contains(::testing::ContainsRegex(R"(\(city, ?n\))")).Times(1));
}

TEST_P(DatabaseTableTest, AMissingTableFailsTheRunAndLosesNothing) {
  put("rows.json", as_lines(id_records(0, 3)));
  sql("CREATE TABLE present (id integer)");
  save({.sink = table("absent")});
  const Exit exit = headrace({"run", "pipeline.yaml"});
  EXPECT_EQ(exit.code, 1);
  EXPECT_THAT(exit.err, HasSubstr("absent"));
  sql("CREATE TABLE absent (id integer)");
  EXPECT_EQ(finish(), "3 read, 3 written, 0 errors, 0 dropped");
}

TEST_P(DatabaseTableTest, TwoTablesAndTheErrorsShareOneDatabase) {
  sql("CREATE TABLE low (id integer CHECK (id < 3)); CREATE TABLE every (id integer)");
  put("rows.json", as_lines(id_records(0, 5)));
  save({.sink = table("low"),
        .errors = table("refused") + "create: true",
        .more_stages = "every:\n  inputs: [source]\n" + indented(table("every"), 2)});
  EXPECT_EQ(finish(), "5 read, 8 written, 2 errors, 0 dropped");
  EXPECT_EQ(sql("SELECT id FROM low ORDER BY id"), ids(0, 3));
  EXPECT_EQ(sql("SELECT id FROM every ORDER BY id"), ids(0, 5));
  EXPECT_EQ(sql("SELECT stage FROM refused"), Strings(2, "sink"));
}

TEST_P(DatabaseTableTest, APreviewChangesNothing) {
  put("rows.json", as_lines(id_records(0, 3)));
  save({.sink = table("t") + "create: true"});
  EXPECT_EQ(headrace({"preview", "pipeline.yaml"}).code, 0);
  EXPECT_THAT(sql(is_sqlite() ? "SELECT name FROM sqlite_schema"
                              : "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"),
              IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Drivers, DatabaseTableTest, kAllDrivers, driver_name);

}  // namespace
}  // namespace headrace::test
