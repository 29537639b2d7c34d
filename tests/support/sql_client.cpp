#include "tests/support/sql_client.h"

#include <libpq-fe.h>
#include <sqlite3.h>

#include <stdexcept>

#include "tests/support/wait_until.h"

namespace headrace::test {
namespace {

using Rows = std::vector<std::string>;

void add_value(std::string& row, int column, const char* text) {
  if (column > 0) row += '|';
  row += text == nullptr ? "NULL" : text;
}

class Sqlite final : public SqlClient {
 public:
  explicit Sqlite(const std::string& path) {
    sqlite3* opened = nullptr;
    const int status = sqlite3_open(path.c_str(), &opened);
    database_.reset(opened);
    if (status != SQLITE_OK) throw std::runtime_error(sqlite3_errstr(status));
    sqlite3_busy_timeout(opened, std::chrono::milliseconds(kDeadline).count());
  }

  Rows run(const std::string& statements) override {
    const auto add_row = [](void* rows, int columns, char** values, char** /*names*/) {
      std::string& row = static_cast<Rows*>(rows)->emplace_back();
      for (int column = 0; column < columns; ++column) add_value(row, column, values[column]);
      return 0;
    };
    Rows rows;
    if (sqlite3_exec(database_.get(), statements.c_str(), add_row, &rows, nullptr) != SQLITE_OK)
      throw std::runtime_error(sqlite3_errmsg(database_.get()));
    return rows;
  }

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, sqlite3_close};
};

class Postgres final : public SqlClient {
 public:
  explicit Postgres(const std::string& url) : connection_(PQconnectdb(url.c_str()), PQfinish) {
    if (PQstatus(connection_.get()) != CONNECTION_OK) fail();
  }

  Rows run(const std::string& statements) override {
    const std::unique_ptr<PGresult, void (*)(PGresult*)> owned(
        PQexec(connection_.get(), statements.c_str()), PQclear);
    const PGresult* result = owned.get();
    const ExecStatusType status = PQresultStatus(result);
    if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) fail();
    Rows rows(PQntuples(result));
    for (int row = 0; row < PQntuples(result); ++row) {
      for (int column = 0; column < PQnfields(result); ++column) {
        const bool is_null = PQgetisnull(result, row, column) != 0;
        add_value(rows[row], column, is_null ? nullptr : PQgetvalue(result, row, column));
      }
    }
    return rows;
  }

 private:
  [[noreturn]] void fail() const { throw std::runtime_error(PQerrorMessage(connection_.get())); }

  std::unique_ptr<PGconn, void (*)(PGconn*)> connection_;
};

}  // namespace

std::unique_ptr<SqlClient> SqlClient::connect(const std::string& url) {
  if (url.starts_with("sqlite:")) return std::make_unique<Sqlite>(url.substr(url.find(':') + 1));
  return std::make_unique<Postgres>(url);
}

}  // namespace headrace::test
