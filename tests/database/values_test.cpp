// Values keep every digit, on their way into a database and out of it.
#include "tests/database/database_test.h"

namespace headrace::test {
namespace {

const Strings kRecords{
    R"({"id":1,"big":9223372036854775807,"amount":12345678901234567890.0123456789,)"
    R"("at":"2024-02-29T23:59:59.123456Z","note":"00420"})",
    R"({"id":2,"big":-9223372036854775808,"amount":-0.10,)"
    R"("at":"1969-12-31T23:59:59.000001Z","note":"é\t\n\r\\'\"😀"})",
    R"({"id":3,"big":9007199254740993,"amount":0.000000000000000000001,"at":null,"note":""})",
    R"({"id":4,"big":null,"amount":null,"at":null,"note":null})"};

class DatabaseValuesTest : public DatabaseTest {
 protected:
  void create_table() {
    // SQLite has no types for these two, and keeps them exactly only as text.
    sql(fmt::format("CREATE TABLE t (id integer, big bigint, amount {}, at {}, note text)",
                    is_sqlite() ? "text" : "numeric", is_sqlite() ? "text" : "timestamptz"));
    if (is_sqlite()) return;
    // Settings that a careless client would depend on.
    sql(
        fmt::format("ALTER DATABASE {0} SET timezone = 'Asia/Kathmandu';"
                    "ALTER DATABASE {0} SET datestyle = 'German';"
                    "ALTER DATABASE {0} SET extra_float_digits = 0",
                    login.database));
  }

  void load(const Strings& records, const std::string& settings = "") {
    put("rows.json", as_lines(records));
    save({.sink = table("t") + settings});
    EXPECT_EQ(finish(), fmt::format("{0} read, {0} written, 0 errors, 0 dropped", records.size()));
  }

  std::string column_types() const {
    return fmt::to_string(
        fmt::join(sql(is_sqlite() ? "SELECT type FROM pragma_table_info('t')"
                                  : "SELECT data_type FROM information_schema.columns "
                                    "WHERE table_name = 't' ORDER BY ordinal_position"),
                  " "));
  }

