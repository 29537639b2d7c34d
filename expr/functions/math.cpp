#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "expr/call.h"
#include "expr/compare.h"

namespace headrace::expr {
namespace {

// Null, an integer, a double or a decimal. Unlike an operator, this does not take '' for 0.
Value number_of(Evaluation& evaluation, Value value) {
  if (value.is_null() || is_number(value)) return value;
  if (is_empty(value) && value.is_text()) return evaluation.fail("'' is not a number");
  if (value.is_text() && value.as_text().contains('.')) {
    return Value::real(to_double(evaluation, value));
  }
  return Value::integer(to_integer(evaluation, value));
}

Value absolute(Evaluation& evaluation, Value value) {
  const Value number = number_of(evaluation, value);
  if (number.type() == Type::Double) return Value::real(std::abs(number.as_double()));
  if (number.type() == Type::Decimal && number.as_text().starts_with('-')) {
    return Value::decimal(number.as_text().substr(1));
  }
  if (number.type() != Type::Integer) return number;
  if (number.as_integer() == std::numeric_limits<std::int64_t>::min()) {
    return evaluation.fail(fmt::format("the absolute value of {} overflows a 64-bit integer",
                                       describe(evaluation, value)));
  }
  return Value::integer(std::abs(number.as_integer()));
}

template <bool kLarger>
Value extreme(Evaluation& evaluation, Value first, Value second) {
  if (first.is_null() || second.is_null()) return {};
  const Value a = number_of(evaluation, first);
  const Value b = number_of(evaluation, second);
  if (a.type() != Type::Double && b.type() != Type::Double) {
    return (compare(evaluation, a, b) > 0) == kLarger ? a : b;
  }
  const double x = to_double(evaluation, a);
  const double y = to_double(evaluation, b);
  return Value::real(std::isnan(x) || (kLarger ? x > y : x < y) ? x : y);
}

template <auto kApply>
Value on_double(Evaluation& evaluation, Value value) {
  if (value.is_null()) return {};
  return Value::real(kApply(to_double(evaluation, number_of(evaluation, value))));
}

Value nearest(Evaluation& evaluation, Value value) {
  const Value number = number_of(evaluation, value);
  if (number.is_null()) return {};
  if (!is_fractional(number)) return Value::integer(to_integer(evaluation, number));
  // Adding a half first would round 0.49999999999999994 up.
  const double exact = number.as_double();
  const double below = std::floor(exact);
  if (below >= -0x1p63 && below < 0x1p63) {
    return Value::integer(static_cast<std::int64_t>(below) + (exact - below >= 0.5 ? 1 : 0));
  }
  return evaluation.fail(
      fmt::format("{} does not fit a 64-bit integer", describe(evaluation, value)));
}

Value power(Evaluation& evaluation, Value base, Value exponent) {
  if (base.is_null() || exponent.is_null()) return {};
  const double x = to_double(evaluation, number_of(evaluation, base));
  return Value::real(std::pow(x, to_double(evaluation, number_of(evaluation, exponent))));
}

}  // namespace

std::span<const Function> math_functions() {
  static const Function functions[] = {
      {"math:abs(number)", "Without its sign. Every math: function gives null for null.", absolute},
      {"math:min(first, second)", "The smaller one; a double if either is.", extreme<false>},
      {"math:max(first, second)", "The larger one; a double if either is.", extreme<true>},
      {"math:ceil(number)", "Rounded up, as a double.",
       on_double<[](double x) { return std::ceil(x); }>},
      {"math:floor(number)", "Rounded down, as a double.",
       on_double<[](double x) { return std::floor(x); }>},
      {"math:round(number)", "The nearest integer. A half goes up, so -2.5 gives -2.", nearest},
      {"math:pow(base, exponent)", "The base to that power, as a double.", power},
      {"math:sqrt(number)", "The square root, which is undefined below 0.",
       on_double<[](double x) { return std::sqrt(x); }>},
      {"math:log(number)", "The natural logarithm, which is infinite at 0 and undefined below.",
       on_double<[](double x) { return std::log(x); }>},
  };
  return functions;
}

}  // namespace headrace::expr
