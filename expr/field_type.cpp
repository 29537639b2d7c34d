#include "expr/field_type.h"

#include <cstdint>
#include <utility>

namespace headrace::expr {

std::string_view field_type(const Value& value) {
  switch (value.type()) {
    case Type::Boolean:
      return "BOOLEAN";
    case Type::Integer:
      return std::in_range<std::int32_t>(value.as_integer()) ? "INTEGER" : "LONG";
    case Type::Double:
      return "DOUBLE";
    case Type::Decimal:
      return "DECIMAL";
    case Type::Datetime:
      return "DATETIME";
    case Type::Bytes:
      return "BYTE_ARRAY";
    case Type::List:
      return "LIST";
    case Type::Map:
      return value.shape()->from_header() ? "LIST_MAP" : "MAP";
    case Type::Null:
    case Type::Text:
      break;
  }
  return "STRING";
}

}  // namespace headrace::expr
