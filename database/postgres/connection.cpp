#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "database/drivers.h"
#include "database/postgres/link.h"
#include "database/postgres/values.h"

namespace headrace::database {
namespace postgres {
namespace {

// Below this, a COPY's round trips cost more than inserts that are sent without waiting.
constexpr std::size_t kFewestRowsToCopy = 16;
// Small enough that the server works on one piece while the next is sent.
constexpr std::size_t kCopyPieceBytes = std::size_t{64} << 10;

class PostgresRows final : public Rows {
 public:
  explicit PostgresRows(Link& link) : link_(link) {
    fetch();
    if (PQnfields(result_.get()) == 0) throw Error("the statement is not a query");
    columns = columns_of(result_.get());
  }

  bool next(Buffer& out) override {
    if (PQresultStatus(result_.get()) != PGRES_SINGLE_TUPLE) return false;
    append_row(result_.get(), columns, out);
    fetch();
    return true;
  }

 private:
  void fetch() {
    result_ = link_.next_result();
    if (!result_ || is_failure(result_)) link_.fail(result_);
  }

  Link& link_;
  Result result_;
};

class PostgresConnection final : public Connection {
 public:
  PostgresConnection(const Address& address, const ConnectOptions& options)
      : link_(address, options) {
    dialect_ = {.family = Dialect::Postgres,
                .longest_name = 63,
                .numbers_placeholders = true,
                .has_upsert = true,
                .compares_rows = true,
                .loads_copy_text = true};
    execute(postgres_session_settings(options.intent), {});
  }

  std::unique_ptr<Rows> query(const std::string& sql, std::span<const Value> parameters) override {
    catch_up();
    send(sql, parameters);
    PQsetSingleRowMode(link_.get());
    return std::make_unique<PostgresRows>(link_);
  }

  void execute(const std::string& sql, std::span<const Value> parameters) override {
    if (parameters.empty()) {
      waiting_.push_back(sql);
      send_waiting();
    } else {
      catch_up();
      send(sql, parameters);
    }
    finish();
  }

  void insert(std::span<const RowRun> runs) override {
    const auto suits_copy = [this](const RowRun& run) {
      return run.rows >= kFewestRowsToCopy && !run.copy_text.empty() && can_copy_;
    };
    for (auto next = runs.begin(); next != runs.end();) {
      const auto large = std::find_if(next, runs.end(), suits_copy);
      if (large == next) {
        copy(*next++);
      } else {
        insert_each({std::exchange(next, large), large});
      }
    }
  }

  void begin() override {
    execute_soon("BEGIN");
    execute("SET CONSTRAINTS ALL IMMEDIATE", {});
  }

  // The rollback also undoes any change to the session's settings.
  void only_reading(absl::FunctionRef<void()> work) override {
    execute_soon("BEGIN READ ONLY");
    work();
    roll_back();
  }

  std::vector<std::string> primary_key_of(const TableName& table) override {
    // A parent's key says nothing of the rows that it inherits.
    return ask_about(table,
                     "SELECT attname FROM pg_index JOIN pg_class ON pg_class.oid = indrelid, "
                     "unnest(indkey) WITH ORDINALITY AS k (number, place), pg_attribute "
                     "WHERE indrelid = $1::regclass AND indisprimary AND place <= indnkeyatts "
                     "AND (relkind = 'p' OR NOT relhassubclass) "
                     "AND attrelid = indrelid AND attnum = number ORDER BY place");
  }

  std::vector<std::string> indexes_of(const TableName& table) override {
    return ask_about(table,
                     "SELECT relname FROM pg_index JOIN pg_class ON pg_class.oid = indexrelid "
                     "WHERE indrelid = $1::regclass");
  }

  std::vector<std::string> referrers_of(const TableName& table) override {
    return postgres_referrers_of(table, *this);
  }

 private:
  void execute_soon(const std::string& sql) override { waiting_.push_back(sql); }

  std::vector<std::string> ask_about(const TableName& table, const std::string& sql) {
    const std::string name = dialect_.quoted(table);
    return texts(sql, std::array{Value::text(name)});
  }

  void finish() {
    if (const Result failure = link_.finish_command()) link_.fail(failure);
  }

  void send_waiting() {
    link_.finish_command();  // What is left of a result that was not read to its end.
    const std::string sql = fmt::to_string(fmt::join(std::exchange(waiting_, {}), "; "));
    link_.check_sent(PQsendQuery(link_.get(), sql.c_str()));
  }

  void catch_up() {
    link_.finish_command();
    if (waiting_.empty()) return;
    send_waiting();
    finish();
  }

  void send(const std::string& sql, std::span<const Value> parameters) {
    arena_.reset();
    const std::vector<const char*> values = spell_parameters(parameters, arena_);
    link_.check_sent(PQsendQueryParams(link_.get(), sql.c_str(), static_cast<int>(values.size()),
                                       nullptr, values.data(), nullptr, nullptr, 0));
  }

