#include "expr/call.h"

#include <fmt/format.h>

namespace headrace::expr {

Value require_type(Evaluation& evaluation, Value value, Type type) {
  if (value.type() == type) return value;
  if (value.is_null() || (value.is_text() && value.as_text().empty())) return {};
  return evaluation.fail(
      fmt::format("{} is not a {}", describe(evaluation, value), type_name(type)));
}

}  // namespace headrace::expr
