#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "database/drivers.h"
#include "database/odbc/postgres_query.h"
#include "database/odbc/statement.h"
#include "database/row_format.h"
#include "record/scalar.h"

namespace headrace::database {
namespace odbc {
namespace {

constexpr std::size_t kMostRowsPerCall = 500;
// Every value of a parameter takes the room of the longest, so a long row goes alone.
constexpr std::size_t kLongRowBytes = std::size_t{16} << 10;

// A key's first value is the one that counts, so the password goes first.
std::string connection_string(const Address& address) {
  if (address.password.empty()) return address.target;
  std::string braced;
  for (const char c : address.password) braced.append(c == '}' ? 2 : 1, c);
  return fmt::format("PWD={{{}}};{}", braced, address.target);
}

bool is_long(std::span<const Value> row) {
  std::size_t bytes = 0;
  for (const Value& value : row) {
    if (value.is_text() || value.type() == Type::Bytes) bytes += value.as_text().size();
  }
  return bytes > kLongRowBytes;
}

SQLCHAR* text_or_any(const std::string& text) { return text.empty() ? nullptr : sql_text(text); }

// One column of a catalogue's rows, in the order of another. ODBC counts them from 1.
std::vector<std::string> names_in(Statement& catalog, int name_place, int order_place) {
  std::multimap<std::int64_t, std::string> ordered;
  Memory memory;
  for (Buffer row; catalog.next(row); row.clear()) {
    std::vector<std::string_view> texts{""};
    for (std::string_view cells = row.view(); !cells.empty();)
      texts.push_back(spell(decode_cell(take_cell(cells), memory), memory.arena));
    ordered.emplace(parse_integer(texts.at(order_place)).value_or(0), texts.at(name_place));
  }
  std::vector<std::string> names;
  names.reserve(ordered.size());
  for (const auto& entry : ordered) names.push_back(entry.second);
  return names;
}

class OdbcConnection final : public Connection {
 public:
  OdbcConnection(const Address& address, const ConnectOptions& options) {
    link_.emplace(address.name, connection_string(address), options);
    const std::string product = link_->text_info(SQL_DBMS_NAME);
    if (product == "PostgreSQL") adapt_to_postgres(address, options);
    if (product == "Microsoft SQL Server") {
      dialect_.family = Dialect::SqlServer;
      execute("SET NOCOUNT OFF; SET XACT_ABORT OFF", {});
    }
    const std::string quote = link_->text_info(SQL_IDENTIFIER_QUOTE_CHAR);
    if (!quote.empty() && quote != " ") dialect_.quote = quote[0];
    if (const SQLUSMALLINT longest = link_->number_info(SQL_MAX_COLUMN_NAME_LEN))
      dialect_.longest_name = longest;
    const SQLUSMALLINT transactions = link_->number_info(SQL_TXN_CAPABLE);
    dialect_.alters_in_transactions = transactions == SQL_TC_ALL;
    if (options.intent == ConnectOptions::Read) {
      SQLSetConnectAttr(link_->handle().get(), SQL_ATTR_ACCESS_MODE, sql_number(SQL_MODE_READ_ONLY),
                        0);
    } else if (transactions == SQL_TC_NONE) {
      throw Error("it has no transactions");
    }
  }

  std::unique_ptr<Rows> query(const std::string& sql, std::span<const Value> parameters) override {
    if (dialect_.family == Dialect::Postgres) return query_postgres(*link_, sql, parameters);
    auto statement = std::make_unique<Statement>(*link_, sql);
    statement->run(parameters);
    statement->describe_result();
    return statement;
  }

  void execute(const std::string& sql, std::span<const Value> parameters) override {
    if (!parameters.empty()) return Statement(*link_, sql).run(parameters);
    const Handle statement(SQL_HANDLE_STMT, link_->handle().get());
    link_->watch(statement, [&] { return SQLExecDirect(statement.get(), sql_text(sql), SQL_NTS); });
  }

  void insert(std::span<const RowRun> runs) override {
    for (const RowRun& run : runs) run.insertion->key.empty() ? insert_all(run) : upsert_each(run);
  }

  void begin() override {
    set_autocommit(SQL_AUTOCOMMIT_OFF);
    if (dialect_.family == Dialect::Postgres) execute("SET CONSTRAINTS ALL IMMEDIATE", {});
    // Its transactions start only when a table is used, and a savepoint needs one.
    if (dialect_.family == Dialect::SqlServer) execute("SELECT TOP 0 1 FROM sys.objects", {});
  }
  void commit() override { end(SQL_COMMIT); }
  void roll_back() override { end(SQL_ROLLBACK); }

  // A driver may take the read-only mode for a mere hint, so nothing is ever committed.
  void only_reading(absl::FunctionRef<void()> work) override {
    set_autocommit(SQL_AUTOCOMMIT_OFF);
    work();
    roll_back();
  }

  std::vector<Column> columns_of(const TableName& table) override {
    std::vector<Column> columns = Connection::columns_of(table);
    if (dialect_.family != Dialect::Postgres) return columns;
    // The driver makes up a scale for a number or a time that was declared without one.
    const std::string name = dialect_.quoted(table);
    const std::vector<std::string> unlimited = texts(
        "SELECT attname FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid "
        "WHERE attrelid = to_regclass(?) AND atttypmod < 0 AND typtypmod < 0",
        std::array{Value::text(name)});
    for (Column& column : columns) {
      if (std::ranges::contains(unlimited, column.name))
        column.scale = column.kind == Kind::Decimal ? Column::kUnlimited : 6;
    }
    return columns;
  }