  void copy(const RowRun& run) {
    waiting_.push_back(fmt::format("COPY {} ({}) FROM STDIN", dialect_.quoted(run.insertion->table),
                                   dialect_.quoted_list(run.insertion->columns)));
    send_waiting();
    try {
      Result result = link_.next_result();
      while (PQresultStatus(result.get()) == PGRES_COMMAND_OK) result = link_.next_result();
      if (PQresultStatus(result.get()) != PGRES_COPY_IN) link_.fail(result);
      for (std::size_t at = 0; at < run.copy_text.size(); at += kCopyPieceBytes) {
        const std::string_view piece = run.copy_text.substr(at, kCopyPieceBytes);
        link_.check_sent(PQputCopyData(link_.get(), piece.data(), static_cast<int>(piece.size())));
        link_.flush();
      }
      link_.check_sent(PQputCopyEnd(link_.get(), nullptr));
      finish();
    } catch (const Error& error) {
      // Views, and tables with row security, take only inserts. Blaming the rows has them retried.
      if (error.state() != "42809" && error.state() != "0A000") throw;
      can_copy_ = false;
      throw Error(error.what(), Error::kBadValue);
    }
  }

  // One round trip for them all.
  void insert_each(std::span<const RowRun> runs) {
    link_.finish_command();
    link_.check_sent(PQenterPipelineMode(link_.get()));
    std::vector<const Insertion*> commands(waiting_.size());
    for (const std::string& sql : std::exchange(waiting_, {})) send(sql, {});
    for (const RowRun& run : runs) {
      link_.check_sent(
          PQsendPrepare(link_.get(), "", dialect_.insert(*run.insertion).c_str(), 0, nullptr));
      for (std::size_t row = 0; row < run.rows; ++row) {
        arena_.reset();
        const std::vector<const char*> values = spell_parameters(run.row(row), arena_);
        link_.check_sent(PQsendQueryPrepared(link_.get(), "", static_cast<int>(values.size()),
                                             values.data(), nullptr, nullptr, 0));
      }
      commands.insert(commands.end(), run.rows + 1, run.insertion);
    }
    link_.check_sent(PQpipelineSync(link_.get()));
    Result failure;
    const Insertion* failed = nullptr;
    for (const Insertion* command : commands) {
      Result result = link_.finish_command();
      if (!result || failure) continue;
      failure = std::move(result);
      failed = command;
    }
    const Result end = link_.next_result();
    if (PQresultStatus(end.get()) != PGRES_PIPELINE_SYNC) link_.fail(nullptr);
    link_.check_sent(PQexitPipelineMode(link_.get()));
    if (failure) link_.fail(failure, failed);
  }

  Link link_;
  std::vector<std::string> waiting_;
  Arena arena_;
  bool can_copy_ = true;
};

}  // namespace
}  // namespace postgres

std::unique_ptr<Connection> connect_postgres(const Address& address,
                                             const ConnectOptions& options) {
  return std::make_unique<postgres::PostgresConnection>(address, options);
}

// A key to a partitioned table is also one to each partition, and either may be the one named.
std::vector<std::string> postgres_referrers_of(const TableName& table, Connection& connection) {
  const std::string name = connection.dialect().quoted(table);
  return connection.texts(
      fmt::format("WITH named (id) AS (SELECT {}::text::regclass), own AS "
                  "(TABLE named UNION SELECT relid FROM named, pg_partition_tree(id)) "
                  "SELECT conrelid::regclass::text FROM pg_constraint WHERE confrelid IN "
                  "(TABLE own) AND conrelid NOT IN (TABLE own) ORDER BY conparentid",
                  connection.dialect().placeholder(1)),
      std::array{Value::text(name)});
}

std::string postgres_session_settings(ConnectOptions::Intent intent) {
  // The keep-alives and the check have the server free the locks of a client that is gone.
  return fmt::format(
      "SET TimeZone = 'UTC'; SET DateStyle = 'ISO, YMD'; SET IntervalStyle = 'iso_8601'; "
      "SET extra_float_digits = 3; SET bytea_output = 'hex'; SET lc_monetary = 'C'; "
      "SET standard_conforming_strings = on; SET synchronize_seqscans = off; "
      "SET default_transaction_isolation = 'read committed'; SET tcp_keepalives_idle = 30; "
      "SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3; "
      "SELECT set_config('client_connection_check_interval', '2s', false) "
      "WHERE current_setting('client_connection_check_interval', true) = '0' "
      "AND version() LIKE '%linux%'; {}",
      intent == ConnectOptions::Read ? "SET default_transaction_read_only = on"
                                     : "SELECT set_config('synchronous_commit', 'on', false) "
                                       "WHERE current_setting('synchronous_commit') = 'off'");
}

}  // namespace headrace::database
