#include "database/dialect.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "database/quoted_text.h"

namespace headrace::database {
namespace {

std::string take_name(std::string_view& rest) {
  if (rest.starts_with('"')) return take_quoted(rest, '"').value_or("");
  const std::string_view name = rest.substr(0, rest.find('.'));
  rest.remove_prefix(name.size());
  return std::string(name);
}

// By `Dialect::Family`. In SQLite only a type with TEXT in its name keeps every digit, and one with
// BLOB converts nothing.
std::array<std::string_view, 4> types_for(Kind kind) {
  switch (kind) {
    case Kind::Any:
      return {"UNDECIDED_BLOB", "text", "nvarchar(max)", "VARCHAR(4000)"};
    case Kind::Boolean:
      return {"BOOLEAN", "boolean", "bit", "BOOLEAN"};
    case Kind::Integer:
      return {"INTEGER", "bigint", "bigint", "BIGINT"};
    case Kind::Double:
      return {"REAL", "double precision", "float", "DOUBLE PRECISION"};
    case Kind::Decimal:
      return {"DECIMAL_TEXT", "numeric", "decimal(38,12)", "DECIMAL(31,10)"};
    case Kind::Timestamp:
      return {"TIMESTAMP", "timestamptz", "datetime2(6)", "TIMESTAMP(6)"};
    case Kind::Bytes:
      return {"BLOB", "bytea", "varbinary(max)", "BLOB"};
    case Kind::Json:
      return {"JSON_TEXT", "json", "nvarchar(max)", "VARCHAR(4000)"};
    default:
      return {"TEXT", "text", "nvarchar(max)", "VARCHAR(4000)"};
  }
}

}  // namespace

TableName TableName::parse(std::string_view text) {
  std::vector<std::string> parts{take_name(text)};
  while (text.starts_with('.')) {
    text.remove_prefix(1);
    parts.push_back(take_name(text));
  }
  if (!text.empty() || parts.size() > 3 || std::ranges::contains(parts, "")) {
    throw std::invalid_argument(
        "a table is named as `table` or `schema.table`, with double quotes around a part that "
        "holds a dot");
  }
  parts.insert(parts.begin(), 3 - parts.size(), "");
  return {parts[0], parts[1], parts[2]};
}

std::string TableName::text() const {
  return (catalog.empty() ? "" : catalog + '.') + (schema.empty() ? "" : schema + '.') + table;
}

std::string Dialect::quoted(std::string_view name) const {
  std::string result(1, quote);
  for (const char c : name) result.append(c == quote ? 2 : 1, c);
  return result + quote;
}

std::string Dialect::quoted(const TableName& table) const {
  return (table.catalog.empty() ? "" : quoted(table.catalog) + '.') +
         (table.schema.empty() ? "" : quoted(table.schema) + '.') + quoted(table.table);
}

std::string Dialect::quoted_list(std::span<const std::string> names) const {
  std::string list;
  for (const std::string& name : names) list += (list.empty() ? "" : ", ") + quoted(name);
  return list;
}

std::string Dialect::placeholder(std::size_t number) const {
  return numbers_placeholders ? fmt::format("${}", number) : "?";
}

std::string_view Dialect::type_for(Kind kind, bool indexed) const {
  const std::string_view type = types_for(kind)[family];
  if (indexed && type == "nvarchar(max)") return "nvarchar(450)";
  if (indexed && type == "varbinary(max)") return "varbinary(900)";
  return type;
}

std::string Dialect::insert(const Insertion& insertion, std::size_t rows) const {
  const auto& [table, columns, key] = insertion;
  if (columns.empty()) return fmt::format("INSERT INTO {} DEFAULT VALUES", quoted(table));
  std::string values;
  for (std::size_t at = 0; at < rows * columns.size(); ++at) {
    if (at > 0) values += at % columns.size() == 0 ? "), (" : ", ";
    values += placeholder(at + 1);
  }
  std::vector<std::string> updates;
  for (const std::string& column : columns) {
    if (!key.empty() && !std::ranges::contains(key, column))
      updates.push_back(fmt::format("{0} = excluded.{0}", quoted(column)));
  }
  // COPY also takes a given value for an identity column.
  std::string sql =
      fmt::format("INSERT INTO {} ({}) {}VALUES ({})", quoted(table), quoted_list(columns),
                  loads_copy_text ? "OVERRIDING SYSTEM VALUE " : "", values);
  if (key.empty() || !has_upsert) return sql;
  return fmt::format("{} ON CONFLICT ({}) DO {}{}", sql, quoted_list(key),
                     updates.empty() ? "NOTHING" : "UPDATE SET ", fmt::join(updates, ", "));
}

}  // namespace headrace::database
