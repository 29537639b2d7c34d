#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace headrace::database {

constexpr std::int64_t kMicrosecondsPerSecond = 1'000'000;

struct Timestamp {
  std::int64_t utc() const { return local - offset; }

  std::int64_t local = 0;   // Microseconds since 1970, on the clock that it was read from.
  std::int64_t offset = 0;  // Without a zone, that clock shows UTC.
  bool has_zone = false;
  int fraction_digits = 0;  // Up to the last that is not 0. Those after the sixth are not kept.
};

// ISO 8601: a date, then perhaps a time after `T` or a space, then perhaps a zone.
std::optional<Timestamp> parse_timestamp(std::string_view text);

// The digits after the first point in `text`, up to the last that is not 0.
int fraction_digits(std::string_view text);

// As 2024-01-31T09:30:00.000000Z, which has one width and so sorts as text.
std::string sortable_timestamp(std::int64_t microseconds);
// As 2024-01-31 09:30:00.25, in UTC.
std::string sql_timestamp(std::int64_t microseconds);

}  // namespace headrace::database
