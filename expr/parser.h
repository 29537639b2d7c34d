#pragma once

#include <string_view>

#include "expr/program.h"

namespace headrace::expr {

// Compiles `source` into an empty `program`. Throws `SyntaxError`.
void parse_template(std::string_view source, const Scope& scope, Program& program);

}  // namespace headrace::expr
