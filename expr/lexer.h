#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "expr/range.h"

namespace headrace::expr {

struct Token {
  enum Kind : std::uint8_t { End, Name, Integer, Double, String, Symbol };

  Kind kind = End;
  std::string_view text;  // As written, so a string has its quotes.
  Range range;
};

// The token at `at`, after any white space. Throws `SyntaxError`.
Token read_token(std::string_view source, std::size_t at);

// What a string token stands for.
std::string unquote(std::string_view literal);

}  // namespace headrace::expr
