#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

#include "record/value.h"

// Scalars to and from text. Nothing here depends on the host's locale or zone.
namespace headrace {

// The whole text must be the number; a leading `+` is allowed. Integers fail on overflow.
bool parse_integer(std::string_view text, std::int64_t& value);
// Inline, since GCC returns an optional through the stack.
inline std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t value = 0;
  return parse_integer(text, value) ? std::optional(value) : std::nullopt;
}
std::optional<double> parse_double(std::string_view text);

// A JSON number, as a value that is written back with the same digits. It points into `text`.
std::optional<Value> parse_number(std::string_view text);

// How files spell a scalar: nothing for null, ISO 8601 for a datetime, base64 for bytes.
// The result lives as long as `value` and `arena` both do.
std::string_view spell(const Value& value, Arena& arena);

// Writes at most `kMaxSpelling` bytes for a boolean, an integer, a datetime or a computed double.
constexpr std::size_t kMaxSpelling = 48;
char* spell_fixed_size(const Value& value, char* out);

// False for a computed double that is infinite or undefined.
inline bool is_finite(const Value& value) {
  return value.type() != Type::Double || value.has_digits() || std::isfinite(value.as_double());
}

std::int64_t now_microseconds();

}  // namespace headrace
