// A password works wherever it is given, and is shown nowhere.
#include "tests/database/database_test.h"

namespace headrace::test {
namespace {

class DatabasePasswordTest : public DatabaseTest {
 protected:
  // Returns all that they printed. `code` is that of the run.
  std::string try_commands(const std::string& password, int code) {
    std::string printed;
    for (const Strings& arguments : {Strings{"run", "pipeline.yaml", "--json"},
                                     Strings{"validate", "pipeline.yaml", "--connect", "--json"},
                                     Strings{"preview", "pipeline.yaml"}}) {
      const Exit exit = headrace(arguments);
      if (arguments[0] == "run") {
        EXPECT_EQ(exit.code, code) << exit.err;
      }
      printed += exit.out + exit.err;
    }
    expect_hidden(password, printed);
    return printed;
  }

  void save_copy(const std::string& more = "") {
    save({.source = stage("database_query") + "query: SELECT generate_series(0, 2) AS id\n" + more,
          .sink = table("t") + more});
  }
};

TEST_P(DatabasePasswordTest, InTheUrlItReachesNoErrorRecordOrState) {
  sql("CREATE TABLE t (id integer CHECK (id > 0))");
  save_copy();
  try_commands(login.password, 0);
  EXPECT_EQ(errors("stage"), Strings{"sink"});
}

TEST_P(DatabasePasswordTest, AsASettingItMayHoldAnyCharacter) {
  const std::string password = R"(odd;Uid=x} {@/:%41 "é\+)";
  const std::string user = login.database;
  sql(
      fmt::format("CREATE USER {0} PASSWORD '{1}'; CREATE TABLE t (id integer);"
                  "GRANT ALL ON t TO {0}; GRANT ALL ON SCHEMA public TO {0}",
                  user, password));
  const auto owner = connect();
  login = {user, "", login.port, login.database};
  save_copy("password: " + in_quotes(password));
  try_commands(password, 0);
  EXPECT_EQ(owner->run("SELECT id FROM t ORDER BY id"), ids(0, 3));
}

TEST_P(DatabasePasswordTest, AWrongOneIsReportedButNotShown) {
  login.password = "not-the-secret";
  save_copy();
  EXPECT_THAT(try_commands(login.password, 1), HasSubstr("authentication failed"));
}

TEST_P(DatabasePasswordTest, ItIsNotShownWhenTheServerIsAway) {
  const ClosedPort port;
  login.port = port.number();
  save_copy();
  EXPECT_THAT(try_commands(login.password, 1), HasSubstr(port.number()));
}

TEST_P(DatabasePasswordTest, ItIsNotShownWhenThePipelineIsWrong) {
  for (const std::string& wrong : {"x" + url(), url() + "%zz{", url() + "?no=such"}) {
    save({.source = "type: database_query\ntable: absent\nurl: " + in_quotes(wrong)});
    const Exit exit = headrace({"run", "pipeline.yaml", "--json"});
    EXPECT_NE(exit.code, 0);
    expect_hidden(login.password, exit.out + exit.err);
  }
}

INSTANTIATE_TEST_SUITE_P(Drivers, DatabasePasswordTest, kServerDrivers, driver_name);

}  // namespace
}  // namespace headrace::test