  void expect_to_read(Strings records) {
    save({.source = stage("database_query") + "table: t\ncursor: [id]"});
    finish("run", {"--state", "reader"});
    Strings lines = output();
    if (is_sqlite()) {
      for (std::string& line : lines) std::erase(line, '"');
      for (std::string& record : records) std::erase(record, '"');
    }
    EXPECT_EQ(lines, records);
  }
};

TEST_P(DatabaseValuesTest, GoInExactly) {
  create_table();
  load(kRecords);
  EXPECT_EQ(sql("SELECT big, amount, note FROM t ORDER BY id"),
            (Strings{"9223372036854775807|12345678901234567890.0123456789|00420",
                     "-9223372036854775808|-0.10|é\t\n\r\\'\"😀",
                     "9007199254740993|0.000000000000000000001|", "NULL|NULL|NULL"}));
  EXPECT_EQ(sql("SELECT id FROM t WHERE at IN "
                "('2024-02-29T23:59:59.123456Z', '1969-12-31T23:59:59.000001Z') ORDER BY id"),
            (Strings{"1", "2"}));
}

TEST_P(DatabaseValuesTest, ComeOutExactly) {
  create_table();
  sql("INSERT INTO t VALUES "
      "(1, 9223372036854775807, '12345678901234567890.0123456789', '2024-02-29T23:59:59.123456Z',"
      " '00420'),"
      "(2, -9223372036854775808, '-0.10', '1969-12-31T23:59:59.000001Z', 'é\t\n\r\\''\"😀'),"
      "(3, 9007199254740993, '0.000000000000000000001', NULL, ''), (4, NULL, NULL, NULL, NULL)");
  expect_to_read(kRecords);
}

TEST_P(DatabaseValuesTest, SurviveATableThatWasCreatedForThem) {
  load(kRecords, "create: true");
  expect_to_read(kRecords);
}

TEST_P(DatabaseValuesTest, LongTextIsNotCut) {
  sql("CREATE TABLE t (id integer, note text)");
  std::string note;
  for (int count = 0; count < 100'000; ++count) note += count % 7 == 0 ? "😀" : "é";
  load({fmt::format(R"({{"id":1,"note":"{}"}})", note)});
  EXPECT_EQ(sql("SELECT length(note) FROM t"), Strings{"100000"});
  save({.source = stage("database_query") + "table: t"});
  finish("run", {"--state", "reader"});
  EXPECT_TRUE(output("note") == Strings{note});
}

TEST_P(DatabaseValuesTest, ACopyOfATableEqualsIt) {
  const std::string columns = fmt::format(
      "(id integer, ratio double precision, flag boolean, day date, raw {}, local timestamp)",
      is_sqlite() ? "blob" : "bytea");
  sql(
      fmt::format("CREATE TABLE t {0}; CREATE TABLE copied {0}; INSERT INTO t VALUES "
                  "(1, 0.30000000000000004, true, '2024-02-29', {1}, '2024-03-31 02:30:00.000001'),"
                  "(2, -1.5e300, false, '0001-01-01', NULL, '9999-12-31 23:59:59')",
                  columns, is_sqlite() ? "x'00ff5c'" : R"('\x00ff5c')"));
  save({.source = stage("database_query") + "table: t", .sink = table("copied")});
  EXPECT_EQ(finish(), "2 read, 2 written, 0 errors, 0 dropped");
  EXPECT_THAT(sql("SELECT * FROM t EXCEPT SELECT * FROM copied"), IsEmpty())
      << as_lines(sql("SELECT * FROM copied"));
}

TEST_P(DatabaseValuesTest, ACreatedColumnConvertsNoLaterValue) {
  const Strings kept{R"({"id":1,"n":12345,"flag":true,"doc":{"a":1},"at":"2024-01-31T09:30:00Z"})",
                     R"({"id":2,"n":1.5,"flag":false,"doc":"[1]","at":null})"};
  put("a.json", as_lines({kept[0]}));
  save({.stages = {"type: type_converter\nfields: {/at: datetime}"},
        .sink = table("t") + "create: true"});
  finish();
  const Strings misfits{R"({"n":"00501"})", R"({"n":"1.50"})",    R"({"n":true})",
                        R"({"n":[1]})",     R"({"flag":1})",      R"({"flag":"yes"})",
                        R"({"at":"now"})",  R"({"at":20240131})", R"({"at":"007"})"};
  put("b.json", as_lines(misfits) + as_lines({kept[1]}));
  save({.sink = table("t") + "create: true"});
  finish();
  EXPECT_EQ(errors("record"), misfits);
  expect_to_read(kept);
}

TEST_P(DatabaseValuesTest, ACreatedTableDoesNotDependOnBatchesOrThreads) {
  put("a.json", R"({} {"id":null,"lost":1} {"id":1,"n":1,"late":null,"none":null,"word":null}
                   {"id":2,"n":"20500","late":null,"word":"007"} {"id":3,"n":"0.5"}
                   {"id":4,"n":0.25,"late":true,"word":5} {"id":5,"late":1} {"id":6,"more":[1]})");
  for (const std::size_t chunk : {1, 20, 1000}) {
    const Route route{.sink = table("t") + "create: true\nkey: [id]\nindexes: [[late]]"};
    const Ran ran =
        run_yaml(route.yaml(), folder.path(),
                 {.threads = chunk == 1 ? 1U : 3U, .chunk_bytes = chunk, .fresh = true});
    EXPECT_EQ(ran.counts(), "8 read, 4 written, 4 errors, 0 dropped") << ran.reason();
    EXPECT_EQ(column_types(), is_sqlite() ? "INTEGER INTEGER BOOLEAN UNDECIDED_BLOB TEXT JSON_TEXT"
                                          : "bigint numeric boolean text text json");
    EXPECT_EQ(sql("SELECT id, n, CAST(late AS integer), word, more FROM t ORDER BY id"),
              (Strings{"1|1|NULL|NULL|NULL", "2|20500|NULL|007|NULL", "4|0.25|1|5|NULL",
                       "6|NULL|NULL|NULL|[1]"}));
    if (is_sqlite()) {
      EXPECT_EQ(sql("PRAGMA integrity_check"), Strings{"ok"});
    }
    sql("DROP TABLE t");
  }
}

TEST_P(DatabaseValuesTest, OnlyAColumnThatNobodyElseDeclaredOrFilledChangesItsType) {
  sql("CREATE TABLE t (n bigint, note text)");
  load({R"({"n":1,"note":null,"filled":null,"free":null})"}, "create: true");
  sql("UPDATE t SET filled = '007'");
  put("more.json", R"({"note":2,"filled":3,"free":4} {"n":0.5})");
  finish();
  EXPECT_EQ(column_types(),
            is_sqlite() ? "bigint TEXT UNDECIDED_BLOB INTEGER" : "bigint text text bigint");
  EXPECT_EQ(sql("SELECT note, filled, free FROM t WHERE filled IS NOT NULL ORDER BY note IS NULL"),
            (Strings{"2|3|4", "NULL|007|NULL"}));
}

TEST_P(DatabaseValuesTest, ACreatedColumnsNameIsNotCut) {
  const std::string longest(is_sqlite() ? 1024 : 63, 'c');
  put("a.json", fmt::format(R"({{"{0}":1}} {{"{0}c":2}})", longest));
  save({.sink = table("t") + "create: true"});
  EXPECT_EQ(finish(), "2 read, 1 written, 1 errors, 0 dropped");
  EXPECT_EQ(sql(fmt::format("SELECT {} FROM t", longest)), Strings{"1"});
}

INSTANTIATE_TEST_SUITE_P(Drivers, DatabaseValuesTest, kAllDrivers, driver_name);

}  // namespace
}  // namespace headrace::test
