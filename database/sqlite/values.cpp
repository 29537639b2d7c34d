#include "database/sqlite/values.h"

#include <absl/strings/ascii.h>

#include <string>

#include "database/row_format.h"
#include "database/timestamp.h"
#include "record/scalar.h"

namespace headrace::database::sqlite {
namespace {

// The order of these tests is that of SQLite's rules for affinity.
Column column_for(const char* name, const char* declared) {
  const std::string type = absl::AsciiStrToUpper(declared != nullptr ? declared : "");
  const auto has = [&](const char* part) { return type.contains(part); };
  if (has("INT")) return {name, Kind::Integer};
  if (has("CHAR") || has("CLOB") || has("TEXT")) {
    const Kind kind = has("DECIMAL") ? Kind::Decimal : has("JSON") ? Kind::Json : Kind::Text;
    return {.name = name, .kind = kind, .holds_as_text = true};
  }
  if (type.empty() || type == "ANY") return {name, Kind::Any};
  if (has("BLOB")) return {name, Kind::Bytes};
  if (has("REAL") || has("FLOA") || has("DOUB")) return {name, Kind::Double};
  if (has("BOOL")) return {name, Kind::Boolean};
  if (has("TIMESTAMP") || has("DATETIME")) return {name, Kind::Timestamp};
  return {name, has("JSON") ? Kind::Json : Kind::Other};
}

// A time in any other spelling stays text, since a cursor must compare just as it is stored.
Kind kind_of_text(std::string_view text, const Column& column) {
  if (column.holds_as_text || column.kind == Kind::Json) return column.kind;
  if (column.kind != Kind::Timestamp || !text.ends_with('Z')) return Kind::Text;
  const std::optional<Timestamp> time = parse_timestamp(text);
  return time && sortable_timestamp(time->utc()) == text ? Kind::Timestamp : Kind::Text;
}

int bind_text(sqlite3_stmt* statement, int place, std::string_view text,
              sqlite3_destructor_type lifetime) {
  // A null pointer would bind null.
  return sqlite3_bind_text64(statement, place, text.empty() ? "" : text.data(), text.size(),
                             lifetime, SQLITE_UTF8);
}

int bind_one(sqlite3_stmt* statement, int place, const Value& value,
             sqlite3_destructor_type lifetime) {
  switch (value.type()) {
    case Type::Null:
      return sqlite3_bind_null(statement, place);
    case Type::Boolean:
    case Type::Integer:
      return sqlite3_bind_int64(statement, place, value.as_integer());
    case Type::Double:
      return sqlite3_bind_double(statement, place, value.as_double());
    case Type::Datetime:
      return bind_text(statement, place, sortable_timestamp(value.as_microseconds()),
                       SQLITE_TRANSIENT);
    case Type::Bytes:
      return sqlite3_bind_blob64(statement, place,
                                 value.as_text().empty() ? "" : value.as_text().data(),
                                 value.as_text().size(), lifetime);
    default:
      return bind_text(statement, place, value.as_text(), lifetime);
  }
}

}  // namespace

std::vector<Column> columns_of(sqlite3_stmt* statement) {
  std::vector<Column> columns(sqlite3_column_count(statement));
  for (int at = 0; at < std::ssize(columns); ++at)
    columns[at] =
        column_for(sqlite3_column_name(statement, at), sqlite3_column_decltype(statement, at));
  return columns;
}

void append_row(sqlite3_stmt* statement, std::span<const Column> columns, Buffer& out) {
  RowWriter row(out);
  char digits[kMaxSpelling];
  for (int at = 0; at < std::ssize(columns); ++at) {
    const int type = sqlite3_column_type(statement, at);
    if (type == SQLITE_NULL) {
      row.add_null();
    } else if (type == SQLITE_INTEGER) {
      const std::int64_t number = sqlite3_column_int64(statement, at);
      const bool is_flag = columns[at].kind == Kind::Boolean && (number == 0 || number == 1);
      row.add(is_flag ? Kind::Boolean : Kind::Integer,
              {digits, spell_fixed_size(Value::integer(number), digits)});
    } else if (type == SQLITE_FLOAT) {
      const Value number = Value::real(sqlite3_column_double(statement, at));
      row.add(Kind::Double, {digits, spell_fixed_size(number, digits)});
    } else {
      const void* data = type == SQLITE_BLOB ? sqlite3_column_blob(statement, at)
                                             : sqlite3_column_text(statement, at);
      const std::string_view bytes(static_cast<const char*>(data),
                                   sqlite3_column_bytes(statement, at));
      type == SQLITE_BLOB ? row.add_bytes(bytes) : row.add(kind_of_text(bytes, columns[at]), bytes);
    }
  }
  row.end();
}

int bind(sqlite3_stmt* statement, std::span<const Value> values, sqlite3_destructor_type lifetime) {
  int place = 0;
  for (const Value& value : values) {
    if (const int code = bind_one(statement, ++place, value, lifetime); code != SQLITE_OK)
      return code;
  }
  return SQLITE_OK;
}

}  // namespace headrace::database::sqlite
