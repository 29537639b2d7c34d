// Reads as Java's SimpleDateFormat does, except that nothing rolls over.
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <optional>

#include "record/date_pattern/date_pattern.h"
#include "record/date_pattern/names.h"
#include "record/date_pattern/zone_names.h"
#include "record/time_text.h"

namespace headrace {
namespace {

constexpr int kMostDigits = 9;
constexpr int kLastYear = 9999;
constexpr int kSunday = 6;

bool skip_word(TimeScanner& scanner, std::string_view word) {
  const std::string_view rest = scanner.rest();
  if (!absl::StartsWithIgnoreCase({rest.data(), rest.size()}, {word.data(), word.size()})) {
    return false;
  }
  scanner.advance(word.size());
  return true;
}

// The `weekday`, counted from Monday, of the week that `day` is in. Weeks start on Sunday.
absl::CivilDay in_week_of(absl::CivilDay day, int weekday) {
  return absl::PrevWeekday(day + 1, absl::Weekday::sunday) + (weekday + 1) % 7;
}

}  // namespace

struct DatePattern::JavaReading {
  void scan(const Step& step) {
    while (scanner.skip(' ') || scanner.skip('\t')) {
    }
    if (step.is_number()) return scan_number(step);
    switch (step.part) {
      case Part::MonthName:
        civil.month = scan_name<kMonthNames>(scanner) + 1;
        break;
      case Part::Weekday:
        weekday = scan_name<kWeekdayNames>(scanner);
        break;
      case Part::HalfDay:
        is_afternoon = scan_name<kHalfDayNames>(scanner) == 1;
        break;
      case Part::Era:
        is_before_christ = scan_name<kEraNames>(scanner) == 0;
        break;
      case Part::IsoOffset:
        scan_offset(step.letters == 1 ? std::nullopt : std::optional(step.letters + 3), true);
        break;
      default:
        scan_zone();
    }
  }

  void scan_number(const Step& step) {
    const std::size_t before = scanner.rest().size();
    int value =
        scanner.number(1, step.touches_next ? std::min(step.letters, kMostDigits) : kMostDigits);
    scanner.require(step.touches_next || !scanner.at_digit());
    switch (step.part) {
      case Part::WeekYear:
        is_week_year = true;
        [[fallthrough]];
      case Part::Year:
      case Part::ShortYear:
        if (step.letters <= 2 && before - scanner.rest().size() == 2) {
          value = first_short_year + (value + 100 - first_short_year % 100) % 100;
        }
        civil.year = value;
        break;
      case Part::Month:
        civil.month = value;
        break;
      case Part::WeekdayNumber:
        is_off_calendar |= value < 1 || value > 7;
        weekday = value - 1;
        break;
      case Part::Hour:
      case Part::HourFromOne:
      case Part::HalfDayHour:
      case Part::HalfDayHourFromOne:
        is_half_day_hour = step.part == Part::HalfDayHour || step.part == Part::HalfDayHourFromOne;
        civil.hour = (step.part == Part::HourFromOne && value == 24) ||
                             (step.part == Part::HalfDayHourFromOne && value == 12)
                         ? 0
                         : value;
        break;
      case Part::Minute:
        civil.minute = value;
        break;
      case Part::Second:
        civil.second = value;
        break;
      case Part::Millisecond:
        set_fraction(value, before - scanner.rest().size());
        break;
      default:
        count_day(step.part, value);
    }
  }

  // Java counts milliseconds however many digits there are, and so moves the time by minutes.
  void set_fraction(int value, std::size_t digits) {
    digits = std::max<std::size_t>(digits, 3);
    for (; digits < 6; ++digits) value *= 10;
    for (; digits > 6; --digits) value /= 10;
    civil.microsecond = value;
  }

  // Of the parts that place the day, the last decides. A week yields to a day.
  void count_day(Part part, int value) {
    if (part == Part::WeekOfYear) week_of_year = value;
    const auto is_day = [](Part other) { return other == Part::Day || other == Part::DayOfYear; };
    if (counted_by && is_day(*counted_by) && !is_day(part)) return;
    counted_by = part;
    count = value;
  }

  void scan_offset(std::optional<int> length, bool may_be_z) {
    time.has_zone = true;
    if (may_be_z && scanner.skip('Z')) return;
    const std::size_t before = scanner.rest().size();
    time.offset = scanner.offset();
    const auto taken = static_cast<int>(before - scanner.rest().size());
    scanner.require(taken > 1 && taken == length.value_or(taken));
  }

