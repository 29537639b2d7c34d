#pragma once

#include <optional>
#include <string_view>

#include "record/scalar.h"

namespace headrace::lines {

// A value as plain text, which lasts until this thread's next call. Nothing for a list, a map, or
// a number that is not finite.
inline std::optional<std::string_view> spelling_of(const Value& value) {
  if (value.is_text()) return value.as_text();
  if (value.is_container() || !is_finite(value)) return std::nullopt;
  thread_local Arena arena;
  arena.reset();
  return spell(value, arena);
}

constexpr std::string_view kNoSpelling =
    "a list, a map, or an infinite or undefined number cannot be written as plain text";

}  // namespace headrace::lines
