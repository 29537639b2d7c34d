#include "expr/coerce.h"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "expr/text_builder.h"
#include "record/scalar.h"

namespace headrace::expr {
namespace {

// As Java prints it: 2.0, 1.0E7, 5.0E-4.
std::string_view spell_double(double number, Arena& arena) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  const bool plain = number == 0 || (std::abs(number) >= 1e-3 && std::abs(number) < 1e7);
  char digits[kMaxSpelling];
  const std::string_view shortest(
      digits, std::to_chars(digits, std::end(digits), number,
                            plain ? std::chars_format::fixed : std::chars_format::scientific)
                  .ptr);
  const std::string_view mantissa = shortest.substr(0, shortest.find('e'));
  char spelling[kMaxSpelling];
  char* end = std::ranges::copy(mantissa, spelling).out;
  if (!mantissa.contains('.')) end = std::copy_n(".0", 2, end);
  if (!plain) {
    end =
        fmt::format_to(end, "E{}", parse_integer(shortest.substr(mantissa.size() + 1)).value_or(0));
  }
  return arena.copy({spelling, end});
}

// [a, b] or {name=a, other=b}.
void append_nested(Evaluation& evaluation, Value value, TextBuilder& out) {
  if (!value.is_container())
    return out.append(value.is_null() ? "null" : to_text(evaluation, value));
  out.append(value.is_map() ? "{" : "[");
  for (std::size_t slot = 0; slot < value.items().size(); ++slot) {
    if (slot > 0) out.append(", ");
    if (value.is_map()) {
      out.append(value.shape()->name(slot));
      out.append("=");
    }
    append_nested(evaluation, value.items()[slot], out);
  }
  out.append(value.is_map() ? "}" : "]");
}

[[gnu::cold]] void cannot_convert(Evaluation& evaluation, Value value, std::string_view reason) {
  evaluation.fail(fmt::format("{} {}", describe(evaluation, value), reason));
}

constexpr std::string_view kNoNumber = "is not a number";
constexpr std::string_view kTooBig = "does not fit a 64-bit integer";

}  // namespace

std::string describe(Evaluation& evaluation, Value value) {
  if (value.is_null()) return "null";
  if (value.is_container()) return fmt::format("a {}", type_name(value.type()));
  return fmt::format("'{}'", to_text(evaluation, value));
}

std::string_view convert_to_text(Evaluation& evaluation, Value value) {
  Arena& arena = evaluation.batch.memory.arena;
  if (value.is_null()) return "";
  if (value.type() == Type::Double && !value.has_digits()) {
    return spell_double(value.as_double(), arena);
  }
  if (!value.is_container()) return spell(value, arena);
  TextBuilder out(evaluation);
  append_nested(evaluation, value, out);
  return out.text();
}

bool to_boolean(Evaluation& evaluation, Value value) {
  if (value.type() == Type::Boolean) return value.as_boolean();
  if (value.is_text()) {
    return absl::EqualsIgnoreCase({value.as_text().data(), value.as_text().size()}, "true");
  }
  if (!value.is_null()) cannot_convert(evaluation, value, "is not true or false");
  return false;
}

std::int64_t to_integer(Evaluation& evaluation, Value value) {
  if (value.type() == Type::Integer) return value.as_integer();
  if (value.type() == Type::Double) {
    const double number = value.as_double();
    if (number >= -0x1p63 && number < 0x1p63) return static_cast<std::int64_t>(number);
    cannot_convert(evaluation, value, kTooBig);
  } else if (is_spelled_out(value)) {
    if (const auto number = parse_integer(value.as_text())) return *number;
    if (value.as_text().empty()) return 0;
    cannot_convert(evaluation, value,
                   !parse_double(value.as_text()) ? kNoNumber
                   : is_fractional(value)         ? "is not an integer"
                                                  : kTooBig);
  } else if (!value.is_null()) {
    cannot_convert(evaluation, value, kNoNumber);
  }
  return 0;
}

double to_double(Evaluation& evaluation, Value value) {
  if (value.type() == Type::Integer) return static_cast<double>(value.as_integer());
  if (is_number(value)) return value.as_double();
  if (value.is_text()) {
    if (const auto number = parse_double(value.as_text())) return *number;
    if (value.as_text().empty()) return 0;
  }
  if (!value.is_null()) cannot_convert(evaluation, value, kNoNumber);
  return 0;
}

bool is_fractional(Value value) {
  if (!is_spelled_out(value)) return value.type() == Type::Double;
  return std::ranges::any_of(value.as_text(),
                             [](char c) { return c == '.' || c == 'e' || c == 'E'; });
}

bool is_empty(Value value) {
  if (value.is_text()) return value.as_text().empty();
  return value.is_container() ? value.items().empty() : value.is_null();
}

}  // namespace headrace::expr