  // +0100, GMT+1:00, CET or Central European Time.
  void scan_zone() {
    if (scanner.rest().starts_with('+') || scanner.rest().starts_with('-')) {
      return scan_offset(5, false);
    }
    if (const bool is_west = skip_word(scanner, "GMT-"); is_west || skip_word(scanner, "GMT+")) {
      const int hours = scanner.number(1, 2);
      scanner.expect(':');
      const int minutes = scanner.number(2);
      scanner.require(hours < 24 && minutes < 60);
      return set_offset((hours * 60 + minutes) * (is_west ? -1 : 1));
    }
    for (const ZoneName& name : kZoneNames) {
      if (skip_word(scanner, name.full)) return set_offset(name.minutes);
    }
    const std::string_view rest = scanner.rest();
    abbreviation = {rest.begin(), std::ranges::find_if_not(rest, absl::ascii_isalpha)};
    scanner.require(!abbreviation.empty());
    scanner.advance(abbreviation.size());
  }

  void set_offset(int minutes) {
    time.offset = std::int64_t{minutes} * 60 * kMicrosecondsPerSecond;
    time.has_zone = true;
  }

  // False if there is no such day.
  bool place_day() {
    if (is_week_year) {
      counted_by = Part::WeekOfYear;
      count = week_of_year;
    } else if (counted_by == Part::Day || (!counted_by && !weekday)) {
      civil.day = count;
      return count <= 31;
    }
    const absl::CivilDay year(civil.year, 1, 1);
    const absl::CivilDay month(civil.year, civil.month, 1);
    const int wanted = weekday.value_or(kSunday);
    const std::int64_t weeks_on = (std::int64_t{count} - 1) * 7;
    absl::CivilDay day;
    bool exists = false;
    if (counted_by == Part::DayOfYear) {
      day = year + (count - 1);
      exists = day.year() == year.year();
    } else if (counted_by == Part::WeekOfYear) {
      day = in_week_of(year, wanted) + weeks_on;
      exists = count >= 1 && count <= 53;
    } else if (counted_by == Part::WeekOfMonth) {
      day = in_week_of(month, wanted) + weeks_on;
      exists = count >= 1 && count <= 6;
    } else {
      day = absl::NextWeekday(month - 1, static_cast<absl::Weekday>(wanted)) + weeks_on;
      exists = absl::CivilMonth(day) == absl::CivilMonth(month);
    }
    civil.year = static_cast<int>(day.year());
    civil.month = day.month();
    civil.day = day.day();
    return exists;
  }

  std::string_view finish(const absl::TimeZone& zone) {
    if (civil.year > kLastYear || civil.month < 1 || civil.month > 12) return kNoSuchDate;
    if (is_before_christ) civil.year = 1 - civil.year;
    if (is_off_calendar || !place_day()) return kNoSuchDate;
    if (is_half_day_hour && is_afternoon) civil.hour += 12;
    if (const std::string_view fault = civil.to_local(time.local); !fault.empty()) return fault;
    if (abbreviation.empty() || time.has_zone || place_by_abbreviation(time, zone, abbreviation)) {
      return {};
    }
    for (const ZoneName& name : kZoneNames) {
      if (TimeScanner word(abbreviation); skip_word(word, name.abbreviation) && word.at_end()) {
        set_offset(name.minutes);
        return {};
      }
    }
    return kMismatch;
  }

  TimeScanner scanner;
  Timestamp& time;
  int first_short_year;
  CivilTime civil = {};
  std::optional<Part> counted_by = {};
  int count = 1;
  int week_of_year = 1;
  std::optional<int> weekday = {};
  bool is_week_year = false;
  bool is_before_christ = false;
  bool is_off_calendar = false;
  bool is_half_day_hour = false;
  bool is_afternoon = false;
  std::string_view abbreviation = {};
};

std::string_view DatePattern::parse_as_java(std::string_view text, const absl::TimeZone& zone,
                                            Timestamp& time) const {
  JavaReading reading{TimeScanner(text), time, first_short_year_};
  for (const Step& step : steps_) {
    for (const char literal : step.lead) reading.scanner.expect(literal);
    reading.scan(step);
  }
  if (reading.scanner.failed() || !reading.scanner.rest().starts_with(tail_)) return kMismatch;
  return reading.finish(zone);
}

}  // namespace headrace
