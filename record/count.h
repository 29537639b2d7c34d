#pragma once

#include <cstdint>

#include "record/value.h"

namespace headrace {

// For a count or a position, which never nears the limit of a signed integer.
inline Value count_value(std::uint64_t count) {
  return Value::integer(static_cast<std::int64_t>(count));
}

}  // namespace headrace
