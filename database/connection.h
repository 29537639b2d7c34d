#pragma once

#include <absl/functional/function_ref.h>

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "database/address.h"
#include "database/dialect.h"
#include "database/error.h"
#include "record/buffer.h"
#include "record/value.h"

// One interface to every database. Each call throws `Error` or `Outage`. Parameters are scalars.
namespace headrace::database {

// The result of a query, streamed. It must end before its connection is used again.
class Rows {
 public:
  virtual ~Rows() = default;
  // Appends a row, as `row_format.h` spells it. False at the end.
  virtual bool next(Buffer& out) = 0;

  std::vector<Column> columns;
};

// Neighbouring rows that have the same columns.
struct RowRun {
  std::span<const Value> row(std::size_t index) const {
    return {values + index * insertion->columns.size(), insertion->columns.size()};
  }

  const Insertion* insertion = nullptr;
  const Value* values = nullptr;  // Row by row, each fitted to its column.
  std::size_t rows = 0;
  std::string_view copy_text;  // The same rows, with `Dialect::loads_copy_text`.
};

// For one thread at a time. Outside `begin`, each statement commits by itself.
class Connection {
 public:
  Connection() = default;
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  virtual ~Connection() = default;

  const Dialect& dialect() const { return dialect_; }

  virtual std::unique_ptr<Rows> query(const std::string& sql,
                                      std::span<const Value> parameters) = 0;
  virtual void execute(const std::string& sql, std::span<const Value> parameters) = 0;
  // Within `attempt`, since it may fail part-way.
  virtual void insert(std::span<const RowRun> runs) = 0;
  // Each row's first value, as text.
  std::vector<std::string> texts(const std::string& sql, std::span<const Value> parameters);

  // No constraint is left to be checked at the commit.
  virtual void begin() = 0;
  virtual void commit() { execute("COMMIT", {}); }
  virtual void roll_back() { execute("ROLLBACK", {}); }
  // Within a transaction: undoes `work` if it throws an `Error`, and returns that.
  std::optional<Error> attempt(absl::FunctionRef<void()> work);
  // For a confined connection: keeps `work` from changing anything. If it throws, that ends the
  // connection's use.
  virtual void only_reading(absl::FunctionRef<void()> work) = 0;

  virtual std::vector<Column> columns_of(const TableName& table);
  virtual std::vector<std::string> primary_key_of(const TableName& table) = 0;
  virtual std::vector<std::string> indexes_of(const TableName& table) = 0;
  // The other tables that have a foreign key to it.
  virtual std::vector<std::string> referrers_of(const TableName& table) = 0;
  // Nobody can commit while a result is open.
  virtual bool reading_blocks_writers() { return false; }

 protected:
  // It may wait for the next statement, and share its round trip.
  virtual void execute_soon(const std::string& sql) { execute(sql, {}); }

  Dialect dialect_;
};

struct ConnectOptions {
  enum Intent : std::uint8_t { Read, Write, Create /* also a missing SQLite file */ };

  Intent intent = Read;
  // Called several times a second while the database works or waits, on any thread. What it throws
  // ends the call, and the connection's use.
  std::function<void()> keep_waiting = [] {};
  // With `Read`: it is kept for long, and runs SQL that must reach nothing but this database's
  // rows.
  bool is_confined = false;
};

// Throws `Outage`, or for a lasting fault a `std::runtime_error` that names the database.
std::unique_ptr<Connection> connect(const Address& address, const ConnectOptions& options);

}  // namespace headrace::database
