#include "database/postgres/values.h"

#include "database/fit.h"
#include "database/row_format.h"

namespace headrace::database::postgres {
namespace {

// Built-in types have these numbers on every server. A domain is described as its base type.
enum TypeNumber : Oid {
  kBool = 16,
  kBytea = 17,
  kChar = 18,
  kName = 19,
  kInt8 = 20,
  kInt2 = 21,
  kInt4 = 23,
  kText = 25,
  kOid = 26,
  kJson = 114,
  kFloat4 = 700,
  kFloat8 = 701,
  kMoney = 790,
  kBpchar = 1042,
  kVarchar = 1043,
  kDate = 1082,
  kTime = 1083,
  kTimestamp = 1114,
  kTimestamptz = 1184,
  kTimetz = 1266,
  kNumeric = 1700,
  kJsonb = 3802,
};

// Lengths and precisions are stored with this added.
constexpr int kModifierOffset = 4;

// It is in the low 11 bits, with a sign.
int numeric_scale(int modifier) { return (((modifier - kModifierOffset) & 0x7FF) ^ 0x400) - 0x400; }

Column column_for(const char* name, Oid type, int modifier) {
  const bool is_limited = modifier >= 0;
  switch (type) {
    case kBool:
      return {name, Kind::Boolean};
    case kBytea:
      return {name, Kind::Bytes};
    case kInt2:
    case kInt4:
    case kInt8:
    case kOid:
      return {name, Kind::Integer};
    case kFloat4:
      return {name, Kind::Float};
    case kFloat8:
      return {name, Kind::Double};
    case kNumeric:
      return {name, Kind::Decimal, is_limited ? numeric_scale(modifier) : Column::kUnlimited};
    case kMoney:
      return {name, Kind::Decimal, 2};
    case kTimestamp:
    case kTimestamptz:
      return {name, Kind::Timestamp, is_limited ? modifier : 6};
    case kTime:
    case kTimetz:
      return {name, Kind::Time, is_limited ? modifier : 6};
    case kDate:
      return {name, Kind::Date};
    case kJson:
    case kJsonb:
      return {name, Kind::Json};
    case kChar:
    case kName:
      return {.name = name, .kind = Kind::Text, .length = type == kChar ? 1 : 63};
    case kText:
    case kBpchar:
    case kVarchar:
      return {.name = name,
              .kind = Kind::Text,
              .length = is_limited ? modifier - kModifierOffset : Column::kUnlimited};
    default:
      return {name, Kind::Other};
  }
}

const char* terminated(std::string_view text, Arena& arena) {
  char* copy = arena.allocate<char>(text.size() + 1);
  copy[text.copy(copy, text.size())] = '\0';
  return copy;
}

}  // namespace

std::vector<Column> columns_of(const PGresult* result) {
  std::vector<Column> columns(PQnfields(result));
  for (int at = 0; at < std::ssize(columns); ++at)
    columns[at] = column_for(PQfname(result, at), PQftype(result, at), PQfmod(result, at));
  return columns;
}

void append_row(const PGresult* result, std::span<const Column> columns, Buffer& out) {
  RowWriter row(out);
  for (int at = 0; at < std::ssize(columns); ++at) {
    const std::string_view text(PQgetvalue(result, 0, at), PQgetlength(result, 0, at));
    if (PQgetisnull(result, 0, at) != 0) {
      row.add_null();
    } else {
      // Bytes come as \x and hexadecimal digits.
      row.add(columns[at].kind, columns[at].kind == Kind::Bytes ? text.substr(2) : text);
    }
  }
  row.end();
}

std::vector<const char*> spell_parameters(std::span<const Value> values, Arena& arena) {
  std::vector<const char*> spelled;
  spelled.reserve(values.size());
  for (const Value& value : values) {
    if (value.is_null()) {
      spelled.push_back(nullptr);
    } else if (value.type() == Type::Bytes) {
      Buffer hex("\\x");
      append_hex(value.as_text(), hex);
      spelled.push_back(terminated(hex.view(), arena));
    } else {
      spelled.push_back(terminated(sql_spelling(value, arena), arena));
    }
  }
  return spelled;
}

}  // namespace headrace::database::postgres
