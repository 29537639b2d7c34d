#pragma once

#include <string_view>

#include "database/dialect.h"
#include "record/value.h"

// Databases round, cut and convert without a word. These find the values that would not survive.
// Each changes `value` into the scalar to bind, or returns what is wrong with it.
namespace headrace::database {

// `is_untyped` is for a source in which everything is text, and nothing is null, such as CSV.
std::string_view fit_to_column(Value& value, const Column& column, bool is_untyped,
                               const Dialect& dialect, Arena& arena);
std::string_view fit_as_parameter(Value& value, const Dialect& dialect, Arena& arena);

// The kind that an inferred column should have for `value`: the first value's, or from integers on
// to decimals. No value that it already holds is changed by that.
Kind widened(Kind so_far, const Value& value, const Dialect& dialect);

// A scalar as a server reads it from text. Not for null or bytes.
std::string_view sql_spelling(const Value& value, Arena& arena);

}  // namespace headrace::database
