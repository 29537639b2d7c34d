#include "record/scalar.h"

#include <absl/strings/escaping.h>
#include <fast_float/fast_float.h>
#include <fmt/compile.h>

#include <charconv>
#include <chrono>

#include "record/iso8601.h"

namespace headrace {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::string_view without_plus(std::string_view text) {
  return text.size() > 1 && text[0] == '+' && text[1] != '-' ? text.substr(1) : text;
}

}  // namespace

bool parse_integer(std::string_view text, std::int64_t& value) {
  text = without_plus(text);
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end();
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
    std::int64_t whole = 0;
    return parse_integer(text, whole) ? Value::integer(whole) : Value::decimal(text);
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
      return write_iso8601(value.as_microseconds(), 0, out);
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
