#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "record/calendar.h"

namespace headrace::database {

// Nothing unless it is in ISO 8601.
std::optional<Timestamp> parse_timestamp(std::string_view text);

// The digits after the first point in `text`, up to the last that is not 0.
int fraction_digits(std::string_view text);

// As 2024-01-31T09:30:00.000000Z, which has one width and so sorts as text.
std::string sortable_timestamp(std::int64_t microseconds);
// As 2024-01-31 09:30:00.25, in UTC.
std::string sql_timestamp(std::int64_t microseconds);

}  // namespace headrace::database
