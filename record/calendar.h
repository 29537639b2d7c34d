#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <string_view>

// Between instants, and what a calendar and a clock show. The calendar is Gregorian throughout,
// and has no leap seconds. A fault is a literal that goes on from the text: "is not a date".
namespace headrace {

constexpr std::int64_t kMicrosecondsPerSecond = 1'000'000;
constexpr int kMicrosecondDigits = 6;

constexpr std::string_view kNoSuchDate = "is a date that does not exist";
constexpr std::string_view kNoSuchTime = "is a time of day that does not exist";

struct CivilTime {
  // `local` is microseconds since 1970, on the clock in question.
  static CivilTime of(std::int64_t local);
  // Returns a fault, or sets `local`. For the years 0 to 9999, and no negative part.
  std::string_view to_local(std::int64_t& local) const;
  int weekday() const;  // 0 for Monday.
  int day_of_year() const;

  int year = 1970;
  int month = 1;
  int day = 1;
  int hour = 0;
  int minute = 0;
  int second = 0;
  int microsecond = 0;
};

// A time as it was read from text.
struct Timestamp {
  std::int64_t utc() const { return local - offset; }

  std::int64_t local = 0;   // Microseconds since 1970, on the clock that it was read from.
  std::int64_t offset = 0;  // Without a zone, that clock shows UTC.
  bool has_zone = false;
  int fraction_digits = 0;  // Up to the last that is not 0. Those after the sixth are not kept.
};

// Which instant a local time means where a change of the clocks skips or repeats it.
enum class ClockChange : std::uint8_t { Error, Earlier, Later };

// Gives `zone` to a time that has none. Returns a fault, or nothing.
std::string_view place_in_zone(Timestamp& time, const absl::TimeZone& zone, ClockChange rule);
// The same for a time that names its zone, as "CEST" does. False unless `zone` went by that name.
bool place_by_abbreviation(Timestamp& time, const absl::TimeZone& zone, std::string_view name);

// In whole minutes, which is all that a written offset holds.
int offset_minutes(const absl::TimeZone& zone, std::int64_t utc);

}  // namespace headrace
