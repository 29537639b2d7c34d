#include "record/scalar.h"

#include <absl/strings/escaping.h>
#include <absl/time/clock.h>
#include <absl/time/time.h>
#include <fast_float/fast_float.h>
#include <fmt/compile.h>

#include <charconv>
#include <chrono>

namespace headrace {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::string_view without_plus(std::string_view text) {
  return text.size() > 1 && text[0] == '+' && text[1] != '-' ? text.substr(1) : text;
}

char* spell_datetime(std::int64_t microseconds, char* out) {
  const absl::CivilSecond time =
      absl::CivilSecond(1970) + absl::ToUnixSeconds(absl::FromUnixMicros(microseconds));
  out = fmt::format_to(out, FMT_COMPILE("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}"), time.year(),
                       time.month(), time.day(), time.hour(), time.minute(), time.second());
  const std::int64_t fraction = (microseconds % 1'000'000 + 1'000'000) % 1'000'000;
  if (fraction % 1000 != 0) {
    out = fmt::format_to(out, FMT_COMPILE(".{:06}"), fraction);
  } else if (fraction != 0) {
    out = fmt::format_to(out, FMT_COMPILE(".{:03}"), fraction / 1000);
  }
  *out++ = 'Z';
  return out;
}

}  // namespace

std::optional<std::int64_t> parse_integer(std::string_view text) {
  text = without_plus(text);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

std::optional<double> parse_double(std::string_view text) {
  text = without_plus(text);
  // fast_float would also take "inf" and "nan".
  if (text.empty() || !(is_digit(text.back()) || text.back() == '.')) return std::nullopt;
  double value = 0;
  const auto [end, error] = fast_float::from_chars(text.begin(), text.end(), value);
  if (error == std::errc::invalid_argument || end != text.end()) return std::nullopt;
  return value;
}

std::optional<Value> parse_number(std::string_view text) {
  std::size_t at = 0;
  const auto skip = [&](char a, char b) {
    const bool found = at < text.size() && (text[at] == a || text[at] == b);
    at += found ? 1 : 0;
    return found;
  };
  const auto digits = [&] {
    const std::size_t start = at;
    while (at < text.size() && is_digit(text[at])) ++at;
    return at > start;
  };
  skip('-', '-');
  if (!skip('0', '0') && !digits()) return std::nullopt;
  if (at == text.size()) {
    if (text == "-0") return Value::real(text);
    const std::optional<std::int64_t> whole = parse_integer(text);
    return whole ? Value::integer(*whole) : Value::decimal(text);
  }
  if (skip('.', '.') && !digits()) return std::nullopt;
  if (skip('e', 'E')) {
    skip('+', '-');
    if (!digits()) return std::nullopt;
  }
  if (at != text.size()) return std::nullopt;
  return Value::real(text);
}

char* spell_fixed_size(const Value& value, char* out) {
  switch (value.type()) {
    case Type::Boolean:
      return fmt::format_to(out, FMT_COMPILE("{}"), value.as_boolean());
    case Type::Integer:
      return std::to_chars(out, out + kMaxSpelling, value.as_integer()).ptr;
    case Type::Datetime:
      return spell_datetime(value.as_microseconds(), out);
    case Type::Double: {
      char* end = fmt::format_to(out, FMT_COMPILE("{}"), value.as_double());
      // A fraction keeps it a double for whoever reads it.
      const bool whole = std::all_of(out, end, [](char c) { return is_digit(c) || c == '-'; });
      return whole ? std::copy_n(".0", 2, end) : end;
    }
    default:
      return out;
  }
}

std::string_view spell(const Value& value, Arena& arena) {
  if (value.is_text() || value.has_digits()) return value.as_text();
  if (value.type() == Type::Bytes) {
    return arena.copy(absl::Base64Escape({value.as_text().data(), value.as_text().size()}));
  }
  char spelling[kMaxSpelling];
  return arena.copy({spelling, spell_fixed_size(value, spelling)});
}

std::int64_t now_microseconds() {
  return std::chrono::duration_cast<std::chrono::microseconds>(
             std::chrono::system_clock::now().time_since_epoch())
      .count();
}

}  // namespace headrace
