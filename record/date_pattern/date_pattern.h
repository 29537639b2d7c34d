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

  // Throws `SyntaxError`.
  explicit DatePattern(std::string_view pattern);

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
    Fraction,            // This is the last that is written in digits.
    MonthName,
    Weekday,
    HalfDay,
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
  };

  struct Reading;

  static Part part_of(std::string_view run, std::size_t at);
  void set_widths();
  void set_layout();
  bool parse_by_layout(std::string_view text, Timestamp& time) const;
  template <typename... Parts>
  int count(Parts... parts) const {
    int found = 0;
    for (const Step& step : steps_) found += ((step.part == parts) || ...) ? 1 : 0;
    return found;
  }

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
