#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "record/date_pattern/date_pattern.h"
#include "record/date_pattern/names.h"
#include "record/field_path.h"
#include "record/scalar.h"

namespace headrace {
namespace {

constexpr int kMostLetters = 9;
// Also of a name, an offset, or a year far from now.
constexpr std::size_t kLongestPart = 16;
constexpr std::size_t kLongestZoneName = 32;
// Such a pattern may come from a record.
constexpr std::size_t kLongestJavaPattern = 1000;

// Java's window moves with today's date. The other is that of POSIX.
int first_short_year(bool is_java) {
  return is_java ? CivilTime::of(now_microseconds()).year - 80 : 1969;
}

// Moves past the quote at `at` and what it encloses. Two quotes stand for one.
void take_quoted(std::string_view pattern, std::size_t& at, std::string& literal) {
  const auto take_pair = [&] {
    if (!pattern.substr(at).starts_with("''")) return false;
    literal += '\'';
    at += 2;
    return true;
  };
  if (take_pair()) return;
  const std::size_t start = at++;
  while (at < pattern.size()) {
    if (take_pair()) continue;
    const char next = pattern[at++];
    if (next == '\'') return;
    literal += next;
  }
  throw SyntaxError("the date pattern has a quote that is never closed", start, 1);
}

}  // namespace

DatePattern::DatePattern(std::string_view pattern, Dialect dialect)
    : is_java_(dialect == Dialect::Java), first_short_year_(first_short_year(is_java_)) {
  if (is_java_ && pattern.size() > kLongestJavaPattern) {
    throw SyntaxError(fmt::format("a date pattern is at most {} bytes long", kLongestJavaPattern),
                      0, pattern.size());
  }
  std::string literal;
  for (std::size_t at = 0; at < pattern.size();) {
    if (pattern[at] == '\'') {
      take_quoted(pattern, at, literal);
    } else if (!absl::ascii_isalpha(pattern[at])) {
      literal += pattern[at++];
    } else {
      const std::string_view run =
          pattern.substr(at, pattern.find_first_not_of(pattern[at], at) - at);
      steps_.push_back({std::exchange(literal, {}),
                        is_java_ ? java_part_of(run, at) : part_of(run, at),
                        static_cast<int>(run.size())});
      at += run.size();
    }
  }
  tail_ = std::move(literal);
  set_widths();
  set_layout();
  longest_text_ =
      pattern.size() + steps_.size() * kLongestPart + count(Part::ZoneName) * kLongestZoneName;
  writes_offset_ = count(Part::Offset, Part::IsoOffset) > 0;
}

DatePattern::Part DatePattern::part_of(std::string_view run, std::size_t at) {
  const auto refuse = [&](std::string hint) {
    return SyntaxError(fmt::format("a date pattern cannot hold '{}'", run), at, run.size(),
                       std::move(hint));
  };
  if (run.size() > kMostLetters) throw refuse("A letter repeats at most nine times.");
  switch (run[0]) {
    case 'y':
      return run.size() == 2 ? Part::ShortYear : Part::Year;
    case 'M':
    case 'L':
      return run.size() > 2 ? Part::MonthName : Part::Month;
    case 'd':
      return Part::Day;
    case 'D':
      return Part::DayOfYear;
    case 'E':
      return Part::Weekday;
    case 'H':
      return Part::Hour;
    case 'k':
      return Part::HourFromOne;
    case 'K':
      return Part::HalfDayHour;
    case 'h':
      return Part::HalfDayHourFromOne;
    case 'a':
      return Part::HalfDay;
    case 'm':
      return Part::Minute;
    case 's':
      return Part::Second;
    case 'S':
      return Part::Fraction;
    case 'Z':
      return Part::Offset;
    case 'X':
      return Part::IsoOffset;
    case 'z':
      return Part::ZoneName;
    case 'Y':
    case 'u':
      throw refuse("The year is yyyy.");
    default:
      throw refuse("The letters are y M d D E H k K h a m s S Z X z. Quote others, as in 'T'.");
  }
}

DatePattern::Part DatePattern::java_part_of(std::string_view run, std::size_t at) {
  constexpr std::pair<char, Part> kOwnLetters[] = {{'Y', Part::WeekYear},
                                                   {'w', Part::WeekOfYear},
                                                   {'W', Part::WeekOfMonth},
                                                   {'F', Part::WeekdayInMonth},
                                                   {'u', Part::WeekdayNumber},
                                                   {'S', Part::Millisecond},
                                                   {'G', Part::Era}};
  for (const auto& [letter, part] : kOwnLetters) {
    if (letter == run[0]) return part;
  }
  if (run.starts_with("XXXX")) {
    throw SyntaxError(fmt::format("a date pattern cannot hold '{}'", run), at, run.size(),
                      "An offset is X, XX or XXX.");
  }
  return part_of(run.substr(0, kMostLetters), at);
}

// Numbers that touch have their full width, since nothing else says where one ends.
void DatePattern::set_widths() {
  const auto touches_previous = [&](std::size_t index) {
    return index > 0 && index < steps_.size() && steps_[index].lead.empty() &&
           steps_[index].is_number() && steps_[index - 1].is_number();
  };
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    Step& step = steps_[index];
    step.touches_next = touches_previous(index + 1);
    const bool touches = touches_previous(index) || step.touches_next;
    if (step.part == Part::Fraction) {
      step.fewest_digits = touches ? step.letters : 1;
      step.most_digits = touches ? step.letters : kMostLetters;
      continue;
    }
    step.most_digits = step.part == Part::Year ? 4 : step.part == Part::DayOfYear ? 3 : 2;
    if (touches || step.part == Part::Year || step.part == Part::ShortYear) {
      step.fewest_digits = step.most_digits;
    } else {
      const bool is_padded = step.part == Part::Minute || step.part == Part::Second;
      step.fewest_digits = is_padded ? std::min(step.letters, 2) : 1;
    }
  }
}

