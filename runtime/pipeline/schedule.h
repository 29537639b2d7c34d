#pragma once

#include <absl/time/time.h>

#include <bitset>
#include <string_view>

namespace headrace {

// A cron expression: minute, hour, day of month, month and day of week.
class Schedule {
 public:
  // Throws `SyntaxError`.
  Schedule(std::string_view text, absl::TimeZone zone);

  // A local time that daylight saving skips is due at the change; one that it repeats, only once.
  absl::Time next_after(absl::Time time) const;

 private:
  using Field = std::bitset<64>;

  bool includes(absl::CivilDay day) const;

  Field minutes_;
  Field hours_;
  Field days_;
  Field months_;
  Field weekdays_;
  bool either_day_ = false;  // As in cron: if both are restricted, one of them is enough.
  absl::TimeZone zone_;
};

}  // namespace headrace
