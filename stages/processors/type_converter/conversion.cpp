#include "stages/processors/type_converter/conversion.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "formats/byte_scan.h"
#include "record/digits.h"
#include "record/scalar.h"
#include "record/trim.h"

namespace headrace::conversion {
namespace {

constexpr std::string_view kWrongType = "has no such form";
constexpr std::string_view kSeparators =
    "is not a number; see `decimal_separator` and `thousands_separator`";

Type target_setting(Settings& settings) {
  constexpr std::array kTypes{Type::Integer, Type::Double,   Type::Decimal,
                              Type::Boolean, Type::Datetime, Type::Text};
  Setting setting{.key = "to", .help = "The new type."};
  for (const Type type : kTypes) setting.choices.emplace_back(type_name(type));
  return kTypes.at(settings.choice<std::size_t>(std::move(setting)));
}

TimeFormat::Use use_of_times(Type target) {
  if (target == Type::Datetime) return TimeFormat::Use::Read;
  return target == Type::Text ? TimeFormat::Use::Write : TimeFormat::Use::Count;
}

bool is_number(const Value& value) {
  return value.type() >= Type::Integer && value.type() <= Type::Decimal;
}

bool has_separator(std::string_view text) {
  constexpr std::array kMarks{",", ".", "'", " ", "\u00A0", "\u202F", "\u2019"};
  return std::ranges::any_of(kMarks, [&](const char* mark) { return text.contains(mark); });
}

std::string_view to_boolean(std::string_view text, Value& value) {
  constexpr std::array<absl::string_view, 12> kFalseAndTrue{"false", "true", "0", "1", "no",  "yes",
                                                            "f",     "t",    "n", "y", "off", "on"};
  for (std::size_t index = 0; index < kFalseAndTrue.size(); ++index) {
    if (!absl::EqualsIgnoreCase({text.data(), text.size()}, kFalseAndTrue[index])) continue;
    value = Value::boolean(index % 2 == 1);
    return {};
  }
  return "is none of true, false, t, f, yes, no, y, n, on, off, 1 and 0";
}

}  // namespace

Conversion::Conversion(Settings& settings)
    : target_(target_setting(settings)),
      times_(settings, use_of_times(target_)),
      numbers_(settings),
      drops_digits_(settings.flag(
          {.key = "drop_digits",
           .help = "Takes the nearest double, or cuts a time to microseconds, instead of failing.",
           .fallback = "false",
           .when = {"to", "double or datetime"},
           .advanced = true})) {}

std::string_view Conversion::apply(Value& value, Arena& arena) const {
  if (value.is_null() || value.type() == target_) return {};
  if (value.is_container()) return "is not a single value; `[*]` or `/*` reaches its items";
  if (target_ == Type::Text) return to_text(value, arena);

  std::string_view text;
  if (value.is_text()) {
    text = text::trimmed(value.as_text());
    if (text.empty()) {
      value = {};
      return {};
    }
  } else if (is_number(value)) {
    text = spell(value, arena);
  } else if (value.type() == Type::Boolean && target_ != Type::Datetime) {
    text = value.as_boolean() ? "1" : "0";
  } else if (value.type() == Type::Datetime && target_ == Type::Integer) {
    if (!times_.writes_a_count()) return "needs a `format`, such as epoch_milliseconds";
    text = times_.write(value.as_microseconds(), arena);
  } else {
    return kWrongType;
  }

  if (target_ == Type::Datetime) return to_datetime(text, value);
  if (target_ == Type::Boolean) return to_boolean(text, value);
  const std::optional<std::string_view> plain =
      value.is_text() ? numbers_.to_plain(text, arena) : text;
  return plain ? to_number(*plain, value, arena) : kSeparators;
}

std::string_view Conversion::to_text(Value& value, Arena& arena) const {
  if (value.type() == Type::Bytes) {
    if (!is_valid_utf8(value.as_text())) return "is not valid UTF-8";
    value = Value::text(value.as_text());
  } else if (value.type() == Type::Datetime) {
    value = Value::text(times_.write(value.as_microseconds(), arena));
  } else {
    value = Value::text(numbers_.from_plain(spell(value, arena), arena));
  }
  return {};
}

std::string_view Conversion::to_datetime(std::string_view text, Value& value) const {
  Timestamp time;
  if (const std::string_view fault = times_.read(text, time); !fault.empty()) return fault;
  if (time.fraction_digits > kMicrosecondDigits && !drops_digits_)
    return "is finer than a microsecond; `drop_digits: true` cuts it";
  value = Value::datetime(time.utc());
  return {};
}

std::string_view Conversion::to_number(std::string_view plain, Value& value, Arena& arena) const {
  if (target_ == Type::Integer) {
    if (const std::optional<std::int64_t> whole = parse_integer(plain)) {
      value = Value::integer(*whole);
      return {};
    }
  }
  const std::optional<Digits> digits = Digits::of(plain);
  if (!digits) return has_separator(plain) ? kSeparators : "is not a number";

  if (target_ == Type::Decimal) {
    value = Value::decimal(as_json_number(plain, arena));
  } else if (target_ == Type::Integer) {
    if (digits->scale() > 0) return "is not a whole number";
    const std::optional<std::int64_t> whole = digits->whole();
    if (!whole) return "does not fit in 64 bits; a decimal would hold it";
    value = Value::integer(*whole);
  } else {
    const double nearest = parse_double(plain).value_or(HUGE_VAL);
    if (!std::isfinite(nearest)) return "is too large; a decimal would hold it";
    if (!drops_digits_ && !digits->fits_double())
      return "would lose digits; a decimal keeps them, and `drop_digits: true` rounds";
    value = Value::real(nearest);
  }
  return {};
}

}  // namespace headrace::conversion
