#include "database/timestamp.h"

#include <absl/strings/ascii.h>
#include <absl/time/time.h>

#include "record/iso8601.h"

namespace headrace::database {
namespace {

std::string in_utc(const char* pattern, std::int64_t microseconds) {
  return absl::FormatTime(pattern, absl::FromUnixMicros(microseconds), absl::UTCTimeZone());
}

}  // namespace

std::optional<Timestamp> parse_timestamp(std::string_view text) {
  Timestamp time;
  return parse_iso8601(text, time).empty() ? std::optional(time) : std::nullopt;
}

int fraction_digits(std::string_view text) {
  const std::size_t point = text.find('.');
  if (point == std::string_view::npos) return 0;
  int digits = 0;
  for (std::size_t at = point + 1; at < text.size() && absl::ascii_isdigit(text[at]); ++at) {
    if (text[at] != '0') digits = static_cast<int>(at - point);
  }
  return digits;
}

std::string sortable_timestamp(std::int64_t microseconds) {
  return in_utc("%E4Y-%m-%dT%H:%M:%E6SZ", microseconds);
}

std::string sql_timestamp(std::int64_t microseconds) {
  return in_utc("%E4Y-%m-%d %H:%M:%E*S", microseconds);
}

}  // namespace headrace::database
