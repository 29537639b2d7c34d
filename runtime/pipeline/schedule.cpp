#include "runtime/pipeline/schedule.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <map>
#include <vector>

#include "record/field_path.h"
#include "record/scalar.h"
#include "record/text.h"

namespace headrace {
namespace {

constexpr const char* kHint = "For example, \"*/15 8-17 * * mon-fri\" or \"@daily\".";

struct Range {
  const char* what;
  int first;
  int last;
  std::string_view names;  // Three letters each, from `first`.
};

int parse_value(const std::string& word, const Range& range) {
  const std::size_t named = word.size() == 3 ? range.names.find(word) : std::string_view::npos;
  if (named != std::string_view::npos && named % 3 == 0)
    return range.first + static_cast<int>(named / 3);
  const std::int64_t value = parse_integer(word).value_or(-1);
  if (value < range.first || value > range.last) {
    throw SyntaxError(fmt::format("the schedule's {} is from {} to {}, not '{}'", range.what,
                                  range.first, range.last, word),
                      0, 0, kHint);
  }
  return static_cast<int>(value);
}

std::bitset<64> parse_field(const std::string& field, const Range& range) {
  std::bitset<64> values;
  for (const std::string& item : std::vector<std::string>(absl::StrSplit(field, ','))) {
    const std::vector<std::string> parts = absl::StrSplit(item, absl::MaxSplits('/', 1));
    const std::vector<std::string> ends = absl::StrSplit(parts[0], absl::MaxSplits('-', 1));
    const bool stepped = parts.size() > 1;
    const int step = stepped ? parse_value(parts[1], {"step", 1, range.last}) : 1;
    const int from = parts[0] == "*" ? range.first : parse_value(ends[0], range);
    const int to = ends.size() > 1              ? parse_value(ends[1], range)
                   : parts[0] == "*" || stepped ? range.last
                                                : from;
    if (from > to)
      throw SyntaxError(fmt::format("the range '{}' runs backwards", item), 0, 0, kHint);
    for (int value = from; value <= to; value += step) values.set(value);
  }
  return values;
}

}  // namespace

Schedule::Schedule(std::string_view text, absl::TimeZone zone) : zone_(zone) {
  static const std::map<std::string, std::string> short_forms{{"@hourly", "0 * * * *"},
                                                              {"@daily", "0 0 * * *"},
                                                              {"@weekly", "0 0 * * 0"},
                                                              {"@monthly", "0 0 1 * *"},
                                                              {"@yearly", "0 0 1 1 *"}};
  std::string written = text::fold(text);
  if (short_forms.contains(written)) written = short_forms.at(written);
  const std::vector<std::string> fields =
      absl::StrSplit(written, absl::ByAnyChar(" \t"), absl::SkipEmpty());
  if (fields.size() != 5) {
    throw SyntaxError("a schedule has five fields: minute, hour, day, month and weekday", 0, 0,
                      kHint);
  }
  minutes_ = parse_field(fields[0], {"minute", 0, 59});
  hours_ = parse_field(fields[1], {"hour", 0, 23});
  days_ = parse_field(fields[2], {"day", 1, 31});
  months_ = parse_field(fields[3], {"month", 1, 12, "janfebmaraprmayjunjulaugsepoctnovdec"});
  weekdays_ = parse_field(fields[4], {"weekday", 0, 7, "sunmontuewedthufrisat"});
  if (weekdays_[0]) weekdays_.set(7);
  either_day_ = !fields[2].starts_with('*') && !fields[4].starts_with('*');
  if (next_after(absl::UnixEpoch()) == absl::InfiniteFuture()) {
    throw SyntaxError("the schedule names a day that never comes", 0, 0, kHint);
  }
}

bool Schedule::includes(absl::CivilDay day) const {
  const bool by_date = days_[day.day()];
  const bool by_weekday = weekdays_[static_cast<int>(absl::GetWeekday(day)) + 1];  // Monday is 1.
  return months_[day.month()] && (either_day_ ? by_date || by_weekday : by_date && by_weekday);
}

absl::Time Schedule::next_after(absl::Time time) const {
  constexpr int kDaysUntilCalendarRepeats = 28 * 366;
  const absl::CivilDay today(zone_.At(time).cs);
  for (absl::CivilDay day = today; day < today + kDaysUntilCalendarRepeats; ++day) {
    if (!includes(day)) continue;
    for (absl::CivilMinute minute = day; minute < day + 1; ++minute) {
      if (!hours_[minute.hour()] || !minutes_[minute.minute()]) continue;
      const absl::Time due = absl::FromCivil(minute, zone_);
      if (due > time) return due;
    }
  }
  return absl::InfiniteFuture();
}

}  // namespace headrace
