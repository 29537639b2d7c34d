#include <fmt/format.h>
#include <sqlite3.h>

#include <array>
#include <exception>
#include <filesystem>
#include <map>
#include <utility>

#include "database/drivers.h"
#include "database/sqlite/values.h"

namespace headrace::database {
namespace sqlite {
namespace {

constexpr int kBusyPauseMilliseconds = 5;
constexpr int kMostBusyPauses = 2000;
constexpr int kInstructionsPerCheck = 100'000;
constexpr std::size_t kMostKeptStatements = 256;
constexpr std::size_t kRowsPerGroup = 16;
constexpr std::size_t kFewestRowsToGroup = 256;
constexpr std::size_t kMostParameters = 32'766;
constexpr int kLongestConfinedValue = 64'000'000;

// Counting memory takes a lock for each allocation. It can be turned off only before the first use.
[[maybe_unused]] const int kUncounted = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);

using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;
// A kept statement while it is in use, and may hold a lock.
using Running = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)>;

// Writing is refused by the way the file is opened. This refuses what reaches past that file, or
// outlasts a statement. Full-text search asks for `data_version` by itself.
int confine(void* /*unused*/, int action, const char* name, const char* /*detail*/,
            const char* /*database*/, const char* /*trigger*/) {
  const bool is_refused = action == SQLITE_ATTACH || action == SQLITE_DETACH ||
                          action == SQLITE_TRANSACTION || action == SQLITE_SAVEPOINT ||
                          (action == SQLITE_PRAGMA && std::string_view(name) != "data_version");
  return is_refused ? SQLITE_DENY : SQLITE_OK;
}

class SqliteConnection final : public Connection {
 public:
  SqliteConnection(Address address, ConnectOptions options)
      : address_(std::move(address)), options_(std::move(options)) {
    dialect_ = {
        .family = Dialect::Sqlite, .longest_name = 1024, .has_upsert = true, .compares_rows = true};
    open(address_.target);
    sqlite3_busy_handler(handle_.get(), on_busy, this);
    sqlite3_progress_handler(handle_.get(), kInstructionsPerCheck, on_progress, this);
    if (options_.is_confined) {
      execute("PRAGMA query_only = ON", {});
      sqlite3_limit(handle_.get(), SQLITE_LIMIT_LENGTH, kLongestConfinedValue);
      sqlite3_set_authorizer(handle_.get(), confine, nullptr);
      return;
    }
    // Changed pages stay in memory, up to that many, and so lock readers out only during the
    // commit. A pipeline can therefore read the file that it writes.
    const char* const settings =
        options_.intent == ConnectOptions::Read
            ? "PRAGMA query_only = ON; PRAGMA schema_version"
            : "PRAGMA foreign_keys = ON; PRAGMA cache_spill = 25000; PRAGMA synchronous = EXTRA; "
              "PRAGMA threads = 2";
    check(sqlite3_exec(handle_.get(), settings, nullptr, nullptr, nullptr));
  }

  std::unique_ptr<Rows> query(const std::string& sql, std::span<const Value> parameters) override {
    Running statement = start(sql);
    if (sqlite3_column_count(statement.get()) == 0) throw Error("the statement is not a query");
    if (sqlite3_bind_parameter_count(statement.get()) != std::ssize(parameters))
      throw Error("the query has a parameter with no value");
    check(bind(statement.get(), parameters, SQLITE_TRANSIENT));
    return std::make_unique<Result>(*this, std::move(statement));
  }

  void execute(const std::string& sql, std::span<const Value> parameters) override {
    run(start(sql).get(), parameters);
  }

  void insert(std::span<const RowRun> runs) override {
    for (const RowRun& rows : runs) {
      std::size_t row = suits_groups(rows) ? insert_groups(rows) : 0;
      const Running statement = start(dialect_.insert(*rows.insertion));
      for (; row < rows.rows; ++row) run(statement.get(), rows.row(row));
    }
    int unresolved = 0;
    int most = 0;
    sqlite3_db_status(handle_.get(), SQLITE_DBSTATUS_DEFERRED_FKS, &unresolved, &most, 0);
    if (unresolved != 0) throw Error("FOREIGN KEY constraint failed", Error::kBadValue);
  }

  void begin() override { execute("BEGIN IMMEDIATE", {}); }

  void only_reading(absl::FunctionRef<void()> work) override {
    int has_moved = 0;
    sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    if (has_moved != 0) throw_outage("the file was replaced or deleted", address_.name);
    try {
      work();
    } catch (const Error&) {
      if (!needs_recovery_) throw;
      // An ordinary reader undoes what a killed writer left half done.
      const SqliteConnection recovering(address_, {.keep_waiting = options_.keep_waiting});
      needs_recovery_ = false;
      work();
    }
  }

  std::vector<std::string> primary_key_of(const TableName& table) override {
    return texts("SELECT name FROM pragma_table_info(?) WHERE pk > 0 ORDER BY pk",
                 std::array{Value::text(table.table)});
  }

  std::vector<std::string> indexes_of(const TableName& table) override {
    return texts("SELECT name FROM pragma_index_list(?)", std::array{Value::text(table.table)});
  }

  std::vector<std::string> referrers_of(const TableName& table) override {
    return texts(
        "SELECT name FROM sqlite_schema, pragma_foreign_key_list(name) WHERE type = 'table' "
        "AND \"table\" = ?1 COLLATE NOCASE AND name <> ?1 COLLATE NOCASE",
        std::array{Value::text(table.table)});
  }

