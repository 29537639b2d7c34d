#include "stages/destinations/database_table/session.h"

#include <fmt/format.h>

#include <array>
#include <random>
#include <utility>

#include "database/inferred_types.h"
#include "stages/database/connecting.h"

namespace headrace::database {
namespace {

constexpr const char* kReceipts = "headrace_checkpoints";
constexpr std::string_view kKeepReceipts = "use the table 'headrace_checkpoints'";
// SQLite holds a transaction's changes in memory.
constexpr std::size_t kMostBytesForSqlite = std::size_t{24} << 20;

}  // namespace

Session::Session(Address address, ConnectOptions::Intent intent, const Environment& environment)
    : address_(std::move(address)),
      instance_(environment.instance),
      connection_(connect_for_run(address_, intent, environment)) {}

std::optional<std::vector<Column>> Session::columns_of(const TableName& table) {
  std::optional<std::vector<Column>> columns;
  const auto look = [&] {
    columns = connection_->columns_of(table);
    note_inferred_types(*columns, table, *connection_);
  };
  try {
    if (!in_transaction_) {
      look();
    } else if (const std::optional<Error> error = connection_->attempt(look)) {
      throw Error(*error);
    }
  } catch (const Error& error) {
    if (!error.is_missing_table()) throw;
  }
  return columns;
}

Connection& Session::writer() {
  if (!in_transaction_) {
    if (!is_enrolled_) explaining(kKeepReceipts, address_, [this] { enrol(); });
    is_enrolled_ = true;
    connection_->begin();
    in_transaction_ = true;
    for (const TableName& table : std::exchange(to_empty_, {})) {
      explaining(fmt::format("replace the rows of '{}'", table.text()), address_,
                 [&] { empty(table); });
    }
  }
  return *connection_;
}

void Session::replace(const TableName& table) {
  to_empty_.push_back(table);
  is_held_ = true;
}

void Session::release() {
  // A result with no rows has yet to empty the tables.
  if (!to_empty_.empty()) writer();
  is_held_ = false;
}

// Not TRUNCATE, which locks readers out, and in some databases commits.
void Session::empty(const TableName& table) {
  if (!columns_of(table)) return;
  // The deletion would fail, or cascade to rows that nobody meant to replace.
  if (const std::vector<std::string> others = connection_->referrers_of(table); !others.empty()) {
    throw Error(
        fmt::format("the table '{}' has a foreign key to it. Use `mode: upsert`", others[0]));
  }
  const std::string name = dialect().quoted(table);
  // Else two runs at once would each miss the other's rows, and leave both results.
  if (dialect().family == Dialect::Postgres)
    connection_->execute(fmt::format("LOCK TABLE {} IN SHARE ROW EXCLUSIVE MODE", name), {});
  connection_->execute("DELETE FROM " + name, {});
}

void Session::define(const std::string& sql) {
  try {
    writer().execute(sql, {});
  } catch (const Error& error) {
    // PostgreSQL's catalogue says this when another instance was making the same thing.
    if (error.state() == "23505") throw_outage(error.what(), address_.name);
    throw;
  }
}

// The instance's row is committed first, so that `was_committed` has something to lock.
void Session::enrol() {
  try {
    if (!columns_of({.table = kReceipts})) {
      connection_->execute(
          fmt::format(
              "CREATE TABLE {} (instance VARCHAR(64) NOT NULL PRIMARY KEY, receipt VARCHAR(64))",
              dialect().quoted(kReceipts)),
          {});
    }
  } catch (const Error&) {
    if (!columns_of({.table = kReceipts})) throw;  // Else another instance has just made it.
  }
  if (!stored_receipts().empty()) return;
  connection_->execute(fmt::format("INSERT INTO {} (instance) VALUES ({})",
                                   dialect().quoted(kReceipts), placeholder(1)),
                       std::array{Value::text(instance_)});
}

std::vector<std::string> Session::stored_receipts() {
  return connection_->texts(fmt::format("SELECT receipt FROM {} WHERE instance = {}",
                                        dialect().quoted(kReceipts), placeholder(1)),
                            std::array{Value::text(instance_)});
}

std::string Session::prepare() {
  if (!in_transaction_ || is_held_) return {};
  std::random_device random;
  std::string receipt = fmt::format("{:08x}{:08x}{:08x}", random(), random(), random());
  explaining(kKeepReceipts, address_, [&] {
    connection_->execute(fmt::format("UPDATE {} SET receipt = {} WHERE instance = {}",
                                     dialect().quoted(kReceipts), placeholder(1), placeholder(2)),
                         std::array{Value::text(receipt), Value::text(instance_)});
    if (stored_receipts() != std::vector{receipt}) throw Error("this pipeline's row was deleted");
  });
  return receipt;
}

void Session::commit() {
  explaining("commit", address_, [this] { connection_->commit(); });
  in_transaction_ = false;
  bytes_written_ = 0;
}

bool Session::was_committed(const std::string& receipt) {
  return explaining(kKeepReceipts, address_, [&] {
    if (!columns_of({.table = kReceipts})) return false;
    connection_->begin();
    // A commit that is still under way holds this row's lock.
    connection_->execute(fmt::format("UPDATE {} SET receipt = receipt WHERE instance = {}",
                                     dialect().quoted(kReceipts), placeholder(1)),
                         std::array{Value::text(instance_)});
    const bool is_stored = stored_receipts() == std::vector{receipt};
    connection_->roll_back();
    return is_stored;
  });
}

bool Session::is_due() const {
  return address_.driver == Driver::Sqlite && !is_held_ && bytes_written_ > kMostBytesForSqlite;
}

}  // namespace headrace::database
