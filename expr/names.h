#pragma once

#include <optional>
#include <string_view>

#include "expr/expression.h"
#include "expr/range.h"

// What a bare name means: a literal, a parameter or a constant, in that order.
namespace headrace::expr {

std::optional<Value> find_name(std::string_view name, const Scope& scope);
[[noreturn]] void refuse_name(std::string_view name, Range range, const Scope& scope);

}  // namespace headrace::expr
