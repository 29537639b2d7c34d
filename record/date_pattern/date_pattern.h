#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "record/arena.h"
#include "record/calendar.h"
#include "record/date_pattern/fixed_layout.h"

namespace headrace {

// A pattern in Java's letters, such as "dd/MMM/yyyy:HH:mm:ss Z", with English names. Immutable.
class DatePattern {
 public:
  static constexpr std::string_view kMismatch = "does not match the pattern";

  // `Java` has all of SimpleDateFormat's letters, counts milliseconds with S, and reads leniently:
  // numbers may have any width, the weekday is not checked, and text may be left over.
  enum class Dialect : std::uint8_t { Strict, Java };

  // Throws `SyntaxError`.
  explicit DatePattern(std::string_view pattern, Dialect dialect = Dialect::Strict);

  bool empty() const { return steps_.empty() && tail_.empty(); }

  // Why text in this pattern would not name one time, or nothing.
  std::string_view ambiguity() const;

  // Returns a fault, or sets `time`. Nothing rolls over, and no text may be left. Parts that the
  // pattern lacks are those of 1970-01-01T00:00. `zone` only tells what a name like "CET" means.
  std::string_view parse(std::string_view text, const absl::TimeZone& zone, Timestamp& time) const;
  std::string_view format(std::int64_t utc, const absl::TimeZone& zone, Arena& arena) const;

 private:
  enum class Part : std::uint8_t {
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
    DayOfYear,
    ShortYear,
    HourFromOne,         // 1 to 24
    HalfDayHour,         // 0 to 11
    HalfDayHourFromOne,  // 1 to 12
    WeekYear,
    WeekOfYear,
    WeekOfMonth,
    WeekdayInMonth,
    WeekdayNumber,
    Millisecond,
    Fraction,  // This is the last that is written in digits.
    MonthName,
    Weekday,
    HalfDay,
    Era,
    Offset,
    IsoOffset,
    ZoneName,
  };

  // A run of one letter.
  struct Step {
    bool is_number() const { return part <= Part::Fraction; }

    std::string lead;  // The literal text before it.
    Part part;
    int letters;
    int fewest_digits = 0;
    int most_digits = 0;
    bool touches_next = false;  // Both are numbers, with nothing between.
  };

  struct Reading;
  struct JavaReading;

  static Part part_of(std::string_view run, std::size_t at);
  static Part java_part_of(std::string_view run, std::size_t at);
  void set_widths();
  void set_layout();
  bool parse_by_layout(std::string_view text, Timestamp& time) const;
  std::string_view parse_as_java(std::string_view text, const absl::TimeZone& zone,
                                 Timestamp& time) const;
  template <typename... Parts>
  int count(Parts... parts) const {
    int found = 0;
    for (const Step& step : steps_) found += ((step.part == parts) || ...) ? 1 : 0;
    return found;
  }

  bool is_java_;
  int first_short_year_;  // What a year of two digits is at least.
  std::vector<Step> steps_;
  std::string tail_;
  std::size_t longest_text_ = 0;
  bool writes_offset_ = false;

  // Most text has each part at its full width, and so at a known place. Empty for other patterns.
  FixedLayout layout_;
  // By part: where it starts in that layout, or -1.
  std::array<int, static_cast<std::size_t>(Part::ZoneName) + 1> places_{};
};

}  // namespace headrace
