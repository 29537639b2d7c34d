#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "database/inferred_types.h"
#include "runtime/log.h"
#include "runtime/stage/catalogue.h"
#include "stages/database/connecting.h"
#include "stages/destinations/database_table/indexes.h"
#include "stages/destinations/database_table/session.h"
#include "stages/destinations/database_table/table_rows.h"

namespace headrace::database {
namespace {

enum class Mode : std::uint8_t { Insert, Upsert, Replace };

constexpr const char* kNoTable = "it does not exist. Create it, or set `create: true`";

class DatabaseTable final : public Destination {
 public:
  static constexpr StageInfo kInfo{
      .type = "database_table",
      .summary =
          "Inserts, upserts or replaces rows in bulk, by column name and exactly once. Rows that "
          "the database refuses become error records.",
      .example = "url: sqlite:shop.db\ntable: orders\nmode: upsert\nkey: [id]\ncreate: true"};

  explicit DatabaseTable(Settings& settings) : address_(address_setting(settings)) {
    options_.name =
        table_setting(settings, {.key = "table", .help = "As `table` or `schema.table`."})
            .value_or(TableName());
    const auto mode = settings.choice<Mode>(
        {.key = "mode",
         .help = "`upsert` updates the row that has the same `key`, if any. `replace` swaps all "
                 "rows for the run's result, once that has succeeded.",
         .fallback = "insert",
         .choices = {"insert", "upsert", "replace"}});
    options_.upserts = mode == Mode::Upsert;
    traits.replaces = mode == Mode::Replace;
    options_.key = settings.texts(
        {.key = "key",
         .help = "The columns that identify a row. A created table has them as its primary key.",
         .fallback = ""});
    if (settings.sound() && options_.upserts && options_.key.empty())
      settings.problem("mode", "an upsert needs a `key`", "For example: key: [id]");
    options_.creates = settings.flag(
        {.key = "create",
         .help = "Creates the table if it is missing, and a column for each new field.",
         .fallback = "false"});
    read_indexes(settings);
    action_ = fmt::format("write to the table '{}'", options_.name.text());
    traits.may_refuse = true;
    traits.transaction = address_.name;
    if (options_.upserts) traits.delivery = Delivery::Idempotent;
  }

  // Whichever stage connects first does so for all in the same database.
  void meet(std::span<Stage* const> stages) override {
    const bool any_creates = std::ranges::any_of(stages, [this](const Stage* stage) {
      const auto* other = dynamic_cast<const DatabaseTable*>(stage);
      return other != nullptr && other->options_.creates && other->address_.name == address_.name;
    });
    intent_ = any_creates || options_.creates ? ConnectOptions::Create : ConnectOptions::Write;
  }

  void check_connection() const override {
    const bool is_new_file =
        address_.driver == Driver::Sqlite && !std::filesystem::exists(address_.target);
    if (is_new_file && options_.creates) return;
    Session session(address_, ConnectOptions::Read, Environment());
    explaining(action_, address_, [&] { look_up(session); });
  }

  std::shared_ptr<Transaction> transaction(const Environment& environment) override {
    return session_in(environment);
  }

  void open(const Opening& opening) override {
    environment_ = &opening.environment;
    name_ = opening.name;
    session_ = session_in(opening.environment).get();
    explaining(action_, address_, [&] { set_table(look_up(*session_)); });
    if (traits.replaces) session_->replace(options_.name);
  }

  void close() override { set_table(nullptr); }

  void prepare(Work& work) const override {
    for (const Record& record : work.records()) {
      if (!record.root.is_map())
        work.reject(record, "DATABASE_COLUMN", "the record is not a map, so it has no columns");
    }
    if (auto known = table()) work.scratch<TableRows>().encode(work, std::move(known), options_);
  }

  // The table grows for one record at a time, so where a batch ends changes nothing.
  void write(Work& work) override {
    if (work.records().empty()) return;
    auto& rows = work.scratch<TableRows>();
    explaining(action_, address_, [&] {
      if (rows.table() != table_.get()) rows.encode(work, table_, options_);
      while (true) {
        rows.reject_misfits(work);
        if (!rows.is_empty()) rows.insert(session_->writer(), work);
        session_->count_written(rows.bytes());
        if (rows.end() == work.records().size()) return;
        grow(work.records()[rows.end()].root);
        rows.encode(work, table_, options_, rows.end(), true);
      }
    });
  }

  void conclude(bool succeeded) override {
    if (succeeded) explaining(action_, address_, [&] { session_->release(); });
  }