void DatePattern::set_layout() {
  if (!ambiguity().empty()) return;
  FixedLayout layout;
  places_.fill(-1);
  for (const Step& step : steps_) {
    if (is_java_ && step.touches_next && step.letters != step.most_digits) return;
    layout.add_literal(step.lead);
    int& place = places_.at(static_cast<std::size_t>(step.part));
    if (std::exchange(place, static_cast<int>(layout.size())) >= 0) return;
    if (step.part <= Part::Second) {
      layout.add_digits(step.most_digits);
    } else if (step.part == Part::MonthName && step.letters == kShortNameLength) {
      layout.add_any_ascii(kShortNameLength);
    } else if (step.part == Part::Offset) {
      layout.add_any_ascii(1);
      layout.add_digits(4);
    } else {
      return;
    }
  }
  layout.add_literal(tail_);
  layout_ = std::move(layout);
}

std::string_view DatePattern::ambiguity() const {
  const int years = count(Part::Year, Part::ShortYear);
  const int months = count(Part::Month, Part::MonthName);
  const int days = count(Part::Day);
  const int days_of_year = count(Part::DayOfYear);
  const int half_day_hours = count(Part::HalfDayHour, Part::HalfDayHourFromOne);
  const int hours = count(Part::Hour, Part::HourFromOne) + half_day_hours;
  const int minutes = count(Part::Minute);
  const int seconds = count(Part::Second);
  const int fractions = count(Part::Fraction);
  if (years == 0) return "it has no year";
  if (days_of_year > 0 && months + days > 0) return "D is the day of the year; d is of the month";
  if (months > 1 || minutes > 1 || (days > 0 && months == 0) || (minutes > 0 && hours == 0))
    return "a part is missing or comes twice; M is the month, and m the minute";
  if (half_day_hours > 0 && count(Part::HalfDay) == 0)
    return "a 12-hour clock needs `a` for AM or PM; H is the hour from 0 to 23";
  if (std::max({years, days, days_of_year, hours, seconds, fractions}) > 1)
    return "a part comes twice";
  if (hours > days + days_of_year || seconds > minutes || fractions > seconds)
    return "a part is missing above a smaller one; s is the second, and S its fraction";
  return {};
}

}  // namespace headrace
