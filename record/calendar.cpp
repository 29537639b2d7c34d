#include "record/calendar.h"

#include <algorithm>
#include <chrono>

namespace headrace {
namespace {

namespace chrono = std::chrono;

constexpr std::int64_t kSecondsPerDay = 86'400;
constexpr std::int64_t kMicrosecondsPerDay = kSecondsPerDay * kMicrosecondsPerSecond;
// The calendar repeats after this long.
constexpr int kYearsPerCycle = 400;
constexpr std::int64_t kDaysPerCycle = 146'097;

// <chrono> is several times as fast as Abseil here, but its years end at 32767.
chrono::year_month_day date_within_cycle(const CivilTime& time) {
  return chrono::year(time.year % kYearsPerCycle) / time.month / time.day;
}

absl::CivilSecond civil_second(std::int64_t local) {
  const CivilTime time = CivilTime::of(local);
  return absl::CivilSecond(time.year, time.month, time.day, time.hour, time.minute, time.second);
}

void set_zone(Timestamp& time, absl::Time whole_second) {
  const auto local = chrono::floor<chrono::seconds>(chrono::microseconds(time.local));
  time.offset = (local.count() - absl::ToUnixSeconds(whole_second)) * kMicrosecondsPerSecond;
  time.has_zone = true;
}

}  // namespace

CivilTime CivilTime::of(std::int64_t local) {
  std::int64_t days = local / kMicrosecondsPerDay;
  std::int64_t rest = local % kMicrosecondsPerDay;
  if (rest < 0) {
    rest += kMicrosecondsPerDay;
    --days;
  }
  const chrono::year_month_day date{chrono::sys_days(chrono::days(days % kDaysPerCycle))};
  const auto seconds = static_cast<int>(rest / kMicrosecondsPerSecond);
  return {static_cast<int>(date.year()) + static_cast<int>(days / kDaysPerCycle) * kYearsPerCycle,
          static_cast<int>(static_cast<unsigned>(date.month())),
          static_cast<int>(static_cast<unsigned>(date.day())),
          seconds / 3600,
          seconds / 60 % 60,
          seconds % 60,
          static_cast<int>(rest % kMicrosecondsPerSecond)};
}

std::string_view CivilTime::to_local(std::int64_t& local) const {
  const chrono::year_month_day date = chrono::year(year) / month / day;
  if (!date.ok()) return kNoSuchDate;
  if (hour > 23 || minute > 59 || second > 59) return kNoSuchTime;
  local = chrono::sys_days(date).time_since_epoch().count() * kMicrosecondsPerDay +
          (hour * 3600 + minute * 60 + second) * kMicrosecondsPerSecond + microsecond;
  return {};
}

int CivilTime::weekday() const {
  return static_cast<int>(chrono::weekday(date_within_cycle(*this)).iso_encoding()) - 1;
}

int CivilTime::day_of_year() const {
  const chrono::year_month_day date = date_within_cycle(*this);
  const chrono::days past = chrono::sys_days(date) - chrono::sys_days(date.year() / 1 / 1);
  return static_cast<int>(past.count()) + 1;
}

std::string_view place_in_zone(Timestamp& time, const absl::TimeZone& zone, ClockChange rule) {
  if (time.has_zone || zone == absl::UTCTimeZone()) return {};
  const absl::TimeZone::TimeInfo found = zone.At(civil_second(time.local));
  if (found.kind != absl::TimeZone::TimeInfo::UNIQUE && rule == ClockChange::Error) {
    return found.kind == absl::TimeZone::TimeInfo::SKIPPED ? "is skipped when the clocks go forward"
                                                           : "comes twice when the clocks go back";
  }
  set_zone(time, rule == ClockChange::Later ? std::max(found.pre, found.post)
                                            : std::min(found.pre, found.post));
  return {};
}

bool place_by_abbreviation(Timestamp& time, const absl::TimeZone& zone, std::string_view name) {
  const absl::CivilSecond shown = civil_second(time.local);
  const absl::TimeZone::TimeInfo found = zone.At(shown);
  for (const absl::Time instant : {found.pre, found.post}) {
    const absl::TimeZone::CivilInfo then = zone.At(instant);
    if (then.cs != shown || name != then.zone_abbr) continue;
    set_zone(time, instant);
    return true;
  }
  return false;
}

int offset_minutes(const absl::TimeZone& zone, std::int64_t utc) {
  return zone == absl::UTCTimeZone() ? 0 : zone.At(absl::FromUnixMicros(utc)).offset / 60;
}

}  // namespace headrace
