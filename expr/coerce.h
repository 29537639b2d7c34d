#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "expr/expression.h"

// The language's conversions. One that fails tells the evaluation, and gives a harmless value.
namespace headrace::expr {

// For messages. A scalar is quoted whole and unescaped, so that a masked one can be found and
// hidden.
std::string describe(Evaluation& evaluation, Value value);

std::string_view convert_to_text(Evaluation& evaluation, Value value);
inline std::string_view to_text(Evaluation& evaluation, Value value) {
  if (value.is_text()) [[likely]] {
    return value.as_text();
  }
  return convert_to_text(evaluation, value);
}

bool to_boolean(Evaluation& evaluation, Value value);
// Truncates a double.
std::int64_t to_integer(Evaluation& evaluation, Value value);
double to_double(Evaluation& evaluation, Value value);

inline bool is_number(Value value) {
  return value.type() == Type::Integer || value.type() == Type::Double ||
         value.type() == Type::Decimal;
}
// Text or a decimal: as a number, it is whatever its characters spell.
inline bool is_spelled_out(Value value) { return value.is_text() || value.type() == Type::Decimal; }
// Whether arithmetic on it uses doubles.
bool is_fractional(Value value);
// Null, or an empty text, list or map.
bool is_empty(Value value);

}  // namespace headrace::expr