  std::vector<std::string> primary_key_of(const TableName& table) override {
    Statement catalog(*link_);
    catalog.run_catalog([&](SQLHANDLE handle) {
      return SQLPrimaryKeys(handle, text_or_any(table.catalog), SQL_NTS, text_or_any(table.schema),
                            SQL_NTS, sql_text(table.table), SQL_NTS);
    });
    return names_in(catalog, 4, 5);
  }

  std::vector<std::string> indexes_of(const TableName& table) override {
    Statement catalog(*link_);
    catalog.run_catalog([&](SQLHANDLE handle) {
      return SQLStatistics(handle, text_or_any(table.catalog), SQL_NTS, text_or_any(table.schema),
                           SQL_NTS, sql_text(table.table), SQL_NTS, SQL_INDEX_ALL, SQL_QUICK);
    });
    return names_in(catalog, 6, 8);
  }

  std::vector<std::string> referrers_of(const TableName& table) override {
    if (dialect_.family == Dialect::Postgres) return postgres_referrers_of(table, *this);
    Statement catalog(*link_);
    catalog.run_catalog([&](SQLHANDLE handle) {
      return SQLForeignKeys(handle, text_or_any(table.catalog), SQL_NTS, text_or_any(table.schema),
                            SQL_NTS, sql_text(table.table), SQL_NTS, nullptr, 0, nullptr, 0,
                            nullptr, 0);
    });
    std::vector<std::string> names = names_in(catalog, 7, 9);
    std::erase(names, table.table);
    return names;
  }

 private:
  // Left alone, its driver holds a whole result in memory, gives booleans as text, and sets
  // savepoints of its own.
  void adapt_to_postgres(const Address& address, const ConnectOptions& options) {
    const std::string login = connection_string(address);
    link_.emplace(address.name,
                  fmt::format("{};BoolsAsChar=0;LFConversion=0;ByteaAsLongVarBinary=1;{}", login,
                              options.intent == ConnectOptions::Read
                                  ? "UseDeclareFetch=1;Fetch=1000;Protocol=7.4-1"
                                  : "UseDeclareFetch=0;Protocol=7.4-0"),
                  options);
    link_->binds_times_as_text = true;
    dialect_.family = Dialect::Postgres;
    execute("SET client_encoding = 'UTF8'; " + postgres_session_settings(options.intent), {});
    // It cannot cancel a statement that waits for a lock while it is being described.
    const std::string process = texts("SELECT pg_backend_pid()", {}).at(0);
    link_->cancel_by([name = address.name, login, process] {
      Link other(name, login, {});
      Statement(other, "SELECT pg_cancel_backend(?)").run(std::array{Value::text(process)});
    });
  }

  void set_autocommit(SQLULEN mode) {
    const Handle& handle = link_->handle();
    link_->check(SQLSetConnectAttr(handle.get(), SQL_ATTR_AUTOCOMMIT, sql_number(mode), 0), handle);
  }

  void end(SQLSMALLINT how) {
    link_->check(SQLEndTran(SQL_HANDLE_DBC, link_->handle().get(), how), link_->handle());
    set_autocommit(SQL_AUTOCOMMIT_ON);
  }

  void insert_all(const RowRun& run) {
    Statement statement(*link_, dialect_.insert(*run.insertion));
    const std::size_t width = run.insertion->columns.size();
    for (std::size_t first = 0; first < run.rows;) {
      std::size_t count = 1;
      const std::size_t most = width == 0 || is_long(run.row(first)) ? 1 : kMostRowsPerCall;
      while (count < most && first + count < run.rows && !is_long(run.row(first + count))) ++count;
      statement.run({run.row(first).data(), count * width}, count);
      first += count;
    }
  }

  // No one statement does this in every database.
  void upsert_each(const RowRun& run) {
    const auto& [table, columns, key] = *run.insertion;
    std::vector<std::size_t> order;
    std::array<std::vector<std::string>, 2> terms;  // What to set, and what to match.
    for (const bool in_key : {false, true}) {
      for (std::size_t at = 0; at < columns.size(); ++at) {
        if ((std::ranges::contains(key, columns[at])) != in_key) continue;
        order.push_back(at);
        terms[in_key ? 1 : 0].push_back(dialect_.quoted(columns[at]) + " = ?");
      }
    }
    if (terms[0].empty()) terms[0].push_back(fmt::format("{0} = {0}", dialect_.quoted(key[0])));
    Statement update(*link_, fmt::format("UPDATE {} SET {} WHERE {}", dialect_.quoted(table),
                                         fmt::join(terms[0], ", "), fmt::join(terms[1], " AND ")));
    Statement add(*link_, dialect_.insert(*run.insertion));
    std::vector<Value> values(order.size());
    for (std::size_t row = 0; row < run.rows; ++row) {
      for (std::size_t at = 0; at < order.size(); ++at) values[at] = run.row(row)[order[at]];
      update.run(values);
      if (update.rows_changed() == 0) add.run(run.row(row));
    }
  }

  std::optional<Link> link_;
};

}  // namespace
}  // namespace odbc

std::unique_ptr<Connection> connect_odbc(const Address& address, const ConnectOptions& options) {
  return std::make_unique<odbc::OdbcConnection>(address, options);
}

}  // namespace headrace::database
