#include "database/inferred_types.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "database/quoted_text.h"

namespace headrace::database {
namespace {

// SQLite keeps the text of a table's definition, with its comments.
constexpr std::string_view kSqliteMark = "/* inferred by Headrace */ ";

std::string_view postgres_comment(Kind kind) {
  return kind == Kind::Any ? "Headrace will infer the type from the first value"
                           : "Headrace inferred the type";
}

std::vector<std::string> commented_columns(std::string_view comment, const TableName& table,
                                           Connection& connection) {
  const Dialect& dialect = connection.dialect();
  const std::string name = dialect.quoted(table);
  return connection.texts(
      fmt::format("SELECT attname FROM pg_attribute WHERE attrelid = {}::text::regclass "
                  "AND col_description(attrelid, attnum) = '{}'",
                  dialect.placeholder(1), comment),
      std::array{Value::text(name)});
}

void note_in_postgres(std::span<Column> columns, const TableName& table, Connection& connection) {
  const auto typed = commented_columns(postgres_comment(Kind::Text), table, connection);
  const auto untyped = commented_columns(postgres_comment(Kind::Any), table, connection);
  for (Column& column : columns) {
    if (column.kind == Kind::Text && std::ranges::contains(untyped, column.name))
      column.kind = Kind::Any;
    column.is_inferred = column.kind == Kind::Any || std::ranges::contains(typed, column.name);
    column.may_widen =
        column.is_inferred && (column.kind == Kind::Any || column.kind == Kind::Integer);
  }
}

void widen_in_postgres(const Column& column, Kind kind, const TableName& table,
                       Connection& connection) {
  const Dialect& dialect = connection.dialect();
  if (kind != Kind::Text) {
    connection.execute(fmt::format("ALTER TABLE {} ALTER {} TYPE {}{}", dialect.quoted(table),
                                   dialect.quoted(column.name), dialect.type_for(kind, false),
                                   column.kind == Kind::Any ? " USING NULL" : ""),
                       {});
  }
  mark_inferred({column.name, kind}, table, connection);
}

struct SqliteDefinition {
  SqliteDefinition(const TableName& table, Connection& connection) {
    const std::vector<std::string> found =
        connection.texts(fmt::format("SELECT sql FROM sqlite_schema {}", kWhere),
                         std::array{Value::text(table.table)});
    if (!found.empty()) sql = found[0];
    for (std::string_view rest = sql; rest.contains('"');) {
      rest.remove_prefix(rest.find('"'));
      const std::optional<std::string> name = take_quoted(rest, '"');
      if (!name) break;
      if (rest.starts_with(' ') && rest.substr(1).starts_with(kSqliteMark))
        marked_types[*name] = sql.size() - rest.size() + 1 + kSqliteMark.size();
    }
  }

  static constexpr std::string_view kWhere = "WHERE type = 'table' AND name = ? COLLATE NOCASE";

  std::string sql;
  std::map<std::string, std::size_t> marked_types;  // Where each starts, by column.
};

void note_in_sqlite(std::span<Column> columns, const TableName& table, Connection& connection) {
  const SqliteDefinition definition(table, connection);
  const std::string_view untyped = connection.dialect().type_for(Kind::Any, false);
  for (Column& column : columns) {
    const auto marked = definition.marked_types.find(column.name);
    if (marked == definition.marked_types.end()) continue;
    column.is_inferred = true;
    column.may_widen = definition.sql.compare(marked->second, untyped.size(), untyped) == 0;
    if (column.may_widen) column.kind = Kind::Any;
  }
}

// SQLite has no statement for this. Its manual, under ALTER TABLE, gives these steps for a change
// that affects nothing that is stored, and the column has only nulls.
void widen_in_sqlite(const Column& column, Kind kind, const TableName& table,
                     Connection& connection) {
  if (std::ranges::contains(connection.primary_key_of(table), column.name))
    throw Error("an INTEGER key is stored in another way");
  const Dialect& dialect = connection.dialect();
  SqliteDefinition definition(table, connection);
  definition.sql.replace(definition.marked_types.at(column.name),
                         dialect.type_for(Kind::Any, false).size(), dialect.type_for(kind, false));
  const std::int64_t version = std::stoll(connection.texts("PRAGMA schema_version", {}).at(0));
  connection.execute("PRAGMA writable_schema = ON", {});
  connection.execute(fmt::format("UPDATE sqlite_schema SET sql = ? {}", SqliteDefinition::kWhere),
                     std::array{Value::text(definition.sql), Value::text(table.table)});
  connection.execute(fmt::format("PRAGMA schema_version = {}", version + 1), {});
  connection.execute("PRAGMA writable_schema = RESET", {});
}

}  // namespace

void note_inferred_types(std::span<Column> columns, const TableName& table,
                         Connection& connection) {
  if (connection.dialect().family == Dialect::Postgres)
    note_in_postgres(columns, table, connection);
  if (connection.dialect().family == Dialect::Sqlite) note_in_sqlite(columns, table, connection);
}

std::string inferred_type(Kind kind, bool indexed, const Dialect& dialect) {
  return fmt::format("{}{}", dialect.family == Dialect::Sqlite ? kSqliteMark : "",
                     dialect.type_for(kind, indexed));
}

void mark_inferred(const Column& column, const TableName& table, Connection& connection) {
  const Dialect& dialect = connection.dialect();
  if (dialect.family != Dialect::Postgres) return;
  connection.execute(fmt::format("COMMENT ON COLUMN {}.{} IS '{}'", dialect.quoted(table),
                                 dialect.quoted(column.name), postgres_comment(column.kind)),
                     {});
}

bool widen_column(const Column& column, Kind kind, const TableName& table, Connection& connection) {
  const Dialect& dialect = connection.dialect();
  const bool is_postgres = dialect.family == Dialect::Postgres;
  const std::string name = dialect.quoted(table);
  return !connection.attempt([&] {
    if (column.kind == Kind::Any && (kind != Kind::Text || !is_postgres)) {
      if (is_postgres) connection.execute("LOCK TABLE " + name, {});
      const std::string any_value = fmt::format("SELECT 1 FROM {} WHERE {} IS NOT NULL LIMIT 1",
                                                name, dialect.quoted(column.name));
      if (!connection.texts(any_value, {}).empty()) throw Error("another writer gave it values");
    }
    (is_postgres ? widen_in_postgres : widen_in_sqlite)(column, kind, table, connection);
  });
}

}  // namespace headrace::database
