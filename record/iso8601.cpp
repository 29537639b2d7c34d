#include "record/iso8601.h"

#include <limits>

#include "record/time_text.h"

namespace headrace {
namespace {

// Minutes and seconds may be left out, and so may the colons.
void scan_clock(TimeScanner& scanner, CivilTime& civil, int& fraction_digits) {
  civil.hour = scanner.number(2);
  const bool has_colons = scanner.skip(':');
  if (!has_colons && !scanner.at_digit()) return;
  civil.minute = scanner.number(2);
  if (!(has_colons ? scanner.skip(':') : scanner.at_digit())) return;
  civil.second = scanner.number(2);
  if (scanner.skip('.') || scanner.skip(','))
    civil.microsecond = scanner.fraction(1, std::numeric_limits<int>::max(), fraction_digits);
}

char* write_pair(char before, int value, char* out) {
  *out++ = before;
  *out++ = static_cast<char>('0' + value / 10);
  *out++ = static_cast<char>('0' + value % 10);
  return out;
}

}  // namespace

std::string_view parse_iso8601(std::string_view text, Timestamp& time) {
  time = {};
  TimeScanner scanner(text);
  CivilTime civil;
  civil.year = scanner.number(4);
  const bool has_hyphens = scanner.skip('-');
  civil.month = scanner.number(2);
  if (has_hyphens) scanner.expect('-');
  civil.day = scanner.number(2);
  // Eight digits alone are as likely a number.
  if (!has_hyphens && scanner.at_end()) return kNotIso8601;
  if (scanner.skip('T') || scanner.skip(' ') || scanner.skip('t')) {
    scan_clock(scanner, civil, time.fraction_digits);
    scanner.skip(' ');
    time.has_zone = !scanner.at_end();
    if (time.has_zone) time.offset = scanner.offset();
  }
  return scanner.failed() || !scanner.at_end() ? kNotIso8601 : civil.to_local(time.local);
}

char* write_iso8601(std::int64_t utc, int offset_minutes, char* out) {
  const CivilTime time = CivilTime::of(utc + offset_minutes * 60 * kMicrosecondsPerSecond);
  out = write_padded(time.year, 4, out);
  out = write_pair('-', time.month, out);
  out = write_pair('-', time.day, out);
  out = write_pair('T', time.hour, out);
  out = write_pair(':', time.minute, out);
  out = write_pair(':', time.second, out);
  if (time.microsecond != 0) {
    *out++ = '.';
    out = time.microsecond % 1000 != 0 ? write_padded(time.microsecond, kMicrosecondDigits, out)
                                       : write_padded(time.microsecond / 1000, 3, out);
  }
  if (offset_minutes != 0) return write_offset(offset_minutes, true, out);
  *out++ = 'Z';
  return out;
}

}  // namespace headrace
