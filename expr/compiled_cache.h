#pragma once

#include <string_view>

#include "expr/expression.h"

// Each thread keeps the last few things that it compiled from text. `Compiled` is `FieldPath`,
// `Regex`, `Charset`, `DatePattern` or `Zone`. A result lasts until that thread next asks for the
// same type.
namespace headrace::expr {

// Throws `SyntaxError`.
template <typename Compiled>
const Compiled& compile_cached(std::string_view text);

// Null where `text` is malformed.
template <typename Compiled>
const Compiled* compile_if_valid(std::string_view text);

// Null, and a failed evaluation, where `text` is malformed.
template <typename Compiled>
const Compiled* compile_cached(Evaluation& evaluation, std::string_view text);

}  // namespace headrace::expr
