// What database_lookup adds to a record.
#include "tests/database/database_test.h"

namespace headrace::test {
namespace {

class DatabaseLookupTest : public DatabaseTest {
 protected:
  void SetUp() override {
    DatabaseTest::SetUp();
    if (IsSkipped() || HasFailure()) return;
    sql("CREATE TABLE cities (code text, name text, people bigint);"
        "INSERT INTO cities VALUES ('a', 'Aarau', 9007199254740993), ('b', 'Basel', NULL),"
        " ('b', 'Bern', 2), ('it''s', 'Chur', 3)");
  }

  void put_codes(const Strings& codes) {
    Strings records;
    for (const std::string& code : codes) records.push_back(nlohmann::json{{"code", code}}.dump());
    put(fmt::format("{}.json", files_++), as_lines(records));
  }
  void save_lookup(const std::string& settings) {
    save({.stages = {stage("database_lookup") +
                     "query: SELECT name, people FROM cities WHERE code = :code ORDER BY name\n"
                     "parameters: {code: '${record.code}'}\ninto: /city\n" +
                     settings},
          .sink = "type: local_fs\npath: out\nmax_records: 1"});
  }

  // What Aarau is called by a run that saw it and `others`, after which it was renamed.
  std::string name_after_a_change(const std::string& settings, const Strings& others) {
    save_lookup("on_missing: pass\n" + settings);
    const auto run = launch({"--follow", "--threads", "1", "--checkpoint-interval", "10"});
    const auto look_up = [&](const Strings& codes) {
      const std::size_t expected = output().size() + codes.size();
      put_codes(codes);
      EXPECT_TRUE(wait_until([&] { return output().size() == expected; })) << run->err();
    };
    look_up({"a"});
    if (!others.empty()) look_up(others);
    sql("UPDATE cities SET name = 'Arosa' WHERE code = 'a'");
    look_up({"a"});
    stop(*run);
    return published_json(folder / "out").back().at("city").at("name");
  }

 private:
  int files_ = 0;
};

TEST_P(DatabaseLookupTest, ValuesAreBoundAndNoneOrManyRowsAreErrors) {
  put_codes({"a", "' OR name = 'Aarau", "it's", "b", "a"});
  save_lookup("");
  EXPECT_EQ(finish(), "5 read, 3 written, 2 errors, 0 dropped");
  const std::string aarau = R"({"code":"a","city":{"name":"Aarau","people":9007199254740993}})";
  EXPECT_EQ(output(),
            (Strings{aarau, R"({"code":"it's","city":{"name":"Chur","people":3}})", aarau}));
}

TEST_P(DatabaseLookupTest, OtherRulesForNoneAndMany) {
  put_codes({"none", "b"});
  save_lookup("on_missing: pass\non_many: first");
  finish();
  EXPECT_EQ(output(), (Strings{R"({"code":"none"})",
                               R"({"code":"b","city":{"name":"Basel","people":null}})"}));

  save_lookup("on_missing: drop\non_many: list");
  EXPECT_EQ(finish("run", {"--fresh"}), "2 read, 1 written, 0 errors, 1 dropped");
  EXPECT_EQ(output("city"),
            Strings{R"([{"name":"Basel","people":null},{"name":"Bern","people":2}])"});
}

TEST_P(DatabaseLookupTest, AnAnswerIsCached) {
  EXPECT_EQ(name_after_a_change("cache_size: 100\ncache_for: 1h", ids(0, 10)), "Aarau");
}

TEST_P(DatabaseLookupTest, TheCacheIsBounded) {
  EXPECT_EQ(name_after_a_change("cache_size: 4\ncache_for: 1h", ids(0, 10)), "Arosa");
}

TEST_P(DatabaseLookupTest, AnAnswerExpires) {
  EXPECT_EQ(name_after_a_change("cache_for: 1ms", {"other"}), "Arosa");
}

INSTANTIATE_TEST_SUITE_P(Drivers, DatabaseLookupTest, kAllDrivers, driver_name);

}  // namespace
}  // namespace headrace::test
