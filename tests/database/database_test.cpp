#include "tests/database/database_test.h"

#include <re2/re2.h>

#include <array>

namespace headrace::test {

std::string driver_name(const ::testing::TestParamInfo<Driver>& driver) {
  return std::array{"Sqlite", "Postgres", "Odbc"}.at(static_cast<std::size_t>(driver.param));
}

std::string Login::url(Driver driver) const {
  if (driver == Driver::Sqlite) return "sqlite:" + database;
  if (driver == Driver::Postgres) {
    return fmt::format("postgresql://{}{}@127.0.0.1:{}/{}", user,
                       password.empty() ? "" : ":" + password, port, database);
  }
  return fmt::format(
      "odbc:Driver={{PostgreSQL Unicode}};Server=127.0.0.1;Port={};Database={};Uid={}{}", port,
      database, user, password.empty() ? "" : ";Pwd=" + password);
}

void DatabaseTest::SetUp() {
  if (is_sqlite()) {
    login.database = folder / "test.db";
    return;
  }
  if (!server().start_or_skip()) return;
  ASSERT_TRUE(RE2::PartialMatch(server().address(), R"(//(\w+):(\w+)@[\d.]+:(\d+)/)", &login.user,
                                &login.password, &login.port));
  login.database = unique_name();
  SqlClient::connect(server().address())->run("CREATE DATABASE " + login.database);
}

std::unique_ptr<SqlClient> DatabaseTest::connect() const {
  return SqlClient::connect(login.url(is_sqlite() ? Driver::Sqlite : Driver::Postgres));
}

std::string DatabaseTest::stage(const std::string& type) const {
  return fmt::format("type: {}\nurl: {}\n", type, in_quotes(url()));
}

std::string DatabaseTest::table(const std::string& name) const {
  return fmt::format("{}table: {}\n", stage("database_table"), in_quotes(name));
}

std::string in_quotes(const std::string& text) { return nlohmann::json(text).dump(); }

}  // namespace headrace::test
