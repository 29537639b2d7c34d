#pragma once

#include <compare>

#include "expr/expression.h"

namespace headrace::expr {

// What `==` means, for any two values.
bool are_equal(Evaluation& evaluation, Value a, Value b);
// Unlike `==`, this converts only between kinds of number, so mixed types cannot make it fail.
bool are_same(Evaluation& evaluation, Value a, Value b);
// What `<` and its kin mean. Null against a value is unordered.
std::partial_ordering compare(Evaluation& evaluation, Value a, Value b);

}  // namespace headrace::expr