  bool reading_blocks_writers() override { return texts("PRAGMA journal_mode", {}).at(0) != "wal"; }

 private:
  class Result final : public Rows {
   public:
    // The first step prepares the statement anew if the schema has changed.
    Result(SqliteConnection& connection, Running statement)
        : connection_(connection),
          statement_(std::move(statement)),
          has_row_(connection.step(statement_.get())) {
      columns = sqlite::columns_of(statement_.get());
    }

    bool next(Buffer& out) override {
      if (!has_row_) return false;
      append_row(statement_.get(), columns, out);
      has_row_ = connection_.step(statement_.get());
      return true;
    }

   private:
    SqliteConnection& connection_;
    Running statement_;
    bool has_row_;
  };

  // A statement for many rows takes half the time, unless the table has an index or a key. Then it
  // takes longer, since it keeps a copy of each page that it touches.
  bool suits_groups(const RowRun& rows) {
    const auto& [table, columns, key] = *rows.insertion;
    return rows.rows >= kFewestRowsToGroup && !columns.empty() &&
           columns.size() * kRowsPerGroup <= kMostParameters && indexes_of(table).empty() &&
           primary_key_of(table).empty();
  }

  // Returns how many rows went in. Too few for another group are left.
  std::size_t insert_groups(const RowRun& rows) {
    const Running statement = start(dialect_.insert(*rows.insertion, kRowsPerGroup));
    const std::size_t values = kRowsPerGroup * rows.insertion->columns.size();
    std::size_t row = 0;
    for (; row + kRowsPerGroup <= rows.rows; row += kRowsPerGroup)
      run(statement.get(), {rows.row(row).data(), values});
    return row;
  }

  // Ordinary readers also open it for writing, or they could not recover it after a writer's crash.
  void open(const std::filesystem::path& path) {
    int flags =
        (options_.is_confined ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE) | SQLITE_OPEN_NOMUTEX;
    if (options_.intent == ConnectOptions::Create) {
      flags |= SQLITE_OPEN_CREATE;
      create_directories(path.parent_path());
    } else if (!exists(path)) {
      throw Error("the file does not exist");
    }
    sqlite3* handle = nullptr;
    const int code = sqlite3_open_v2(path.c_str(), &handle, flags, nullptr);
    handle_.reset(handle);
    check(code);
  }

  static int on_progress(void* self) {
    auto& connection = *static_cast<SqliteConnection*>(self);
    try {
      connection.options_.keep_waiting();
      return 0;
    } catch (...) {
      connection.given_up_ = std::current_exception();
      return 1;
    }
  }

  static int on_busy(void* self, int pauses) {
    if (pauses >= kMostBusyPauses || on_progress(self) != 0) return 0;
    sqlite3_sleep(kBusyPauseMilliseconds);
    return 1;
  }

  // A general error is in the SQL if that is being prepared, and else in a function's argument.
  void check(int code, const char* general_state = Error::kGeneral) const {
    if (code == SQLITE_OK) return;
    if (given_up_) std::rethrow_exception(given_up_);
    needs_recovery_ = sqlite3_extended_errcode(handle_.get()) == SQLITE_READONLY_ROLLBACK;
    const std::string message = sqlite3_errmsg(handle_.get());
    if (code == SQLITE_BUSY || code == SQLITE_FULL || code == SQLITE_PROTOCOL)
      throw_outage(message, address_.name);
    if (code == SQLITE_CONSTRAINT || code == SQLITE_MISMATCH || code == SQLITE_TOOBIG)
      throw Error(message, Error::kBadValue);
    if (code != SQLITE_ERROR) throw Error(message);
    if (message.starts_with("no such table")) throw Error(message, Error::kMissingTable);
    throw Error(message, message.starts_with("no such") ? Error::kGeneral : general_state);
  }

  Statement prepare(const char*& sql) const {
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(handle_.get(), sql, -1, &statement, &sql));
    return {statement, sqlite3_finalize};
  }

  Running start(const std::string& sql) {
    auto kept = statements_.find(sql);
    if (kept == statements_.end()) {
      if (statements_.size() >= kMostKeptStatements) statements_.clear();
      const char* rest = sql.c_str();
      Statement statement = prepare(rest);
      if (!statement || prepare(rest)) throw Error("the SQL must be one statement");
      kept = statements_.emplace(sql, std::move(statement)).first;
    }
    return {kept->second.get(), sqlite3_reset};
  }

  bool step(sqlite3_stmt* statement) const {
    const int code = sqlite3_step(statement);
    if (code != SQLITE_ROW && code != SQLITE_DONE) check(code, Error::kBadValue);
    return code == SQLITE_ROW;
  }

  void run(sqlite3_stmt* statement, std::span<const Value> parameters) const {
    check(bind(statement, parameters, SQLITE_STATIC));
    step(statement);
    sqlite3_reset(statement);
  }

  Address address_;
  ConnectOptions options_;
  std::exception_ptr given_up_;
  mutable bool needs_recovery_ = false;  // As the last failure showed.
  std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)> handle_{nullptr, sqlite3_close_v2};
  std::map<std::string, Statement> statements_;
};

}  // namespace
}  // namespace sqlite

std::unique_ptr<Connection> connect_sqlite(const Address& address, const ConnectOptions& options) {
  return std::make_unique<sqlite::SqliteConnection>(address, options);
}

}  // namespace headrace::database
