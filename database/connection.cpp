#include "database/connection.h"

#include <fmt/format.h>

#include "database/drivers.h"
#include "database/row_format.h"
#include "record/scalar.h"

namespace headrace::database {

std::vector<std::string> Connection::texts(const std::string& sql,
                                           std::span<const Value> parameters) {
  std::vector<std::string> result;
  Memory memory;
  const std::unique_ptr<Rows> rows = query(sql, parameters);
  for (Buffer row; rows->next(row); row.clear()) {
    std::string_view cells = row.view();
    result.emplace_back(spell(decode_cell(take_cell(cells), memory), memory.arena));
  }
  return result;
}

std::optional<Error> Connection::attempt(absl::FunctionRef<void()> work) {
  const bool is_sql_server = dialect_.family == Dialect::SqlServer;
  execute_soon(is_sql_server ? "SAVE TRANSACTION headrace" : "SAVEPOINT headrace");
  std::optional<Error> refusal;
  try {
    work();
  } catch (const Error& error) {
    refusal = error;
  }
  try {
    if (refusal) {
      execute_soon(is_sql_server ? "ROLLBACK TRANSACTION headrace"
                                 : "ROLLBACK TO SAVEPOINT headrace");
    }
  } catch (const Error&) {
    throw Error(fmt::format("the database undid the whole transaction: {}", refusal->what()));
  }
  // The others replace a savepoint by the next of its name, and not all of them can release one.
  if (dialect_.family == Dialect::Sqlite || dialect_.family == Dialect::Postgres)
    execute_soon("RELEASE SAVEPOINT headrace");
  return refusal;
}

std::vector<Column> Connection::columns_of(const TableName& table) {
  return query(fmt::format("SELECT * FROM {} WHERE 1 = 0", dialect_.quoted(table)), {})->columns;
}

std::unique_ptr<Connection> connect(const Address& address, const ConnectOptions& options) {
  try {
    if (address.driver == Driver::Sqlite) return connect_sqlite(address, options);
    if (address.driver == Driver::Postgres) return connect_postgres(address, options);
    return connect_odbc(address, options);
  } catch (const Error& error) {
    throw std::runtime_error(fmt::format("cannot open {}: {}", address.name, error.what()));
  }
}

}  // namespace headrace::database
