#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>

#include "expr/call.h"
#include "expr/zone.h"
#include "record/date_pattern/date_pattern.h"
#include "record/scalar.h"
#include "record/time_text.h"

namespace headrace::expr {
namespace {

using Date = Exactly<Type::Datetime>;
using Pattern = const DatePattern*;

constexpr std::int64_t kMicrosecondsPerMillisecond = 1000;
constexpr std::int64_t kMicrosecondsPerDay = 86'400 * kMicrosecondsPerSecond;
// Nearly all that 64 bits of microseconds hold, with room for a zone's offset.
constexpr std::int64_t kMostMilliseconds = 9'200'000'000'000'000;

// How far `time` is past a multiple of `unit`, also before 1970.
std::int64_t past(std::int64_t time, std::int64_t unit) { return (time % unit + unit) % unit; }

std::int64_t milliseconds_of(std::int64_t time) {
  return (time - past(time, kMicrosecondsPerMillisecond)) / kMicrosecondsPerMillisecond;
}

Value from_milliseconds(Evaluation& evaluation, std::int64_t count) {
  if (count >= -kMostMilliseconds && count <= kMostMilliseconds) {
    return Value::datetime(count * kMicrosecondsPerMillisecond);
  }
  return evaluation.fail(fmt::format("'{}' milliseconds are too far from 1970 for a date", count));
}

Value now(Evaluation& evaluation) {
  return from_milliseconds(evaluation, milliseconds_of(now_microseconds()));
}

std::int64_t to_milliseconds(Evaluation&, Date date) {
  return date.value.is_null() ? 0 : milliseconds_of(date.value.as_microseconds());
}

Text write(Evaluation& evaluation, Date date, const absl::TimeZone& zone, Pattern pattern) {
  if (date.value.is_null()) return "";
  return pattern->format(date.value.as_microseconds(), zone, evaluation.batch.memory.arena);
}

Text write_in_utc(Evaluation& evaluation, Date date, Pattern pattern) {
  return write(evaluation, date, absl::UTCTimeZone(), pattern);
}

Text write_in_zone(Evaluation& evaluation, Date date, IfValid<Zone> zone,
                   IfValid<DatePattern> pattern) {
  if (zone.compiled == nullptr || !zone.compiled->is_named || pattern.compiled == nullptr)
    return "";
  return write(evaluation, date, zone.compiled->rules, pattern.compiled);
}

std::int64_t write_as_integer(Evaluation& evaluation, Date date, Pattern pattern) {
  const Text text = write_in_utc(evaluation, date, pattern);
  if (text.empty()) return 0;
  char* digits = evaluation.batch.memory.arena.allocate<char>(text.size());
  char* end = std::ranges::copy_if(text, digits, absl::ascii_isdigit).out;
  if (const auto number = parse_integer({digits, end})) return *number;
  evaluation.fail(fmt::format("'{}' has {} for an integer", text,
                              end == digits ? "no digits" : "too many digits"));
  return 0;
}

template <bool kMismatchFails>
Value read(Evaluation& evaluation, Text text, const absl::TimeZone& zone, Pattern pattern) {
  if (text.empty() || pattern->empty()) return {};
  Timestamp time;
  Text fault = pattern->parse(text, zone, time);
  // The later instant is the one that standard time gives, whichever way the clocks go.
  if (fault.empty()) fault = place_in_zone(time, zone, ClockChange::Later);
  if (fault.empty()) return Value::datetime(time.utc());
  if (!kMismatchFails && fault == DatePattern::kMismatch) return {};
  return evaluation.fail(fmt::format("'{}' {}", text, fault));
}

Value read_in_utc(Evaluation& evaluation, Text text, Pattern pattern) {
  return read<true>(evaluation, text, absl::UTCTimeZone(), pattern);
}

Value read_in_zone(Evaluation& evaluation, Text text, IfValid<Zone> zone,
                   IfValid<DatePattern> pattern) {
  if (zone.compiled == nullptr || !zone.compiled->is_named || pattern.compiled == nullptr)
    return {};
  return read<false>(evaluation, text, zone.compiled->rules, pattern.compiled);
}

std::int64_t offset_at(Evaluation&, Date date, const Zone* zone) {
  if (date.value.is_null()) return 0;
  return std::int64_t{zone->rules.At(absl::FromUnixMicros(date.value.as_microseconds())).offset} *
         1000;
}

std::int64_t offset_now(Evaluation& evaluation, const Zone* zone) {
  return offset_at(evaluation, {now(evaluation)}, zone);
}

template <bool kKeepsClock>
Value trim(Evaluation&, Date date) {
  if (date.value.is_null()) return {};
  const std::int64_t clock = past(date.value.as_microseconds(), kMicrosecondsPerDay);
  return Value::datetime(kKeepsClock ? clock : date.value.as_microseconds() - clock);
}

Text with_nanoseconds(Evaluation& evaluation, Text text) {
  if (text.empty()) return text;
  TimeScanner scanner(text);
  const auto after = [&](char separator) {
    scanner.expect(separator);
    return scanner.number(1, 2);
  };
  const CivilTime civil{scanner.number(4), after('-'), after('-'),
                        after(' '),        after(':'), after(':')};
  int nanoseconds = 0;
  if (scanner.skip('.')) {
    const std::size_t digits = scanner.rest().size();
    nanoseconds = scanner.number(1, 9);
    for (std::size_t place = digits; place < 9; ++place) nanoseconds *= scanner.at_end() ? 10 : 1;
  }
  std::int64_t time = 0;
  const Text fault = scanner.failed() || !scanner.at_end()
                         ? "is not of the form 2024-03-15 13:45:30.123456789"
                         : civil.to_local(time);
  if (!fault.empty()) {
    evaluation.fail(fmt::format("'{}' {}", text, fault));
    return {};
  }
  char out[kMaxSpelling];
  char* end = fmt::format_to(out, "{}", milliseconds_of(time) + nanoseconds / 1'000'000);
  if (const int spare = nanoseconds % 1'000'000; spare > 0)
    end = fmt::format_to(end, "<n>{}", spare);
  return evaluation.batch.memory.arena.copy({out, end});
}

}  // namespace

std::span<const Function> time_functions() {
  static const Function functions[] = {
      {"time:now()", "The current datetime, to the millisecond.", now, Needs::Run},
      {"time:millisecondsToDateTime(count)",
       "The datetime that many milliseconds after 1970 began.", from_milliseconds},
      {"time:dateTimeToMilliseconds(date)", "The milliseconds since 1970 began, or 0 for null.",
       to_milliseconds},
      {"time:extractStringFromDate(date, pattern)",
       "The date as text, in UTC, by one of Java's patterns. Empty for null.", write_in_utc},
      {"time:extractStringFromDateTZ(date, zone, pattern)",
       "The same in a time zone. Empty if the zone or the pattern is not valid.", write_in_zone},
      {"time:extractLongFromDate(date, pattern)",
       "The digits that the pattern gives, as an integer, or 0 for null.", write_as_integer},
      {"time:extractDateFromString(text, pattern)",
       "The datetime that the text starts with, in UTC unless it names a zone. Null for empty "
       "text. A mismatch or an impossible date fails.",
       read_in_utc},
      {"time:createDateFromStringTZ(text, zone, pattern)",
       "The same in a time zone, but null for a mismatch, or a zone or pattern that is not valid. "
       "A time that the clocks skip or repeat is read as standard time.",
       read_in_zone},
      {"time:dateTimeZoneOffset(date, zone)",
       "How many milliseconds the zone is ahead of UTC at that date, or 0 for null.", offset_at},
      {"time:timeZoneOffset(zone)", "How many milliseconds the zone is ahead of UTC now.",
       offset_now, Needs::Run},
      {"time:trimTime(date)", "The start of that day in UTC.", trim<false>},
      {"time:trimDate(date)", "That time of day in UTC, on 1 January 1970.", trim<true>},
      {"time:extractNanosecondsFromString(text)",
       "Text such as 2024-03-15 13:45:30.123456789 as milliseconds since 1970, followed by `<n>` "
       "and the spare nanoseconds if there are any.",
       with_nanoseconds},
  };
  return functions;
}

}  // namespace headrace::expr
