#pragma once

#include <memory>
#include <string_view>

#include "record/arena.h"

struct UConverter;

namespace headrace::expr {

// Converts between text and a named encoding. For one thread at a time.
class Charset {
 public:
  // Throws `SyntaxError`.
  explicit Charset(std::string_view name);

  // A character that the encoding lacks becomes '?'.
  std::string_view encode(std::string_view text, Arena& arena) const;
  // Gives valid UTF-8, whatever the bytes.
  std::string_view decode(std::string_view bytes, Arena& arena) const;

 private:
  std::unique_ptr<UConverter, void (*)(UConverter*)> converter_;
};

}  // namespace headrace::expr
