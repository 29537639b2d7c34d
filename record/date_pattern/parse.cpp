#include <absl/strings/ascii.h>

#include <algorithm>
#include <optional>

#include "record/date_pattern/date_pattern.h"
#include "record/date_pattern/names.h"
#include "record/time_text.h"

namespace headrace {

// The parts of one text, as they are found.
struct DatePattern::Reading {
  void scan(const Step& step) {
    const auto number = [&] {
      // As in "Jan  5", where a space takes the place of a leading zero.
      if (step.fewest_digits == 1 && step.lead.ends_with(' ')) scanner.skip(' ');
      return scanner.number(step.fewest_digits, step.most_digits);
    };
    const int value = step.part < Part::Fraction ? number() : 0;
    switch (step.part) {
      case Part::Year:
        civil.year = value;
        break;
      case Part::ShortYear:
        civil.year = first_short_year + (value + 100 - first_short_year % 100) % 100;
        break;
      case Part::Month:
        civil.month = value;
        break;
      case Part::MonthName:
        civil.month = scan_name<kMonthNames>(scanner) + 1;
        break;
      case Part::Day:
        civil.day = value;
        break;
      case Part::DayOfYear:
        day_of_year = value;
        break;
      case Part::Weekday:
        weekday = scan_name<kWeekdayNames>(scanner);
        break;
      case Part::Hour:
        civil.hour = value;
        break;
      case Part::HourFromOne:
        set_hour(value, 1, 24);
        break;
      case Part::HalfDayHour:
        set_hour(value, 0, 12);
        break;
      case Part::HalfDayHourFromOne:
        set_hour(value, 1, 12);
        break;
      case Part::HalfDay:
        half_day = scan_name<kHalfDayNames>(scanner);
        break;
      case Part::Minute:
        civil.minute = value;
        break;
      case Part::Second:
        civil.second = value;
        break;
      case Part::Fraction:
        civil.microsecond =
            scanner.fraction(step.fewest_digits, step.most_digits, time.fraction_digits);
        break;
      case Part::Offset:
      case Part::IsoOffset:
        time.offset = scanner.offset();
        time.has_zone = true;
        break;
      case Part::ZoneName:
        scan_zone_name();
        break;
      default:  // The rest are only in the Java dialect.
        break;
    }
  }

  void set_hour(int hour, int first, int hours_on_clock) {
    is_off_clock |= hour < first || hour >= first + hours_on_clock;
    is_half_day_hour = hours_on_clock == 12;
    civil.hour = hour % hours_on_clock;
  }

  void scan_zone_name() {
    const std::string_view rest = scanner.rest();
    const std::string_view name(rest.begin(), std::ranges::find_if_not(rest, absl::ascii_isalpha));
    scanner.advance(name.size());
    if (!name.empty() && name != "UTC" && name != "GMT" && name != "UT" && name != "Z") {
      abbreviation = name;
      return;
    }
    if (name.empty() || scanner.rest().starts_with('+') || scanner.rest().starts_with('-'))
      time.offset = scanner.offset();
    time.has_zone = true;
  }

  std::string_view finish(const absl::TimeZone& zone) {
    if (half_day && is_half_day_hour) civil.hour += 12 * *half_day;
    if (is_off_clock || (half_day && *half_day != civil.hour / 12)) return kNoSuchTime;
    if (day_of_year) {
      const absl::CivilDay date(civil.year, 1, *day_of_year);
      if (date.year() != civil.year) return kNoSuchDate;
      civil.month = date.month();
      civil.day = date.day();
    }
    if (const std::string_view fault = civil.to_local(time.local); !fault.empty()) return fault;
    if (weekday && *weekday != civil.weekday()) return "has the wrong weekday for its date";
    if (!abbreviation.empty() && !time.has_zone && !place_by_abbreviation(time, zone, abbreviation))
      return "has a zone name that the chosen zone did not go by at that time";
    return {};
  }

  TimeScanner scanner;
  Timestamp& time;
  int first_short_year;
  CivilTime civil = {};
  std::optional<int> day_of_year = {};
  std::optional<int> weekday = {};
  std::optional<int> half_day = {};
  bool is_half_day_hour = false;
  bool is_off_clock = false;
  std::string_view abbreviation = {};
};

// False leaves it to the steps, which also say what is wrong.
bool DatePattern::parse_by_layout(std::string_view text, Timestamp& time) const {
  if (!layout_.fits(text)) return false;
  const auto place = [&](Part part) { return places_[static_cast<std::size_t>(part)]; };
  const auto pair_at = [&](int at) { return (text[at] - '0') * 10 + (text[at + 1] - '0'); };
  const auto pair = [&](Part part, int absent) {
    return place(part) < 0 ? absent : pair_at(place(part));
  };
  CivilTime civil{pair_at(place(Part::Year)) * 100 + pair_at(place(Part::Year) + 2),
                  pair(Part::Month, 1),
                  pair(Part::Day, 1),
                  pair(Part::Hour, 0),
                  pair(Part::Minute, 0),
                  pair(Part::Second, 0)};
  if (const int at = place(Part::MonthName); at >= 0) {
    TimeScanner name({&text[at], kShortNameLength});
    civil.month = scan_name<kMonthNames>(name) + 1;
    if (name.failed()) return false;
  }
  time = {};
  if (const int at = place(Part::Offset); at >= 0) {
    const int hours = pair_at(at + 1);
    const int minutes = pair_at(at + 3);
    if ((text[at] != '+' && text[at] != '-') || hours > 23 || minutes > 59) return false;
    time.offset = (hours * 60 + minutes) * (text[at] == '-' ? -60 : 60) * kMicrosecondsPerSecond;
    time.has_zone = true;
  }
  return civil.to_local(time.local).empty();
}

std::string_view DatePattern::parse(std::string_view text, const absl::TimeZone& zone,
                                    Timestamp& time) const {
  if (parse_by_layout(text, time)) return {};
  time = {};
  if (is_java_) return parse_as_java(text, zone, time);
  Reading reading{TimeScanner(text), time, first_short_year_};
  for (const Step& step : steps_) {
    for (const char literal : step.lead) reading.scanner.expect(literal);
    reading.scan(step);
  }
  if (reading.scanner.failed() || reading.scanner.rest() != tail_) return kMismatch;
  return reading.finish(zone);
}

}  // namespace headrace
