#include <algorithm>

#include "record/date_pattern/date_pattern.h"
#include "record/date_pattern/names.h"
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

char* write_iso_offset(int minutes, int letters, char* out) {
  if (minutes == 0) return write_text("Z", out);
  char* const end = write_offset(minutes, letters > 2, out);
  return letters == 1 && minutes % 60 == 0 ? end - 2 : end;
}

}  // namespace

std::string_view DatePattern::format(std::int64_t utc, const absl::TimeZone& zone,
                                     Arena& arena) const {
  const absl::TimeZone::CivilInfo there = zone.At(absl::FromUnixMicros(utc));
  // Old offsets have seconds. The clock must agree with the offset as it is written.
  const int minutes = there.offset / 60;
  const CivilTime time =
      CivilTime::of(utc + (writes_offset_ ? minutes * 60 : there.offset) * kMicrosecondsPerSecond);

  const auto write = [&](const Step& step, char* out) {
    const auto number = [&](int value) { return write_padded(value, step.letters, out); };
    switch (step.part) {
      case Part::Year:
        return number(time.year);
      case Part::ShortYear:
        return number(time.year % 100);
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
        return write_iso_offset(minutes, step.letters, out);
      case Part::ZoneName:
        return write_text(std::string_view(there.zone_abbr).substr(0, kLongestAbbreviation), out);
    }
    return out;
  };

  char* const start = arena.allocate<char>(longest_text_);
  char* out = start;
  for (const Step& step : steps_) out = write(step, write_text(step.lead, out));
  return {start, write_text(tail_, out)};
}

}  // namespace headrace