  // An index is built faster from all rows than kept up row by row, so a load leaves it to the end.
  void sync(StateWriter& /*state*/, bool finishing) override {
    const bool is_time = environment_->follow || (finishing && !environment_->stop_requested());
    if (!is_time || options_.indexes.empty() || table_->columns().empty() || is_indexed_) return;
    const std::optional<std::string> missing =
        explaining(fmt::format("index the table '{}'", options_.name.text()), address_,
                   [&] { return build_indexes(*table_, options_, *session_); });
    is_indexed_ = true;
    if (missing) {
      log(Level::Warning, name_,
          fmt::format("an index was not built, since the table has no column '{}'", *missing));
    }
  }

 private:
  void read_indexes(Settings& settings) {
    const Node* list = settings.raw({.key = "indexes",
                                     .help = "Indexes to build if they are missing, each a list of "
                                             "columns: [[zip], [city, street]].",
                                     .fallback = ""},
                                    "column_lists");
    if (list == nullptr) return;
    bool is_sound = list->kind == Node::List;
    for (const Node& index : list->items) {
      std::vector<std::string>& columns = options_.indexes.emplace_back();
      for (const Node& column : index.items) columns.push_back(column.text);
      // The canvas gives each as a line of text.
      if (index.kind == Node::Scalar) columns = absl::StrSplit(index.text, ',');
      is_sound &=
          index.kind != Node::Map && !columns.empty() && !std::ranges::contains(columns, "");
    }
    if (!is_sound) {
      settings.problem("indexes", "each index is a list of columns",
                       "For example: indexes: [[zip], [city, street]]");
    }
  }

  std::shared_ptr<Session> session_in(const Environment& environment) const {
    return environment.shared<Session>("database/" + address_.name, [&] {
      return std::make_shared<Session>(address_, intent_, environment);
    });
  }

  std::shared_ptr<const Table> look_up(Session& session) const {
    if (!session.dialect().alters_in_transactions &&
        (options_.creates || !options_.indexes.empty()))
      throw Error(
          "this database cannot change tables within a transaction, as `create` and `indexes` do");
    if (options_.creates && options_.name.table.size() > session.dialect().longest_name)
      throw Error(fmt::format("its name is longer than {} bytes", session.dialect().longest_name));
    std::optional<std::vector<Column>> columns = session.columns_of(options_.name);
    if (!columns && !options_.creates) throw Error(kNoTable);
    if (columns) settle_inference(*columns, session.dialect());
    auto found =
        std::make_shared<Table>(columns.value_or(std::vector<Column>()), session.dialect());
    for (const std::string& name : options_.key) {
      if (columns && !found->find(name))
        throw Error(fmt::format("it has no column '{}' for the key", name));
    }
    return found;
  }

  void settle_inference(std::vector<Column>& columns, const Dialect& dialect) const {
    const bool has_marks = dialect.family == Dialect::Sqlite || dialect.family == Dialect::Postgres;
    for (Column& column : columns) {
      column.is_inferred |= options_.creates && !has_marks;
      column.may_widen &= !cannot_widen_.contains(column.name);
    }
  }

  void grow(const Value& record) {
    // Another stage or instance may have been first.
    Connection& connection = session_->writer();
    const std::shared_ptr<const Table> present = look_up(*session_);
    const Table grown = present->grown_for(record);
    const bool exists = !present->columns().empty();
    const auto has_column = [&](const std::string& name) { return grown.find(name).has_value(); };
    if (!exists && (grown.columns().empty() || !std::ranges::all_of(options_.key, has_column)))
      return;
    if (!exists) session_->define(grown.create_sql(options_));
    for (std::size_t index = 0; index < grown.columns().size(); ++index) {
      const Column& column = grown.columns()[index];
      if (index >= present->columns().size()) {
        if (exists) session_->define(grown.add_column_sql(index, options_));
        mark_inferred(column, options_.name, connection);
      } else if (const Column& old = present->columns()[index]; old.kind != column.kind) {
        if (!widen_column(old, column.kind, options_.name, connection))
          cannot_widen_.insert(column.name);
      }
    }
    set_table(look_up(*session_));
  }

  std::shared_ptr<const Table> table() const {
    const std::lock_guard lock(mutex_);
    return table_;
  }

  void set_table(std::shared_ptr<const Table> table) {
    const std::lock_guard lock(mutex_);
    table_ = std::move(table);
    is_indexed_ = false;
  }

  Address address_;
  TableOptions options_;
  ConnectOptions::Intent intent_ = ConnectOptions::Write;
  std::string action_;

  const Environment* environment_ = nullptr;
  std::string name_;
  Session* session_ = nullptr;  // The environment owns it.
  bool is_indexed_ = false;
  std::set<std::string> cannot_widen_;

  // Only `prepare` runs beside the thread that changes it.
  mutable std::mutex mutex_;
  std::shared_ptr<const Table> table_;
};

const Registered<DatabaseTable> kDatabaseTable;

}  // namespace
}  // namespace headrace::database
