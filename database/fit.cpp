#include "database/fit.h"

#include <cmath>
#include <optional>

#include "database/timestamp.h"
#include "formats/json/json_text.h"
#include "record/digits.h"
#include "record/scalar.h"
#include "record/text.h"

namespace headrace::database {
namespace {

constexpr std::string_view kRounded = "it would be rounded";
constexpr std::int64_t kMicrosecondsPerDay = 86'400 * kMicrosecondsPerSecond;

bool is_nan(const Value& value) { return !is_finite(value) && std::isnan(value.as_double()); }

bool spells_infinity(const Value& value) {
  return value == Value::text("Infinity") || value == Value::text("-Infinity");
}

std::string_view make_json(Value& value, Arena& arena) {
  Buffer json;
  if (!append_json(value, json)) return "JSON has no infinite or undefined numbers";
  value = Value::text(arena.copy(json.view()));
  return {};
}

bool is_json_already(const Value& value, const Column& column, bool is_untyped) {
  if (!value.is_text()) return false;
  const bool looks_so = value.as_text().starts_with('{') || value.as_text().starts_with('[');
  return is_untyped || (looks_so && !column.is_inferred);
}

std::string_view fit_number(Value& value, const Column& column, Arena& arena) {
  const std::optional<Digits> digits = Digits::of(sql_spelling(value, arena));
  if (!digits) return {};
  if (column.kind == Kind::Float) return digits->fits_float() ? "" : kRounded;
  if (column.kind == Kind::Double) return digits->fits_double() ? "" : kRounded;
  if (column.kind == Kind::Decimal)
    return digits->scale() <= column.scale || digits->whole() == 0 ? "" : kRounded;
  if (digits->scale() > 0) return "it is not a whole number";
  if (const auto whole = digits->whole()) value = Value::integer(*whole);
  return {};
}

// A server drops the zone for a column that has none, and the time for a date.
std::string_view fit_time(Value& value, const Column& column, Arena& arena) {
  const std::string_view text = sql_spelling(value, arena);
  if (fraction_digits(text) > column.scale && column.kind != Kind::Date) return kRounded;
  const std::optional<Timestamp> time = parse_timestamp(text);
  if (!time) return {};
  if (column.kind == Kind::Time) return "its date would be lost";
  if (column.kind == Kind::Date) {
    if (time->local % kMicrosecondsPerDay != 0) return "its time of day would be lost";
    value = Value::text(text.substr(0, text.find_first_of("Tt ")));
  } else if ((time->has_zone || text.contains('T')) &&
             time->fraction_digits <= kMicrosecondDigits) {
    value = Value::datetime(time->utc());
  }
  return {};
}

std::string_view fit_to_server(Value& value, const Column& column, Arena& arena) {
  if (column.kind == Kind::Bytes) {
    if (value.is_text()) value = Value::bytes(value.as_text());
    return value.type() == Type::Bytes ? "" : "it is not bytes or text";
  }
  if (value.type() == Type::Bytes) return "the column is not for bytes";
  switch (column.kind) {
    case Kind::Integer:
      if (value.type() == Type::Integer) return {};
      [[fallthrough]];
    case Kind::Float:
    case Kind::Double:
    case Kind::Decimal:
      return fit_number(value, column, arena);
    case Kind::Timestamp:
    case Kind::Date:
    case Kind::Time:
      return fit_time(value, column, arena);
    case Kind::Boolean:
      return {};
    default:
      if (!value.is_text()) value = Value::text(sql_spelling(value, arena));
      const auto most = static_cast<std::size_t>(column.length);
      const bool is_long = value.as_text().size() > most && text::length(value.as_text()) > most;
      return is_long ? "it is too long" : "";
  }
}

// In any column without text affinity, SQLite makes a 64-bit number of all that looks like one.
std::string_view fit_to_sqlite(Value& value, const Column& column, Arena& arena) {
  if (value.type() == Type::Bytes || value.type() == Type::Datetime) return {};
  if (column.holds_as_text) {
    if (!value.is_text()) value = Value::text(sql_spelling(value, arena));
    return {};
  }
  if (is_nan(value)) return "SQLite would store it as null";
  const bool converts = column.kind != Kind::Any && column.kind != Kind::Bytes;
  if (value.is_text() && column.kind == Kind::Boolean) {
    const std::string word = text::fold(value.as_text());
    if (word == "true" || word == "false") value = Value::boolean(word == "true");
  }
  if (column.kind == Kind::Double && spells_infinity(value))
    value = Value::real(value.as_text().starts_with('-') ? -HUGE_VAL : HUGE_VAL);
  const bool may_change = value.has_digits() || (value.is_text() && converts) ||
                          (value.type() == Type::Integer && column.kind == Kind::Double);
  if (!may_change) return {};
  const std::string_view spelling = spell(value, arena);
  const std::optional<Digits> digits = Digits::of(spelling);
  if (!digits) return {};
  const bool wants_whole = converts ? column.kind != Kind::Double : value.type() != Type::Double;
  if (const auto whole = wants_whole ? digits->whole() : std::nullopt) {
    value = Value::integer(*whole);
  } else if (const std::optional<double> real = digits->as_double()) {
    value = Value::real(*real);
  } else if (converts) {
    return "SQLite would round it; a TEXT column keeps every digit";
  } else {
    value = Value::text(spelling);
  }
  return {};
}

std::string_view check_for_nul(const Value& value, const Dialect& dialect) {
  const bool has_nul = dialect.family == Dialect::Postgres && value.is_text() &&
                       !value.is_json_plain() && value.as_text().contains('\0');
  return has_nul ? "PostgreSQL's text has no NUL character" : "";
}

Kind kind_of(const Value& value, const Dialect& dialect) {
  switch (value.type()) {
    case Type::Null:
      return Kind::Any;
    case Type::Boolean:
      return Kind::Boolean;
    case Type::Integer:
      return Kind::Integer;
    case Type::Double:
      if (!value.has_digits()) return Kind::Double;
      // SQLite's decimals are text, which does not sort or compare as a number does.
      return dialect.family == Dialect::Sqlite && Digits::of(value.as_text())->fits_double()
                 ? Kind::Double
                 : Kind::Decimal;
    case Type::Decimal:
      return Kind::Decimal;
    case Type::Datetime:
      return Kind::Timestamp;
    case Type::Text:
      return Kind::Text;
    case Type::Bytes:
      return Kind::Bytes;
    default:
      return Kind::Json;
  }
}

bool is_number(Kind kind) { return kind >= Kind::Integer && kind <= Kind::Decimal; }

// Whether it would come back from the column as it is spelled.
bool keeps_spelling(const Value& value, const Column& column, const Dialect& dialect) {
  const std::string_view text = value.as_text();
  if (column.kind == Kind::Boolean) return text == "true" || text == "false";
  if (column.kind == Kind::Timestamp) return parse_timestamp(text) || text.ends_with("infinity");
  if (!is_number(column.kind)) return false;
  if (const auto whole = parse_integer(text)) return std::to_string(*whole) == text;
  if (spells_infinity(value) || text == "NaN") return true;
  // There it stays text.
  return dialect.family == Dialect::Sqlite && !column.holds_as_text && !Digits::of(text);
}

// A database would make 501 of "00501", true of 1 or "yes", and a time of "now".
bool is_of_another_type(const Value& value, const Column& column, const Dialect& dialect) {
  const Kind own = column.kind;
  const bool is_strict =
      is_number(own) || own == Kind::Boolean || own == Kind::Timestamp || own == Kind::Bytes;
  if (!is_strict) return false;
  if (value.is_text()) return !keeps_spelling(value, column, dialect);
  const Kind kind = kind_of(value, dialect);
  return kind != own && !(is_number(kind) && is_number(own));
}

}  // namespace

std::string_view fit_to_column(Value& value, const Column& column, bool is_untyped,
                               const Dialect& dialect, Arena& arena) {
  if (is_untyped && value.is_text() && value.as_text().empty() && column.kind != Kind::Text &&
      column.kind != Kind::Any) {
    value = Value();
  }
  if (value.is_null()) return {};
  if (column.is_inferred && is_of_another_type(value, column, dialect))
    return "it was created for values of another type";
  if (value.is_container() ||
      (column.kind == Kind::Json && !is_json_already(value, column, is_untyped))) {
    if (const std::string_view fault = make_json(value, arena); !fault.empty()) return fault;
  }
  if (dialect.family == Dialect::Sqlite) return fit_to_sqlite(value, column, arena);
  const std::string_view fault = fit_to_server(value, column, arena);
  return fault.empty() ? check_for_nul(value, dialect) : fault;
}

std::string_view fit_as_parameter(Value& value, const Dialect& dialect, Arena& arena) {
  if (value.is_container()) return make_json(value, arena);
  if (dialect.family == Dialect::Sqlite) return fit_to_sqlite(value, {}, arena);
  return check_for_nul(value, dialect);
}

Kind widened(Kind so_far, const Value& value, const Dialect& dialect) {
  const Kind kind = kind_of(value, dialect);
  if (so_far == Kind::Any) return kind;
  return so_far == Kind::Integer && is_number(kind) && kind != so_far ? Kind::Decimal : so_far;
}

std::string_view sql_spelling(const Value& value, Arena& arena) {
  if (value.is_text()) return value.as_text();
  if (is_finite(value)) return spell(value, arena);
  if (is_nan(value)) return "NaN";
  return value.as_double() > 0 ? "Infinity" : "-Infinity";
}

}  // namespace headrace::database
