#pragma once

#include <fmt/format.h>

#include "tests/support/program_test.h"
#include "tests/support/server.h"
#include "tests/support/sql_client.h"
#include "tests/support/wait_until.h"

namespace headrace::test {

// ODBC reaches the same PostgreSQL server, through its driver.
enum class Driver : std::uint8_t { Sqlite, Postgres, Odbc };
std::string driver_name(const ::testing::TestParamInfo<Driver>& driver);
inline const auto kAllDrivers = ::testing::Values(Driver::Sqlite, Driver::Postgres, Driver::Odbc);
inline const auto kServerDrivers = ::testing::Values(Driver::Postgres, Driver::Odbc);

struct Login {
  std::string user;
  std::string password;  // Left out of the URL if it is empty.
  std::string port;
  std::string database;

  std::string url(Driver driver) const;
};

// An empty database of the test's own.
class DatabaseTest : public ProgramTest, public ::testing::WithParamInterface<Driver> {
 protected:
  void SetUp() override;
  virtual Server& server() { return Server::shared("postgres"); }

  bool is_sqlite() const { return GetParam() == Driver::Sqlite; }
  std::string url() const { return login.url(GetParam()); }
  std::unique_ptr<SqlClient> connect() const;
  // On a new connection, so that a restart of the server does not matter.
  Strings sql(const std::string& statements) const { return connect()->run(statements); }
  // A stage's first settings, which end with a line break so that more can follow.
  std::string stage(const std::string& type) const;
  std::string table(const std::string& name) const;

  Login login;
};

// As a string in YAML.
std::string in_quotes(const std::string& text);

}  // namespace headrace::test
