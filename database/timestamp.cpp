#include "database/timestamp.h"

#include <absl/strings/ascii.h>
#include <absl/time/time.h>

#include <chrono>

namespace headrace::database {
namespace {

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool at_end() const { return rest_.empty(); }
  bool at_digit() const { return !rest_.empty() && absl::ascii_isdigit(rest_[0]); }
  bool failed() const { return failed_; }

  bool skip(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  void expect(char c) { failed_ |= !skip(c); }
  int number(int digits, int most) {
    int value = 0;
    for (; digits > 0 && at_digit(); --digits, rest_.remove_prefix(1))
      value = value * 10 + (rest_[0] - '0');
    failed_ |= digits > 0 || value > most;
    return value;
  }

 private:
  std::string_view rest_;
  bool failed_ = false;
};

// In microseconds. Minutes and seconds may be left out.
std::int64_t scan_clock(Scanner& scanner) {
  std::int64_t seconds = scanner.number(2, 23) * 3600;
  if (scanner.skip(':') || scanner.at_digit()) seconds += scanner.number(2, 59) * 60;
  if (scanner.skip(':')) seconds += scanner.number(2, 59);
  std::int64_t microseconds = seconds * kMicrosecondsPerSecond;
  if (!scanner.skip('.')) return microseconds;
  for (std::int64_t unit = kMicrosecondsPerSecond / 10; scanner.at_digit(); unit /= 10)
    microseconds += scanner.number(1, 9) * unit;
  return microseconds;
}

std::string in_utc(const char* pattern, std::int64_t microseconds) {
  return absl::FormatTime(pattern, absl::FromUnixMicros(microseconds), absl::UTCTimeZone());
}

}  // namespace

std::optional<Timestamp> parse_timestamp(std::string_view text) {
  Scanner scanner(text);
  const std::chrono::year year(scanner.number(4, 9999));
  scanner.expect('-');
  const int month = scanner.number(2, 12);
  scanner.expect('-');
  const std::chrono::year_month_day date = year / month / scanner.number(2, 31);
  if (scanner.failed() || !date.ok()) return std::nullopt;

  Timestamp time{.local =
                     std::chrono::sys_days(date).time_since_epoch() / std::chrono::microseconds(1)};
  if (scanner.skip('T') || scanner.skip(' ')) {
    time.local += scan_clock(scanner);
    time.fraction_digits = fraction_digits(text);
    scanner.skip(' ');
    time.has_zone = !scanner.at_end();
    if (scanner.skip('+')) {
      time.offset = scan_clock(scanner);
    } else if (scanner.skip('-')) {
      time.offset = -scan_clock(scanner);
    } else {
      scanner.skip('Z');
    }
  }
  return scanner.failed() || !scanner.at_end() ? std::nullopt : std::optional(time);
}

int fraction_digits(std::string_view text) {
  const std::size_t point = text.find('.');
  if (point == std::string_view::npos) return 0;
  int digits = 0;
  for (std::size_t at = point + 1; at < text.size() && absl::ascii_isdigit(text[at]); ++at) {
    if (text[at] != '0') digits = static_cast<int>(at - point);
  }
  return digits;
}

std::string sortable_timestamp(std::int64_t microseconds) {
  return in_utc("%E4Y-%m-%dT%H:%M:%E6SZ", microseconds);
}

std::string sql_timestamp(std::int64_t microseconds) {
  return in_utc("%E4Y-%m-%d %H:%M:%E*S", microseconds);
}

}  // namespace headrace::database
