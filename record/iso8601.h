#pragma once

#include <cstdint>
#include <string_view>

#include "record/calendar.h"

namespace headrace {

constexpr std::string_view kNotIso8601 = "is not in ISO 8601, such as 2024-01-31T09:30:00Z";

// A date, then perhaps a time after `T` or a space, then perhaps a zone. Returns a fault, or sets
// `time`.
std::string_view parse_iso8601(std::string_view text, Timestamp& time);

// On a clock that is `offset_minutes` ahead of UTC, with 0, 3 or 6 digits after the seconds.
// Writes at most `kMaxSpelling` bytes.
char* write_iso8601(std::int64_t utc, int offset_minutes, char* out);

}  // namespace headrace
