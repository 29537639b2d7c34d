#include <algorithm>

#include "record/date_pattern/date_pattern.h"
#include "record/date_pattern/names.h"
#include "record/date_pattern/zone_names.h"
#include "record/time_text.h"

namespace headrace {
namespace {

constexpr std::size_t kLongestAbbreviation = 16;

char* write_text(std::string_view text, char* out) { return std::ranges::copy(text, out).out; }

char* write_name(std::string_view name, std::size_t letters, char* out) {
  return write_text(letters > kShortNameLength ? name : name.substr(0, kShortNameLength), out);
}

char* write_fraction(int microseconds, int digits, char* out) {
  std::fill_n(out, digits, '0');
  write_padded(microseconds, kMicrosecondDigits, out);
  return out + digits;
}

char* write_iso_offset(int minutes, int letters, bool drops_minutes, char* out) {
  if (minutes == 0) return write_text("Z", out);
  char* const end = write_offset(minutes, letters > 2, out);
  return letters == 1 && (drops_minutes || minutes % 60 == 0) ? end - 2 : end;
}

// As Java writes a zone: by its offset from GMT where it has no such name.
char* write_java_zone(std::string_view abbreviation, int minutes, bool in_full, char* out) {
  if (in_full) {
    for (const ZoneName& name : kZoneNames) {
      if (name.abbreviation == abbreviation && name.minutes == minutes)
        return write_text(name.full, out);
    }
  } else if (!abbreviation.starts_with('+') && !abbreviation.starts_with('-')) {
    return write_text(abbreviation, out);
  }
  return write_offset(minutes, true, write_text("GMT", out));
}

// As in the United States: a week starts on Sunday, and is in the year of its Saturday.
int days_since_sunday(const CivilTime& time) { return (time.weekday() + 1) % 7; }

absl::CivilDay saturday_of(const CivilTime& time) {
  return absl::CivilDay(time.year, time.month, time.day + 6 - days_since_sunday(time));
}

}  // namespace

std::string_view DatePattern::format(std::int64_t utc, const absl::TimeZone& zone,
                                     Arena& arena) const {
  const absl::TimeZone::CivilInfo there = zone == absl::UTCTimeZone()
                                              ? absl::TimeZone::CivilInfo{.zone_abbr = "UTC"}
                                              : zone.At(absl::FromUnixMicros(utc));
  // Old offsets have seconds. The clock must agree with the offset as it is written.
  const int minutes = there.offset / 60;
  const CivilTime time =
      CivilTime::of(utc + (writes_offset_ ? minutes * 60 : there.offset) * kMicrosecondsPerSecond);

  const int year = is_java_ && time.year < 1 ? 1 - time.year : time.year;

  const auto write = [&](const Step& step, char* out) {
    const auto number = [&](int value) { return write_padded(value, step.letters, out); };
    switch (step.part) {
      case Part::Year:
        return number(year);
      case Part::ShortYear:
        return number(year % 100);
      case Part::Era:
        return write_text(kEraNames[time.year < 1 ? 0 : 1], out);
      case Part::WeekYear: {
        const auto week_year = static_cast<int>(saturday_of(time).year());
        return number(step.letters == 2 ? week_year % 100 : week_year);
      }
      case Part::WeekOfYear:
        return number((absl::GetYearDay(saturday_of(time)) + 6) / 7);
      case Part::WeekOfMonth:
        return number((time.day + 12 - days_since_sunday(time)) / 7);
      case Part::WeekdayInMonth:
        return number((time.day + 6) / 7);
      case Part::WeekdayNumber:
        return number(time.weekday() + 1);
      case Part::Millisecond:
        return number(time.microsecond / 1000);
      case Part::Month:
        return number(time.month);
      case Part::MonthName:
        return write_name(kMonthNames[time.month - 1], step.letters, out);
      case Part::Day:
        return number(time.day);
      case Part::DayOfYear:
        return number(time.day_of_year());
      case Part::Weekday:
        return write_name(kWeekdayNames[time.weekday()], step.letters, out);
      case Part::Hour:
        return number(time.hour);
      case Part::HourFromOne:
        return number((time.hour + 23) % 24 + 1);
      case Part::HalfDayHour:
        return number(time.hour % 12);
      case Part::HalfDayHourFromOne:
        return number((time.hour + 11) % 12 + 1);
      case Part::HalfDay:
        return write_text(kHalfDayNames[time.hour / 12], out);
      case Part::Minute:
        return number(time.minute);
      case Part::Second:
        return number(time.second);
      case Part::Fraction:
        return write_fraction(time.microsecond, step.letters, out);
      case Part::Offset:
        return write_offset(minutes, false, out);
      case Part::IsoOffset:
        return write_iso_offset(minutes, step.letters, is_java_, out);
      case Part::ZoneName: {
        const auto name = std::string_view(there.zone_abbr).substr(0, kLongestAbbreviation);
        return is_java_ ? write_java_zone(name, minutes, step.letters > 3, out)
                        : write_text(name, out);
      }
    }
    return out;
  };

  char* const start = arena.allocate<char>(longest_text_);
  char* out = start;
  for (const Step& step : steps_) out = write(step, write_text(step.lead, out));
  return {start, write_text(tail_, out)};
}

}  // namespace headrace
