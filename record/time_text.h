#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "record/calendar.h"

// The pieces that ISO 8601 and date patterns both read and write.
namespace headrace {

// Once it has failed, what it returns means nothing.
class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : next_(text.begin()), end_(text.end()) {}

  std::string_view rest() const { return {next_, end_}; }
  bool at_end() const { return next_ == end_; }
  bool at_digit() const { return !at_end() && *next_ >= '0' && *next_ <= '9'; }
  bool failed() const { return failed_; }

  void require(bool condition) { failed_ |= !condition; }
  void advance(std::size_t bytes) { next_ += bytes; }
  bool skip(char c) {
    if (at_end() || *next_ != c) return false;
    ++next_;
    return true;
  }
  void expect(char c) { require(skip(c)); }

  int number(int fewest_digits, int most_digits) {
    int value = 0;
    int digits = 0;
    for (; digits < most_digits && at_digit(); ++digits) value = value * 10 + (*next_++ - '0');
    require(digits >= fewest_digits);
    return value;
  }
  int number(int digits) { return number(digits, digits); }

  // Of a second, in microseconds. `significant` counts up to the last digit that is not 0.
  int fraction(int fewest_digits, int most_digits, int& significant) {
    int value = 0;
    int digits = 0;
    for (int unit = kMicrosecondsPerSecond / 10; digits < most_digits && at_digit(); unit /= 10) {
      const int digit = *next_++ - '0';
      value += digit * unit;
      ++digits;
      if (digit != 0) significant = digits;
    }
    require(digits >= fewest_digits);
    return value;
  }

  // `Z`, +01, +0100, +01:00 or +01:00:00, in microseconds.
  std::int64_t offset() {
    if (skip('Z') || skip('z')) return 0;
    const bool is_west = skip('-');
    if (!is_west) expect('+');
    const int hours = number(2);
    const bool has_colons = skip(':');
    const int minutes = has_colons || at_digit() ? number(2) : 0;
    const int seconds = has_colons && skip(':') ? number(2) : 0;
    require(hours < 24 && minutes < 60 && seconds < 60);
    return (hours * 3600 + minutes * 60 + seconds) * kMicrosecondsPerSecond * (is_west ? -1 : 1);
  }

 private:
  const char* next_;
  const char* end_;
  bool failed_ = false;
};

// With leading zeros up to `width`, which counts a sign.
inline char* write_padded(int value, int width, char* out) {
  if (value < 0) {
    *out++ = '-';
    --width;
  }
  auto rest = static_cast<unsigned>(std::abs(value));
  int digits = 1;
  for (unsigned higher = rest; higher >= 10; higher /= 10) ++digits;
  char* const end = out + std::max(width, digits);
  for (char* at = end; at != out; rest /= 10) *--at = static_cast<char>('0' + rest % 10);
  return end;
}

inline char* write_offset(int minutes, bool with_colon, char* out) {
  *out++ = minutes < 0 ? '-' : '+';
  out = write_padded(std::abs(minutes) / 60, 2, out);
  if (with_colon) *out++ = ':';
  return write_padded(std::abs(minutes) % 60, 2, out);
}

}  // namespace headrace
