#pragma once

#include <cstddef>
#include <string>

namespace headrace::expr {

// Bytes of an expression's source.
struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;
};

// Throws `SyntaxError`. A message may quote a constant, so secrets are hidden in it.
[[noreturn]] void refuse(Range range, std::string message, std::string hint = {});

}  // namespace headrace::expr
